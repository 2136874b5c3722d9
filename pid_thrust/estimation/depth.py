"""Height from pressure, made smooth between readings by an accelerometer."""

from math import inf

from pid_thrust.geometry import UP
from pid_thrust.innovation_gate import SMALLEST_STEP, InnovationGate, Verdict

_WITH_ACCELEROMETER, _WITHOUT = 2.0, 10.0
"""In 1/s: how quickly readings correct the estimate."""
_UNSEEN_CLIMB = 1.0
"""In m/s: by how much a blow may have changed the climb rate before the filter knows."""


class DepthFilter:
    """A complementary filter on height, vertical velocity and the accelerometer's bias.

    Readings are gated before they enter, or an outlier would live on in the velocity. A lasting
    step is passed on as a step, for the monitors to see.
    """

    def __init__(self, timeout: float, max_jump: float = 1.0) -> None:
        self._timeout, self._gate = timeout, InnovationGate(SMALLEST_STEP, max_jump)
        self._heard = self._arrived = self._now = -inf
        self._height = self._climb = self._bias = self._reading = 0.0
        self._rate = _WITHOUT

    def correct(self, now: float, height: float) -> None:
        """Raises ValueError if the reading is an outlier, which is then not used."""
        dt, gap, self._arrived = now - self._arrived, now - self._heard, now
        if dt <= self._timeout:
            leap = height - self._reading - self._climb * gap
            verdict = self._gate.judge(UP * leap, (abs(self._climb) + _UNSEEN_CLIMB) * dt, dt)
            if self._gate.doubting:
                raise ValueError(f"its height leapt by {abs(leap):.3g} m")
            if verdict is Verdict.STEP:
                self._height += leap
        self._heard, self._reading = now, height
        if gap > self._timeout:
            self._height, self._climb, self._now = height, 0.0, now
            self._gate.believe()
            return
        # Three equal poles, made slow enough for the readings' own rate. A reading counts for
        # no more because those before it were skipped.
        error, rate = height - self._height, min(self._rate, 0.3 / max(dt, 1e-9))
        self._height += 3 * rate * dt * error
        self._climb += 3 * rate**2 * dt * error
        self._bias += rate**3 * dt * error

    def predict(self, now: float, acceleration: float | None) -> float | None:
        """The height now, or None if pressure has stopped coming."""
        dt, self._now = now - self._now, now
        if now - self._heard > self._timeout:
            return None
        self._rate = _WITHOUT if acceleration is None else _WITH_ACCELEROMETER
        self._climb += ((acceleration or 0.0) + self._bias) * dt
        self._height += self._climb * dt
        return self._height
