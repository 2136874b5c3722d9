"""A walker that stands on a ball, and is moved by driving the ball."""

from dataclasses import asdict, dataclass

from pid_thrust.control.vector import AttitudePID, VectorPID
from pid_thrust.geometry import UP, ZERO, Vector, about, yaw_of
from pid_thrust.mechanisms.options import BallOptions
from pid_thrust.signals import Motion, Numbers, State, as_number, as_vector

_LEASH = 1.0
"""In m: how far the position drive's target may get ahead of a ball that is held back."""


@dataclass(frozen=True)
class BallCommand:
    """In the world frame."""

    force: Vector
    torque: Vector
    """These two act on the ball."""
    upright: Vector
    """This torque acts on the walker."""


class BallDrive:
    """position and velocity push the ball. torque spins it, and friction does the rest. combined
    gives it both the force and the torque that would accelerate it alone, rolling."""

    def __init__(self, options: BallOptions) -> None:
        self._pid, self._upright = VectorPID(derivative_on="error"), AttitudePID()
        self._place: Vector | None = None
        self._heading = 0.0
        self.configure(options)

    def configure(self, options: BallOptions) -> None:
        self._options = options
        self._pid.configure(**asdict(getattr(options, options.drive)))
        self._upright.configure(**asdict(options.upright))

    def update(
        self,
        dt: float,
        state: State,
        spin: Numbers,
        velocity: Numbers,
        turn_rate: float = 0.0,
        operator: Numbers = ZERO,
    ) -> BallCommand:
        """`state` is the walker's, with its origin at the ball's centre. The ball's `spin`, the
        target `velocity` and the `operator`'s own, which is added to it, are in the world frame."""
        options, motion = self._options, Motion.of(state)
        wanted = as_vector("velocity", velocity) + as_vector("operator", operator)
        spin, turn_rate = as_vector("spin", spin), as_number("turn_rate", turn_rate)
        wanted = wanted.horizontal().limited(options.max_spin * options.radius)
        here = motion.position.horizontal()
        moving = motion.velocity_world.horizontal()
        if self._place is None:
            self._place, self._heading = here, yaw_of(motion.orientation)
        force = torque = ZERO
        inertia = 0.4 * options.mass * options.radius**2
        if options.drive == "torque":
            torque = inertia * self._feedback(dt, spin, UP.cross(wanted) / options.radius)
        elif options.drive == "position":
            self._place = here + (self._place + wanted * dt - here).limited(_LEASH)
            force = options.mass * self._feedback(dt, here, self._place)
        else:
            acceleration = self._feedback(dt, moving, wanted)
            force = options.mass * acceleration
            if options.drive == "combined":
                torque = inertia * UP.cross(acceleration) / options.radius
        return BallCommand(force, torque, self._stand(dt, motion, turn_rate))

    def _feedback(self, dt: float, measured: Vector, target: Vector) -> Vector:
        return Vector(*self._pid.update(dt, measured, target).tolist())

    def _stand(self, dt: float, motion: Motion, turn_rate: float) -> Vector:
        self._heading += turn_rate * dt
        level = about(UP, self._heading)
        x, y, z = self._upright.update(
            dt, motion.orientation, level, rate=motion.rate_body
        ).tolist()
        # About its own axis a walker has far less inertia than about the ball.
        return self._options.walker_inertia * (motion.orientation @ (x, y, z / 10))
