"""Disarmed, autonomous and manual."""

from collections.abc import Mapping
from typing import ClassVar, cast

from pid_thrust.allocation.goals import summed
from pid_thrust.modes.helm import (
    ASSISTED,
    AUTONOMOUS,
    DISARMED,
    LAND,
    LANDED,
    LANDING,
    MANUAL,
    ORDERS,
    STICKS,
    WRENCH,
    Helm,
    Mode,
)
from pid_thrust.signals import Wrench


class Disarmed(Mode):
    """Sends zero. A goal is kept for when it is armed."""

    name, obeys = DISARMED, frozenset(ORDERS) - {LAND}
    needs_odometry = under_way = False
    leads_to: ClassVar[Mapping[str, str]] = {
        AUTONOMOUS: "arm",
        LANDED: "arm on the ground",
        "thruster_test": "chosen",
    }

    def exit(self, helm: Helm) -> None:
        helm.cascade.reset()
        helm.guide.pause()

    def update(self, helm: Helm) -> None:
        return None


class Autonomous(Mode):
    name, obeys = AUTONOMOUS, ORDERS
    leads_to: ClassVar[Mapping[str, str]] = {
        ASSISTED: "sticks, or chosen",
        MANUAL: "chosen",
        "autotune": "chosen",
        LANDING: "land",
        LANDED: "touch-down",
        **Mode.leads_to,
    }

    def enter(self, helm: Helm) -> None:
        if helm.guide.drifting:
            helm.guide.hold()

    def update(self, helm: Helm) -> Wrench:
        if helm.stream == WRENCH:
            return summed(helm.wrenches.at(helm.watch.now), helm.motion.rotation_world_body)
        return helm.follow_orders()


class Manual(Mode):
    """A full stick is all that the thrusters have to spare along that axis of the body."""

    name, obeys, needs_odometry = MANUAL, (STICKS, LAND), False
    leads_to: ClassVar[Mapping[str, str]] = {
        AUTONOMOUS: "chosen",
        ASSISTED: "chosen",
        **Mode.leads_to,
    }

    def exit(self, helm: Helm) -> None:
        helm.guide.forget()
        helm.guide.pause(braking=True)

    def update(self, helm: Helm) -> Wrench:
        spare, driven = helm.able.spare.tolist(), helm.able.driven
        pairs = enumerate(zip(helm.trim(), helm.sticks, strict=True))
        wrench = [(trim + s * spare[i][s > 0.0]) * (i in driven) for i, (trim, s) in pairs]
        return cast(Wrench, tuple(wrench))
