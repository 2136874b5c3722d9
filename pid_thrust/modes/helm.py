"""What the modes share, and work with."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import ClassVar

from pid_thrust.allocation.goals import Goals
from pid_thrust.control.cascade import Cascade
from pid_thrust.control.gains import Design
from pid_thrust.geometry import IDENTITY, ZERO, add, apply, matrix_of, scale, subtract
from pid_thrust.guidance.guide import Guide
from pid_thrust.modes.alarms import Alarms
from pid_thrust.modes.contact import Contact
from pid_thrust.modes.frozen import FrozenOdometry
from pid_thrust.modes.machine import Machine
from pid_thrust.modes.machine import Mode as AnyMode
from pid_thrust.modes.reckoning import Reckoning
from pid_thrust.modes.sources import Sources
from pid_thrust.modes.watch import Watch
from pid_thrust.signals import Array, Motion, Reference, Wrench
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.vehicle import Vehicle

DISARMED, AUTONOMOUS, ASSISTED, MANUAL = "disarmed", "autonomous", "assisted", "manual"
FAILSAFE, LANDED, TAKE_OFF, LANDING = "failsafe", "landed", "take_off", "landing"
ORDERS = GOAL, TWIST, WRENCH, STICKS, LAND = ("goal", "twist", "wrench", "sticks", "land")
NO_WRENCH: Wrench = (0.0,) * 6
CENTRED = NO_WRENCH


@dataclass(frozen=True)
class Forces:
    """What a mode returns in place of a wrench, to go past the allocator."""

    each: Array


class Mode(AnyMode["Helm"]):
    """`update` returns the wrench to give, in the body frame, or None for no thrust."""

    needs_odometry: ClassVar[bool] = True
    """If so, it is updated on each sound state, and the failsafe takes over when they stop."""
    under_way: ClassVar[bool] = True
    """If so, it can be chosen with `set_mode`, and the fence and the ground are watched in it."""
    leads_to: ClassVar[Mapping[str, str]] = {FAILSAFE: "alarm", DISARMED: "disarm"}


class Helm:
    machine: Machine["Helm"]
    forces: Array
    angles: Array
    """These two are the last that were commanded."""
    limits: Array
    """Two rows: the least and the most that each thruster can be given."""

    def __init__(self, vehicle: Vehicle, weightless: bool) -> None:
        self.watch = Watch(1 / vehicle.odometry.rate, vehicle.odometry.timeout)
        self.guide, self.cascade = Guide(vehicle.body.planar, weightless), Cascade()
        self.sources, self.alarms, self.contact = Sources(vehicle.commands), Alarms(), Contact()
        self.frozen = FrozenOdometry()
        self._reckoning: Reckoning | None = None
        self.motion = Motion(ZERO, IDENTITY, matrix_of(IDENTITY), ZERO, ZERO)
        """The last sound state."""
        self.fresh = False
        """Whether it came in this step."""
        self.chosen = AUTONOMOUS
        self.reason = "it was never armed"
        self.sticks = CENTRED
        self.stream, self.expiry = "", inf
        """The kind of order that must keep coming, if any, and when it runs out."""
        self.wrenches = Goals()
        self.wrench = NO_WRENCH
        """The last that was asked for."""
        self.steered = False
        """Whether the PIDs made it."""
        self.easing = False
        """Set, to have the next wrench start from the last."""
        self.grounded = False
        self.autotune_log: list[list[float]] | None = None
        self.findings: dict[str, str] = {}
        """What is known to be wrong with a thruster, by its name."""

    def configure(
        self, vehicle: Vehicle, dynamics: Dynamics, able: Capability, design: Design
    ) -> None:
        self.vehicle, self.dynamics, self.able, self.design = vehicle, dynamics, able, design
        self.cascade.configure(dynamics, able, design)
        self.guide.configure(vehicle, dynamics, able, design)
        self.alarms.configure(vehicle.failsafe, dynamics)
        self.watch.max_jump, self.watch.drops_repeats = vehicle.failsafe.max_jump, able.tilts

    @property
    def mode(self) -> Mode:
        return self.machine.mode  # type: ignore[return-value]

    @property
    def dt(self) -> float:
        """Since the last sound state."""
        return self.watch.dt

    @property
    def coasts(self) -> bool:
        """Whether news is so overdue that the last wrench would tip it over."""
        return (
            self.able.tilts and self.watch.overdue and not self.grounded and self.stream != WRENCH
        )

    @property
    def due(self) -> str:
        """The mode to be in while under way."""
        taken_over = self.stream == STICKS and self.chosen == AUTONOMOUS
        return self.vehicle.piloting.mode if taken_over else self.chosen

    def switch(self, name: str, reason: str = "", ease: bool = True) -> None:
        self.reason, self.easing = reason, ease
        self.machine.switch(name)

    def disarm(self, reason: str) -> None:
        self.end_stream()
        self.switch(DISARMED, reason, ease=False)
        self.guide.forget()
        self.guide.pause()
        self.grounded = False
        self.chosen = self.chosen if self.chosen in (ASSISTED, MANUAL) else AUTONOMOUS

    def follow(self, reference: Reference) -> Wrench:
        self.steered = True
        return self.cascade.step(self.watch.dt, self.motion, reference)

    def follow_orders(self) -> Wrench:
        """The wrench that takes it to the standing goal."""
        self.steered, dt, motion = True, self.watch.dt, self.motion
        return self.cascade.step(dt, motion, self.guide.step(dt, motion))

    @property
    def hover(self) -> float:
        """The upward force that it takes to keep its height, with what has been learnt."""
        dynamics = self.dynamics
        return dynamics.net_weight + dynamics.mass[self.able.up_axis] * self.cascade.learnt[2]

    def trim(self, lift: float | None = None) -> Wrench:
        """The wrench that keeps it as it is without feedback, or with this upward force."""
        able = self.able
        up = able.up_body if able.tilts or self.watch.stale else self.motion.rotation_world_body[6:]
        torque = apply(self.dynamics.inertia, self.cascade.learnt[3:])
        return (*scale(up, self.hover if lift is None else lift), *torque)

    def coast(self, lift: float | None = None) -> Wrench:
        """`trim`, for a step that brought no sound state."""
        trim = self.trim(lift)
        if not self.able.tilts:
            return trim
        if self._reckoning is None or self._reckoning.motion is not self.motion:
            self._reckoning = Reckoning(self.motion, self.dynamics, self.able, self.design)
            dt = min(self.watch.now - self.watch.heard + self.design.delay, 0.2)
        else:
            dt = self.watch.tick
        self._reckoning.advance(dt, subtract(self.wrench[3:], trim[3:]))
        return (*trim[:3], *add(trim[3:], self._reckoning.torque()))

    def end_stream(self) -> None:
        """No sticks, twist or wrench stands any longer."""
        if self.stream == WRENCH:
            self.wrenches.clear()
            self.wrench = NO_WRENCH
        elif self.stream == TWIST:
            self.guide.hold()
        self.sticks, self.stream, self.expiry = CENTRED, "", inf
