"""Checks time and odometry, so that no later stage needs to."""

from math import inf

from pid_thrust.model.model import Model
from pid_thrust.monitors.clock import Clock
from pid_thrust.monitors.freeze import FreezeDetector
from pid_thrust.monitors.motion_gate import Gated, MotionGate
from pid_thrust.monitors.stamps import Stamps
from pid_thrust.records import Estimate, Odometry
from pid_thrust.signals import Array, Motion, State

_OVERDUE = 2.5
"""In periods of the odometry."""


class OdometryMonitor:
    def __init__(self, model: Model) -> None:
        self._model, options = model, model.vehicle.odometry
        self._period, self._timeout = 1 / options.rate, options.timeout
        self.clock, self._freeze = Clock(self._period, self._timeout), FreezeDetector()
        self._gate, self._gated = MotionGate(model), Gated(Odometry().motion)
        self._heard = self._changed = -inf
        self._dt, self._resumed = 0.0, False
        self.stamps, self._sampled = Stamps(options), -options.delay
        self.jump = 0.0
        """How far the position jumped in this step."""
        self.dropped = ""
        """Why the last sample that came was not used, or a part of it; empty if it all was."""

    def configure(self, model: Model) -> None:
        self._model = model
        self._gate.configure(model)

    @property
    def findings(self) -> list[str]:
        return self._gate.findings

    def check(
        self, t: float, state: State | None, seen: Estimate, thrust: Array, driving: bool
    ) -> Odometry:
        """`thrust` is the last achieved wrench, and `driving` says that it should move the body."""
        clock, freeze, fresh = self.clock, self._freeze, False
        if problem := clock.advance(t):
            self.dropped = problem
        elif state is not None:
            problem = self._take(t, state, seen, thrust if driving else None)
            self.dropped, fresh = problem or self._gated.why, not problem
        if not fresh or freeze.frozen:
            self._gate.wait(thrust)
        age, gated = clock.now - self._heard, self._gated if fresh else Gated(self._gated.motion)
        self.jump = gated.jump
        return Odometry(
            motion=gated.motion,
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
            reset=gated.reset,
            shift=gated.shift,
            skipped=gated.skipped,
        )

    def _take(self, t: float, state: State, seen: Estimate, thrust: Array | None) -> str:
        """Returns why the sample is dropped, if it is."""
        try:
            motion = Motion.of(state)
        except ValueError as error:
            return str(error)
        clock, freeze, now = self.clock, self._freeze, self.clock.now
        gap, was_frozen = now - self._heard, freeze.frozen
        resumed = gap > self._timeout or clock.restarted
        dt = 0.0 if resumed else gap
        if objection := freeze.objection(self._model, motion, dt, thrust):
            return objection
        before = self._sampled
        self._sampled = max(now - self.stamps.age(t, state.stamp, dt), before)
        if clock.restarted:
            self._gate.restart()
        if not was_frozen:
            self._gated = self._gate.check(motion, now, self._sampled - before, gap, seen)
        elif not freeze.frozen:  # The repeats were as good as a silence.
            silence = now - self._changed
            self._gated = self._gate.check(motion, now, silence, silence, seen)
        else:
            self._gated = Gated(motion)
        if not freeze.repeating:
            self._changed = now
        self._resumed = resumed or bool(self._gated.reset)
        self._heard, self._dt, clock.restarted = now, 0.0 if self._resumed else dt, False
        return ""

    def _blindness(self, age: float) -> str:
        if age > self._timeout:
            why = f" that is sound: {self.dropped}" if self.dropped else ""
            return f"there is no odometry{why}"
        if self._freeze.frozen:
            return "odometry is frozen: it has not changed, although the vehicle should have moved"
        if self._gated.erratic:
            return f"odometry's {self._gated.erratic} keeps leaping about"
        if 2 in self._gated.motion.unknown_position and self._model.dynamics.flies:
            return "odometry does not know its height"
        return ""
