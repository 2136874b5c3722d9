"""Sticks, with each axis at a level of its own."""

from collections.abc import Mapping
from math import tan
from typing import ClassVar

from pid_thrust.geometry import (
    UP,
    ZERO,
    Vector,
    about,
    add_scaled,
    along,
    apply,
    apply_transposed,
    heading_between,
    matrix_of,
    without,
)
from pid_thrust.modes.helm import (
    ASSISTED,
    AUTONOMOUS,
    LAND,
    LANDED,
    LANDING,
    MANUAL,
    STICKS,
    Helm,
    Mode,
)
from pid_thrust.signals import Wrench

_RUN_UP = 4.0
"""In s. A full stick asks for no more speed than can be gained, or lost, in this time."""
_CLOSED = ("velocity", "position")


class Assisted(Mode):
    """Axes are forward, left and up from its heading; without gravity they are the body's.

    At the levels velocity and position a stick sets a speed, so letting go of it brakes.
    """

    name, obeys = ASSISTED, (STICKS, LAND)
    leads_to: ClassVar[Mapping[str, str]] = {
        AUTONOMOUS: "sticks given up, or chosen",
        MANUAL: "chosen",
        LANDING: "land",
        LANDED: "touch-down",
        **Mode.leads_to,
    }

    def enter(self, helm: Helm) -> None:
        self._levels = ["position"] * 6

    def exit(self, helm: Helm) -> None:
        if self._levels != ["position"] * 6:
            helm.guide.pause(braking=True)
        helm.guide.forget()

    def update(self, helm: Helm) -> Wrench:
        guide, motion, able = helm.guide, helm.motion, helm.able
        if (levels := levels_in_use(helm)) != self._levels:
            self._levels, helm.easing = levels, True
            guide.pause()
        heading = about(UP, heading_between(guide.upright, motion.orientation))
        frame = matrix_of(motion.orientation if guide.weightless else heading)
        ways = [apply(frame, along(axis, 1.0)) for axis in range(3)]
        linear, angular = (self._twist(helm, ways, first) for first in (0, 3))
        guide.drive(linear, angular, in_body=False)
        reference = guide.step(helm.dt, motion)
        unheld = [
            [ways[i] for i in range(3) if levels[first + i] != "position"] for first in (0, 3)
        ]
        guide.give_way(reference, motion, *unheld)

        body_axes = [*able.level_axes, able.up_axis]
        by_hand = [i for i in range(3) if levels[i] not in _CLOSED]
        reference.free_ways = [ways[i] for i in by_hand]
        reference.free_turns = tuple(body_axes[i] for i in range(3) if levels[3 + i] not in _CLOSED)
        for i in by_hand:
            push = _push(helm, body_axes[i], helm.sticks[i] * (levels[i] == "wrench"))
            reference.acceleration = add_scaled(reference.acceleration, ways[i], push)
        wrench = helm.follow(reference)
        force, torque, trim = wrench[:3], list(wrench[3:]), helm.trim()
        for i, axis in enumerate(body_axes):
            if levels[i] == "off" and not able.tilts:
                force = without(force, apply_transposed(motion.rotation_world_body, ways[i]))
            if levels[3 + i] == "wrench" and axis + 3 in able.driven:
                stick = helm.sticks[3 + i]
                torque[axis] = trim[axis + 3] + stick * float(able.spare[axis + 3, int(stick > 0)])
        return (*force, torque[0], torque[1], torque[2])

    def _twist(self, helm: Helm, ways: list[Vector], first: int) -> Vector:
        """The linear half from axis 0, or the angular half from axis 3."""
        options, pace, total = helm.vehicle.piloting, helm.guide.paces[first // 3], ZERO
        for i, way in enumerate(ways):
            if (stick := helm.sticks[first + i]) and self._levels[first + i] in _CLOSED:
                body = apply_transposed(helm.motion.rotation_world_body, way)
                top = min(
                    options.turn_rate if first else options.speed,
                    max(pace.top_speed(way, body, pace.effort), pace.cruise),
                    _RUN_UP * pace.effort * pace.reach.acceleration(body),
                )
                total = add_scaled(total, way, stick * top)
        return total


def levels_in_use(helm: Helm) -> list[str]:
    """Those of the file, as far as what is measured and what keeps it aloft allow."""
    levels, motion = helm.vehicle.piloting.levels.axes, helm.motion
    for axis, level in enumerate(levels[:3]):
        same = {0, 1} if axis < 2 else {2}
        if level in _CLOSED and same & {*motion.unknown_position}:
            levels[axis] = "wrench" if axis in motion.unknown_velocity else "velocity"
    if helm.able.tilts:
        levels[3:5] = ["position"] * 2
    if helm.dynamics.flies and levels[2] == "off":
        levels[2] = "wrench"
    return levels


def _push(helm: Helm, axis: int, stick: float) -> float:
    """The acceleration that a stick asks for along a body axis."""
    able, dynamics = helm.able, helm.dynamics
    if able.tilts and axis != able.up_axis:
        spare = abs(dynamics.net_weight) * tan(helm.design.max_tilt)
    else:
        spare = float(able.spare[axis, int(stick > 0.0)])
    return stick * spare / dynamics.mass[axis]
