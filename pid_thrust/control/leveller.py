"""Attitude control for a vehicle whose feet may be on the ground."""

from pid_thrust.control.attitude import AttitudeLoops, tilt_error
from pid_thrust.geometry import ZERO, Vector, clamp, low_pass_share
from pid_thrust.model.model import Model
from pid_thrust.signals import Motion

_HEAVY, _LIGHT, _FREE = 0.2, 0.5, 1.1
"""Of the hovering thrust. The torque fades in between the first two. By the last, the feet bear
nothing even if the vehicle is somewhat heavier than is known."""
_LEARNING = 1.2
"""The disturbance observer's bandwidth, over the rate loop's gain."""
_LEVEL = 0.02
"""In rad."""


class Leveller:
    """A PD loop toward level, with no more torque than the thrust of the moment can give.

    In take-off a disturbance observer finds the torque that resists it. Some of that lifts the
    downhill feet off a slope, and fades with the load on the feet. The rest is the `trim`: the
    torque of a centre of mass that is not where the file has it. All are angular accelerations.
    """

    def __init__(self, model: Model, motion: Motion, trim: Vector) -> None:
        self._model, self.trim, self.error = model, trim, ZERO
        # A vehicle that can push any way has no need to be level.
        self._level = model.capability.up_body if model.capability.tilts else motion.vertical_body
        self.loops = AttitudeLoops()
        self.loops.configure(model)
        self.loops.rate.configure(ki=0.0)
        self._spare = Vector(*model.capability.spare[3:].min(axis=1).tolist())
        gains = (_LEARNING * loop.inner.kp * loop.integrates for loop in model.gains.turning)
        self._bandwidth = Vector(*gains).times(self.loops.driven)
        self._latency = model.vehicle.odometry.delay + float(model.capability.lag[3:].max())
        self._rate, self._wanted, self._expected = motion.rate_body, ZERO, ZERO
        stood = tilt_error(self._level, motion.vertical_body)
        self._uphill, self._slope = stood / (stood.norm() or 1.0), stood.norm()
        """The axis about which the vehicle must turn to be level, and the angle still to go."""
        self._feet = self._share = 0.0

    def torque(self, dt: float, motion: Motion, share: float) -> Vector:
        """`share` is the thrust over that of hovering."""
        loops, dynamics = self.loops, self._model.dynamics
        self.error = tilt_error(self._level, motion.vertical_body)
        feedback = loops.torque(dt, self.error, motion.rate_body, (ZERO, ZERO), loops.driven)
        authority = clamp((share - _HEAVY) / (_LIGHT - _HEAVY), 0.0, 1.0)
        loops.rate_target *= authority
        outside = self.trim * share + self._uphill * self._feet
        most = self._spare * min(share, 1.0)
        torque = Vector(
            *map(clamp, (feedback + dynamics.inertia @ outside) * authority, -most, most)
        )
        self._wanted = dynamics.inverse_inertia @ torque - outside
        return torque.times(loops.driven)

    def learn(self, dt: float, motion: Motion, share: float) -> None:
        """Compare the turning that the last torques should have given with what is seen."""
        self._expected = self._expected.toward(self._wanted, low_pass_share(dt, self._latency))
        missing = (self._expected * dt - (motion.rate_body - self._rate)).times(self._bandwidth)
        missing = missing.without(motion.vertical_body)  # Friction resists a turn on the spot.
        self._rate, before, self._share = motion.rate_body, self._share, share
        if share < _LIGHT or self._model.vehicle.output.level == "rates":
            return
        tilt, more = self.error.dot(self._uphill), missing.dot(self._uphill)
        self._slope = min(self._slope, tilt)
        rests = self._slope > _LEVEL and tilt < self._slope + _LEVEL
        by_feet = max(more if rests else min(more, 0.0), -self._feet)
        self.trim += (missing - self._uphill * by_feet) / share
        left = (_FREE - share) / (_FREE - min(before, share)) if share < _FREE else 0.0
        self._feet = (self._feet + by_feet) * left
