"""One step of the whole loop: state in, forces out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.allocation.assess import assess
from pid_thrust.allocation.goals import summed
from pid_thrust.control.cascade import Cascade
from pid_thrust.control.gains import design
from pid_thrust.guidance.guide import Guide
from pid_thrust.modes.watch import Watch
from pid_thrust.orders import Orders
from pid_thrust.signals import (
    Array,
    Motion,
    Numbers,
    State,
    Wrench,
    as_vector,
)
from pid_thrust.vehicle.document import flattened
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.vehicle import Vehicle

DISARMED, AUTONOMOUS, FAILSAFE = "disarmed", "autonomous", "failsafe"
_NO_WRENCH: Wrench = (0.0,) * 6
_BIAS = 0.06


@dataclass(frozen=True, slots=True)
class Command:
    forces: Array
    """In N, in the order of `thruster_names`."""
    angles: Array
    """Each thruster's steering angle; zero for a fixed one."""
    requested: Array
    """The wrench that control asked for, about the centre of mass."""
    achieved: Array
    """The wrench that the forces give."""
    optimal: bool = True
    """False if the allocator's solver failed, and these forces are its fallback."""


@dataclass(frozen=True)
class Answer:
    accepted: bool
    reason: str


class Autopilot(Orders):
    """Holds a vehicle on its target. It starts disarmed, and then sends zero.

    `rate` is how often, in Hz, `step` will be given a state; by default `odometry.rate`.
    """

    def __init__(self, vehicle: Vehicle, rate: float | None = None) -> None:
        self._loaded = vehicle if rate is None else vehicle.overlaid({"odometry.rate": rate})
        self._tuned: dict[str, Any] = {}
        self.vehicle = self._loaded
        self.mode = DISARMED
        self.reason = "it was never armed"
        """Why it is disarmed or in failsafe."""
        self._arming = False
        self._wrench = _NO_WRENCH
        self._angles = np.array([thruster.rest_angle for thruster in vehicle.thrusters])

        self._dynamics = Dynamics(vehicle.body, vehicle.environment)
        super().__init__(
            Guide(vehicle.body.planar, weightless=not self._dynamics.weight),
            Watch(1 / self.vehicle.odometry.rate, self.vehicle.odometry.timeout),
        )
        self._cascade = Cascade()
        if vehicle.allocation.steering_bias is None:
            vehicle = replace(vehicle, allocation=replace(vehicle.allocation, steering_bias=_BIAS))
        self._allocator = Allocator(vehicle)
        self._reassess()
        self._ways = self._able.ways

    def step(self, t: float, state: State | None) -> Command:
        """`t` is now, in seconds. None, or a state that is not sound, counts as no news."""
        motion = self._watch.judge(t, state)
        self._supervise(motion)
        if self.mode != AUTONOMOUS:
            return self._idle()
        if motion is not None and self._pushing:
            self._wrench = summed(self._goals.at(self._watch.now), motion.rotation_world_body)
        elif motion is not None:
            reference = self._guide.step(self._watch.dt, motion)
            self._wrench = self._cascade.step(self._watch.dt, motion, reference)
        allocation = self._allocator.allocate(self._wrench, self._watch.tick)
        if motion is not None and not self._pushing:
            missing = self._cascade.fell_short(motion, allocation.shortfall.tolist())
            if missing is not None:
                self._guide.fell_short(self._watch.dt, motion, missing)
        achieved, self._angles = allocation.achieved, allocation.angles
        requested = achieved + allocation.shortfall
        return Command(allocation.forces, self._angles, requested, achieved, allocation.optimal)

    def arm(self) -> Answer:
        """Start holding where it is, or going to a target given since it was last disarmed.

        Before the first step this is a request, which that step decides.
        """
        if self.mode == DISARMED and not self._watch.started and not self._unfit():
            self._arming = True
            return Answer(True, "it arms at the first step, if that brings a sound state")
        if self.mode == DISARMED:
            if reason := self._unfit() or self._blind():
                self.reason = reason
                return Answer(False, reason)
            self._cascade.reset()
            self._guide.pause()
            self.mode, self.reason, self._wrench = AUTONOMOUS, "", _NO_WRENCH
        return Answer(True, "armed")

    def disarm(self) -> None:
        """Send zero from now on, and forget the target."""
        self.mode, self.reason = DISARMED, "it was told to disarm"
        self._arming = False
        self._release()
        self._guide.forget()
        self._guide.pause()

    @property
    def health(self) -> dict[str, float]:
        return self._allocator.health

    @property
    def lost(self) -> list[str]:
        """The ways, such as "+fy" and "-tz", in which it could push or turn and now cannot."""
        return [way for way in self._ways if way not in self._able.ways]

    def set_health(self, name: str, health: float) -> None:
        """Fly on as if the thruster delivered this share, 0 to 1, of its command."""
        self._allocator.set_health(name, health)
        self._reassess()

    def set_center_of_mass(self, position: Numbers) -> None:
        """Say where a payload has moved it. The integrators learn the payload's weight."""
        self.tune({"body.center_of_mass": as_vector("the centre of mass", position)})

    def set_voltage(self, voltage: float) -> None:
        """Fly on with the limits, commands and budget of this supply voltage."""
        self._allocator.set_voltage(voltage)
        self._reassess()

    def commands(self, forces: Numbers) -> Array:
        """What to send each thruster for these forces: µs, ±1 or rad/s, as its curve says."""
        return self._allocator.commands(forces)

    @property
    def gains(self) -> dict[str, float]:
        """Every gain in use, by its key in the vehicle file."""
        return self._design.values()

    def tune(self, changes: Mapping[str, Any]) -> None:
        """Change live parameters in flight, by dotted key. Raises ConfigError."""
        changes = flattened(changes)
        vehicle = self._loaded.tuned(self._tuned | changes)
        self._allocator.adopt(vehicle, changes)
        self._tuned |= changes
        self.vehicle, built = vehicle, self._loaded.body
        # What floats the body does not move with a payload.
        buoyant_at = built.center_of_buoyancy or built.center_of_mass
        body = replace(vehicle.body, center_of_buoyancy=buoyant_at)
        self._dynamics = Dynamics(body, vehicle.environment)
        if any(map(Allocator.takes_live, changes)):
            self._reassess()
        else:
            self._derive()

    @property
    def dropped(self) -> str:
        """Why the last state was not used; empty if it was."""
        return self._watch.problem

    def _reassess(self) -> None:
        self._able = assess(self.vehicle, self._dynamics, self._allocator)
        self._derive()

    def _derive(self) -> None:
        self._design = design(self.vehicle, self._dynamics, self._able)
        self._cascade.configure(self._dynamics, self._able, self._design)
        self._guide.configure(self.vehicle, self._dynamics, self._able, self._design)

    def _supervise(self, motion: Motion | None) -> None:
        watch = self._watch
        if self._arming:
            self._arming = False
            self.arm()
        if watch.now > self._expiry:
            self._release()
        if motion is None:
            if self.mode == AUTONOMOUS and watch.stale:
                self.mode, self.reason = FAILSAFE, self._blind()
        elif watch.resumed and self.mode != DISARMED:
            self.mode, self.reason = AUTONOMOUS, ""
            self._guide.pause()

    def _release(self) -> None:
        if self._pushing:
            self._wrench = _NO_WRENCH
        super()._release()

    def _idle(self) -> Command:
        self._allocator.reset()
        return Command(np.zeros(len(self._angles)), self._angles, np.zeros(6), np.zeros(6))

    def _blind(self) -> str:
        if not self._watch.stale:
            return ""
        return "there is no odometry" + (f" that is sound: {self.dropped}" if self.dropped else "")

    def _unfit(self) -> str:
        if self._dynamics.flies and not self._able.holds_height:
            return (
                f"its thrusters cannot hold up its {self._dynamics.net_weight:.3g} N and stay level"
            )
        return ""
