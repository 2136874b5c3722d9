"""The standing order, as far as it has been carried out."""

from collections.abc import Collection
from math import dist

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.goals import Attitude, GoTo, Hold, Place, StandingOrder, Surface
from pid_thrust.guidance.behaviours import MovingFacing, MovingPlace, Route, Scene
from pid_thrust.guidance.easing import EasedFacing, EasedPlace
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.model import Model
from pid_thrust.signals import Motion

_MADE_UP = 0.5
"""In s. A schedule makes up for a start that is held up for less, as when a vehicle that was armed
at rest finds itself in the air. After a longer wait, such as a take-off, its clock starts late."""


class ActiveGoal:
    """A hold has no position or attitude until `anchor` gives it one."""

    def __init__(self) -> None:
        self.order = StandingOrder.hold(brake=False)
        self.place, self._facing = self.order
        self.position: Vector | None = None
        self.attitude: Rotation | None = None
        self.velocity = ZERO
        self.furthest = 0.0
        """The greatest distance that the vehicle has been from this goal."""
        self.aimed = True
        """False until a new moving place has said where it is."""
        self.waited = 0.0
        """For how long that has been so, while the order was not being followed."""
        self.forgone: list[int] = []
        """The axes along which the goal asked for something that has been given up."""
        self.faced = True
        """Likewise, of a facing that moves."""

    @property
    def attitude_given(self) -> bool:
        return not isinstance(self._facing, Hold)

    @property
    def ordered_attitude(self) -> Rotation | None:
        """None if there is none, or it has yet to be worked out."""
        if isinstance(self.order.facing, Attitude):
            return self.order.facing.orientation
        return self.attitude if self.attitude_given and self.faced else None

    def assign(self, order: StandingOrder, model: Model, motion: Motion | None) -> None:
        """Take up whichever parts of the order are new. `motion` is the last that was seen."""
        before, self.order, smoothing = self.order, order, model.vehicle.commands.smoothing
        place, facing = order
        if isinstance(self.place, Path) and self.place.goes_on_as(place):
            facing = self.place if isinstance(facing, Route) and facing is place else facing
        elif place is not before.place:
            if smoothing and motion and isinstance(place, GoTo) and place.position:
                start = self.position or motion.position
                place = EasedPlace(start, place.position, place.velocity, smoothing)
            self._go(place, model.arrival_radius, motion)
        if order.facing is not before.facing:
            if smoothing and motion and isinstance(facing, Attitude):
                turn = self.attitude or motion.orientation
                facing = EasedFacing(turn, facing.orientation, smoothing)
            if not isinstance(facing, MovingFacing):
                self.attitude = facing.orientation if isinstance(facing, Attitude) else None
            self._facing, self.faced = facing, not isinstance(facing, MovingFacing)

    def anchor(self, position: Vector | None, attitude: Rotation | None) -> None:
        if isinstance(self.place, Hold):
            self.position = self.position or position
        self.attitude = self.attitude or attitude

    def unanchor(self) -> None:
        """Odometry's frame has moved, so a hold must find its place in it again."""
        if isinstance(self.place, Hold):
            self.position = None
        if not self.attitude_given:
            self.attitude = None

    def forgo(self, axes: Collection[int], motion: Motion) -> None:
        """A point cannot be flown to along axes that have never been measured."""
        if self.position and isinstance(self.order.place, GoTo):
            given = self.order.place.position or ZERO
            self.forgone = sorted({*self.forgone, *(axis for axis in axes if given[axis])})
            self.position = self.position.replacing(axes, motion.position)

    def advance(
        self, scene: Scene, motion: Motion, unmeasured: tuple[int, ...], lost: bool
    ) -> Target:
        """Along the `unmeasured` axes the vehicle stays as it is, and the goal is kept for their
        return. While some that used to be measured are `lost`, a goal that moves waits."""
        acceleration, rate, course = ZERO, ZERO, None
        if isinstance(self.place, Hold):
            self.position = self.position and self.position.replacing(unmeasured, motion.position)
            if self.position and isinstance(self.place, Surface):
                height = max(self.position.z, scene.model.vehicle.failsafe.surface_height)
                self.position = self.position._replace(z=height)
        elif not isinstance(self.place, MovingPlace):
            self.position = self.position and self.position + self.velocity * scene.dt
        elif lost:
            self.velocity = ZERO
        else:
            if self.place.scheduled and not self.aimed and self.waited < _MADE_UP:
                scene = scene._replace(dt=scene.dt + self.waited)
            position, self.velocity, acceleration = self.place.aim(scene)
            # The reference has yet to take this step, and stands for an estimate that may be late.
            age = scene.model.vehicle.odometry.delay - scene.model.gains.predicted
            course = self.place.course
            late = (age + scene.dt) * (self.place.timed and not course)
            self.position, self.aimed = position - self.velocity * late, True
        point = self.position and self.position.replacing(unmeasured, motion.position)
        if point:
            self.furthest = max(self.furthest, dist(point, motion.position))
        facing = self._facing
        left_behind = isinstance(facing, Route) and facing is not self.place
        if isinstance(facing, MovingFacing) and not (lost or left_behind):
            self.attitude, rate = facing.face(scene) or (self.attitude, ZERO)
            self.faced = True
        turn = self.attitude, rate, self.attitude_given
        return Target(point, self.velocity, acceleration, *turn, course)

    def _go(self, place: Place, radius: float, motion: Motion | None) -> None:
        self.place, self.velocity, self.aimed = place, ZERO, not isinstance(place, MovingPlace)
        self.forgone, self.waited = [], 0.0
        if isinstance(place, GoTo):
            new, old = place.position, self.position
            if not (new and old and dist(new, old) <= radius):
                self.furthest = dist(new, motion.position) if new and motion else 0.0
            self.position, self.velocity = new, place.velocity
        else:
            self.position, self.furthest = None if self.aimed else self.position, 0.0
