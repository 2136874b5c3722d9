"""The height above the ground or the bottom."""

from math import inf

from pid_thrust.geometry import UP, low_pass_share
from pid_thrust.innovation_gate import SMALLEST_STEP, InnovationGate, Verdict
from pid_thrust.model.model import Model
from pid_thrust.records import Odometry

_TOO_OLD = 1.0
"""In s, or `odometry.timeout` if that is longer."""
_LEAST_UPRIGHT = 0.5
"""The cosine of the tilt beyond which a beam meets ground that is too far aside."""
_UNSEEN_CLIMB = 1.0
"""In m/s: how fast the distance may change, beyond the vehicle's speed over a 45° slope."""
_SMOOTHING = 0.2
"""In s: the time constant on a climb rate that is differenced from ranges."""


class Altimeter:
    """Between two ranges, the vehicle's own climb carries the height on."""

    def __init__(self, model: Model) -> None:
        self.model, self._gate = model, InnovationGate(SMALLEST_STEP, inf)
        self._altitude = self._range_climb = self._reading = 0.0
        self._believed = self._heard = -inf
        self._height: float | None = None

    def report_range(self, distance: float, odometry: Odometry) -> str:
        """Returns why the reading is skipped, if it is."""
        motion, now, gate = odometry.motion, odometry.now, self._gate
        upright = 1.0 if odometry.stale else self.model.capability.up_body.dot(motion.vertical_body)
        if upright < _LEAST_UPRIGHT:
            return ""
        reading, dt, self._heard = distance * upright, now - self._heard, now
        verdict, since = Verdict.STEP, now - self._believed
        if dt > self._patience:
            gate.believe()
            self._range_climb = 0.0 if odometry.stale else motion.velocity_world.z
        else:
            gate.widest = self.model.vehicle.failsafe.max_jump
            slack = (motion.velocity_body.norm() + _UNSEEN_CLIMB) * dt
            verdict = gate.judge(UP * (reading - self._altitude), slack, dt)
        if gate.doubting:
            return f"the range leapt by {abs(reading - self._altitude):.3g} m"
        if verdict is Verdict.BELIEVED and since:  # A step is new terrain, and no climb.
            slope = (reading - self._reading) / since
            self._range_climb += (slope - self._range_climb) * low_pass_share(since, _SMOOTHING)
        self._altitude = self._reading = reading
        self._believed = now
        return ""

    def update(self, odometry: Odometry) -> float | None:
        """The height, or None if there is no recent range."""
        motion, before = odometry.motion, self._height
        placed = not (odometry.blind or 2 in motion.unknown_position)
        self._height = height = motion.position.z if placed else None
        if height is None:
            self._altitude += self._range_climb * odometry.tick
        elif before is not None and not odometry.reset:
            self._altitude += height - before
        recent = odometry.now - self._believed <= self._patience
        return max(self._altitude, 0.0) if recent else None

    @property
    def _patience(self) -> float:
        return max(_TOO_OLD, self.model.vehicle.odometry.timeout)
