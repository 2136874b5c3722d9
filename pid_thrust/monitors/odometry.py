"""Checks time and odometry, so that no later stage needs to."""

from math import dist, hypot, inf

from pid_thrust.model.model import Model
from pid_thrust.monitors.clock import Clock
from pid_thrust.monitors.freeze import FreezeDetector
from pid_thrust.monitors.stamps import Stamps
from pid_thrust.records import Odometry
from pid_thrust.signals import Array, Motion, State

_OUTLIERS = 2
"""This many samples in a row may leap and be skipped. The next is believed."""
_TWIST_LEAP = 50.0
"""In m/s and rad/s: no vehicle's twist changes by this much between two samples."""
_OVERDUE = 2.5
"""In periods of the odometry."""
_HELD, _LONGEST_HOLD = 0.5, 1.0
"""A position that moves under this fraction of what its speed calls for is an old fix, held for at
most this many s."""


class OdometryMonitor:
    def __init__(self, model: Model) -> None:
        self.model, options = model, model.vehicle.odometry
        self._period, self._timeout = 1 / options.rate, options.timeout
        self.clock, self._freeze = Clock(self._period, self._timeout), FreezeDetector()
        self._motion, self._heard, self._dt = Odometry().motion, -inf, 0.0
        self._outliers, self._resumed = 0, False
        self.stamps, self._sampled, self._moved = Stamps(options), -options.delay, -inf
        self.jump = 0.0
        """How far the position jumped in this step."""
        self.dropped = ""
        """Why the last sample that came was not used; empty if it was."""

    def check(self, t: float, state: State | None, thrust: Array | None, speed: float) -> Odometry:
        """`thrust` is as for `FreezeDetector.admits`. `speed` is the last estimate's."""
        clock, freeze, fresh, self.jump = self.clock, self._freeze, False, 0.0
        if problem := clock.advance(t):
            self.dropped = problem
        elif state is not None:
            self.dropped = self._take(t, state, thrust, speed)
            fresh = not self.dropped
        age = clock.now - self._heard
        return Odometry(
            motion=self._motion,
            fresh=fresh,
            now=clock.now,
            tick=clock.tick,
            dt=self._dt,
            age=age,
            resumed=fresh and self._resumed,
            overdue=age > _OVERDUE * self._period,
            stale=age > self._timeout,
            repeating=freeze.repeating,
            frozen=freeze.frozen,
            blind=self._blindness(age),
            sampled=self._sampled,
        )

    def _take(self, t: float, state: State, thrust: Array | None, speed: float) -> str:
        """Returns why the sample is dropped, if it is."""
        try:
            motion = Motion.of(state)
        except ValueError as error:
            return str(error)
        gap, jump = self.clock.now - self._heard, 0.0
        speed = max(self._motion.velocity_body.norm(), speed)
        resumed = gap > self._timeout or self.clock.restarted
        if not resumed and ((jump := self._jump(motion, gap, speed)) or self._twist_leapt(motion)):
            self._outliers += 1
            if self._outliers <= _OUTLIERS:
                return f"its position leapt by {jump:.3g} m" if jump else "its twist leapt"
            resumed = True
        dt = 0.0 if resumed else gap
        if not self._freeze.admits(self.model, motion, dt, thrust):
            return "it is frozen, repeating a state that says that it moves"
        now = self.clock.now
        self._sampled = max(now - self.stamps.age(t, state.stamp, dt), self._sampled)
        if dist(motion.position, self._motion.position) >= _HELD * speed * dt:
            self._moved = now
        self._motion, self._heard, self._dt = motion, now, dt
        self._outliers, self._resumed, self.jump, self.clock.restarted = 0, resumed, jump, False
        return ""

    def _jump(self, motion: Motion, gap: float, speed: float) -> float:
        """How far the position moved, if its velocity does not explain that; else zero."""
        before, position = self._motion, motion.position
        if unknown := before.unknown_position + motion.unknown_position:
            position = position.replacing(unknown, before.position)
        # A position that comes slower than the odometry is held, and then catches up in one step.
        held = max(gap, min(self.clock.now - self._moved, _LONGEST_HOLD))
        moved = dist(position, before.position)
        explained = 2 * speed * held
        return moved if moved > self.model.vehicle.failsafe.max_jump + explained else 0.0

    def _twist_leapt(self, motion: Motion) -> bool:
        linear = dist(motion.velocity_body, self._motion.velocity_body)
        return hypot(linear, dist(motion.rate_body, self._motion.rate_body)) > _TWIST_LEAP

    def _blindness(self, age: float) -> str:
        if age > self._timeout:
            why = f" that is sound: {self.dropped}" if self.dropped else ""
            return f"there is no odometry{why}"
        if self._freeze.frozen:
            return "odometry is frozen: it has not changed, although the vehicle should have moved"
        if 2 in self._motion.unknown_position and self.model.dynamics.flies:
            return "odometry does not know its height"
        return ""
