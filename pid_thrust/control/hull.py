"""What the controller does for a hull that is unstable at speed."""

from math import asin

from pid_thrust.geometry import Rotation, Vector, clamp, low_pass_share
from pid_thrust.model.model import Model
from pid_thrust.model.stability import PLANNED_TILT
from pid_thrust.signals import Motion

_SLOWEST, _FASTEST = 0.3, 1.02
"""Of the speed limit: for a hull at `guidance.max_tilt`, and for a level one. The first keeps a
badly ballasted hull moving. The second leaves the loops room to catch up with a plan."""
_BARRIER = 0.3
"""How quickly the speed may close on its limit, in 1/s, times the latency."""
_MEMORY = 20.0
"""In s: how slowly a tilt is forgotten. A limit that came back with each swing would pump it."""
_FADE = 0.5
"""In s."""
_SLIGHT = 0.1
"""Of the spare acceleration. Thrusters that steer are always a little short."""
_AT_REST = 1e-6


class HullControl:
    def __init__(self) -> None:
        self._tilt = 0.0
        """The recent peak, as a fraction of `guidance.max_tilt`."""
        self._authority, self._short = 1.0, False

    def configure(self, model: Model) -> None:
        self._dynamics, self._limits = model.dynamics, model.travel.hull
        # Easing off takes no steering, so the time for that is left out of the latency.
        easing = max(t.time_constant for t in model.vehicle.thrusters) + model.gains.reaction
        self._max_tilt = model.gains.max_tilt
        self._gain = _BARRIER / min(model.gains.travel[0].latency, easing)
        self._slight = _SLIGHT * model.gains.travel[0].acceleration
        self._driven = model.capability.mask(3)
        self._lags = Vector(*model.capability.lag[3:].tolist())

    def fell_short(self, acceleration: Vector) -> None:
        self._short = acceleration.norm() > self._slight

    def authority(self, dt: float) -> Vector:
        """The fraction of the Munk moment to cancel. In roll and pitch it fades while the thrusters
        fall short, or the allocator would buy that torque with a push aside."""
        self._authority += (float(not self._short) - self._authority) * low_pass_share(dt, _FADE)
        self._short = False
        return Vector(self._authority, self._authority, 1.0)

    def munk(self, flow: Vector, rate: Vector, error: Vector) -> Vector:
        """The torque that cancels the Munk moment, for the attitude that the hull will have when
        the thrust comes. Where the flow steadies the hull, it is left to do so.

        All is in the body frame. `error` is the turn to the reference attitude.
        """
        dynamics = self._dynamics
        steadied = (axis for axis, k in enumerate(dynamics.munk_stiffness(flow)) if k > 0.0)
        turn = rate.times(self._lags).replacing([*steadied], error)
        return dynamics.munk(flow + flow.cross(turn).limited(flow.norm()))

    def protect(
        self,
        dt: float,
        force: Vector,
        velocity: Vector,
        outside: Vector,
        motion: Motion,
        reference: Rotation,
    ) -> Vector:
        """Envelope protection: the force, less what would take the hull past its limits.

        The speed is held by a control barrier function, and its limit falls as the hull tilts,
        which covers a current and a wrong file. `force` is in the body frame. The `velocity` and
        the acceleration from `outside` are in the world's.
        """
        limits, dynamics, to_body = self._limits, self._dynamics, motion.orientation.inverse()
        if not limits.upsets:
            return force
        if (speed := velocity.norm()) > _AT_REST:
            top = limits.speed(reference.inverse() @ velocity / speed)
            top *= self._governor(dt, motion, reference)
            way = to_body @ velocity / speed
            load, _ = dynamics.load(motion.vertical_body, way * speed, motion.rate_body)
            gaining = way.dot((force - load).over(dynamics.mass) + to_body @ outside)
            force -= dynamics.mass.times(way) * max(gaining - self._gain * (top - speed), 0.0)
        return force

    def _governor(self, dt: float, motion: Motion, reference: Rotation) -> float:
        """The fraction of the speed limit to allow, by how far the hull is off its attitude.

        Where only buoyancy holds it, that is the tilt which slowing down now will meet.
        """
        up = motion.vertical_body + motion.vertical_body.cross(motion.rate_body) / self._gain
        sine = max((abs(up[1 - axis]) for axis in self._limits.floating), default=0.0)
        error = (motion.orientation.inverse() * reference).as_turn().times(self._driven)
        tilt = min(max(asin(min(sine, 1.0)), error.norm()) / self._max_tilt, 1.0)
        self._tilt = max(tilt, self._tilt * (1 - low_pass_share(dt, _MEMORY)))
        return clamp((1 - self._tilt) / (1 - PLANNED_TILT), _SLOWEST, _FASTEST)
