"""The climb rate as the sensors alone give it, and the speed that has been gained lately.

The observer's velocity leans on the thrust, so it shows a fall whenever thrust drops, also on the
ground. A test of whether the vehicle obeys its thrust cannot use it.
"""

from math import inf, sqrt

from pid_thrust.geometry import ZERO
from pid_thrust.records import Estimate

_HEIGHT, _CLIMB = 2, 8
"""Of `CHANNELS`."""
_AGILITY = 1e-3
"""In s: the process noise over the square of the vehicle's gravity. This trades lag against noise
so that a third of that gravity is told soonest."""
_FIRST_DEVIATION = 0.25
"""In m/s: of a climb rate that heights have yet to show."""
_WARM_UP, _FEW_READINGS, _UNMEASURED = 1.0, 6, 1.0
"""The observer takes this many s to measure the noise. A guess from n readings is widened by the
second over n, as Student's t is. Before any, the deviation is the third, in m or m/s."""
_HARDEST, _OUTLIER = 1.5, 4.0
"""No reading shows more of a fall than this many gravities and deviations could make."""


class ClimbFilter:
    """A constant-velocity Kalman filter, on the vertical velocity or else on heights."""

    def __init__(self, gravity: float, up_axis: int) -> None:
        """`gravity` is the vehicle's acceleration with the least lift, in m/s²."""
        self.gravity, self._up_axis = gravity, up_axis
        self.climb = self._height = 0.0
        self.change = self.dt = 0.0
        """Of the climb rate at the last reading, as far as it can be true; and the time it took."""
        self._pp = self._pv = 0.0
        self._vv = _FIRST_DEVIATION**2
        self._read_at = -inf
        self._early = {_HEIGHT: _EarlyNoise(), _CLIMB: _EarlyNoise()}

    @property
    def deviation(self) -> float:
        return sqrt(self._vv)

    @property
    def lag(self) -> float:
        """In s: how far the climb rate trails a steady acceleration, the next reading included."""
        return self._vv / (_AGILITY * self.gravity**2) + self.dt

    def update(self, estimate: Estimate) -> bool:
        """Take a fresh sample. Returns whether it told anything new."""
        odometry, sample = estimate.odometry, estimate.odometry.motion
        # A source that has no twist leaves it at zero.
        by_height = self._up_axis in sample.unknown_velocity or sample.velocity_body == ZERO
        channel = _HEIGHT if by_height else _CLIMB
        reading = sample.position.z if by_height else sample.velocity_world.z
        dt = odometry.sampled - self._read_at
        restart = odometry.resumed or odometry.reset or dt == inf
        stuck = odometry.frozen or (odometry.repeating and not by_height)
        missing = by_height and _HEIGHT in sample.unknown_position
        if not restart and (stuck or missing or dt <= 0.0 or not estimate.news[channel]):
            return False
        noise = max(float(estimate.noise[channel]), self._early[channel].add(odometry.now, reading))
        self._read_at, before = odometry.sampled, self.climb
        if restart:
            self._height, self._pp, self._pv = sample.position.z, noise**2, 0.0
            self._vv = _FIRST_DEVIATION**2
            self.climb = before if by_height else reading
            return False
        self._predict(dt)
        if by_height:
            self._correct(reading - self._height, self._pp, self._pv, self._pp + noise**2)
        else:
            self._correct(reading - self.climb, self._pv, self._vv, self._vv + noise**2)
            self._height, self._pp, self._pv = sample.position.z, estimate.noise[_HEIGHT] ** 2, 0.0
        most = _HARDEST * self.gravity * dt + _OUTLIER * self.deviation
        self.change, self.dt = max(self.climb - before, -most), dt
        return True

    def _predict(self, dt: float) -> None:
        spread = _AGILITY * self.gravity**2 * dt
        self._height += self.climb * dt
        self._pp += (2 * self._pv + (self._vv + spread / 3) * dt) * dt
        self._pv += (self._vv + spread / 2) * dt
        self._vv += spread

    def _correct(self, innovation: float, height: float, climb: float, variance: float) -> None:
        """`height` and `climb` are the covariances of those with the reading."""
        self._height += height / variance * innovation
        self.climb += climb / variance * innovation
        self._pp -= height * height / variance
        self._pv -= height * climb / variance
        self._vv = max(self._vv - climb * climb / variance, 0.0)


class _EarlyNoise:
    """A wide guess at the noise of the first readings, from their second differences."""

    def __init__(self) -> None:
        self._readings: list[float] = []
        self._squares, self._until = 0.0, inf

    def add(self, now: float, reading: float) -> float:
        if now > self._until:
            return 0.0
        self._until = min(self._until, now + _WARM_UP)
        self._readings.append(reading)
        if (count := len(self._readings) - 2) < 1:
            return _UNMEASURED
        first, second, third = self._readings[-3:]
        self._squares += (first - 2 * second + third) ** 2 / 6
        return sqrt(self._squares / count) * (1 + _FEW_READINGS / count)


class SpeedGain:
    """Page's CUSUM test: the speed gained lately downward, beyond an allowance.

    A fall that has lost half of that is over, even if it began in a climb and so has some left.
    """

    def __init__(self) -> None:
        self.speed = self._peak = 0.0

    def add(self, climb: ClimbFilter, allowance: float) -> None:
        """`allowance` is the acceleration that does not count, in gravities."""
        gain = -climb.change - allowance * climb.gravity * climb.dt
        self.speed += gain
        self._peak = max(self._peak, self.speed)
        if self.speed < self._peak / 2:
            self.speed = self._peak = 0.0
