"""The standing order, as far as it has been carried out."""

from math import dist

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.goals import Attitude, GoTo, Hold, Place, StandingOrder
from pid_thrust.guidance.behaviours import MovingFacing, MovingPlace, Scene
from pid_thrust.guidance.easing import EasedFacing, EasedPlace
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.tracks import Target
from pid_thrust.model.model import Model
from pid_thrust.signals import Motion


class ActiveGoal:
    """A hold has no position or attitude until `anchor` gives it one."""

    def __init__(self) -> None:
        self._order = StandingOrder.hold(brake=False)
        self.place, self._facing = self._order
        self.position: Vector | None = None
        self.attitude: Rotation | None = None
        self.velocity = ZERO
        self.furthest = 0.0
        """The greatest distance that the vehicle has been from this goal."""
        self.aimed = True
        """False until a new moving place has said where it is."""

    @property
    def attitude_given(self) -> bool:
        return not isinstance(self._facing, Hold)

    def assign(self, order: StandingOrder, model: Model, motion: Motion | None) -> None:
        """Take up whichever parts of the order are new. `motion` is the last that was seen."""
        before, self._order, smoothing = self._order, order, model.vehicle.commands.smoothing
        place, facing = order
        if place is not before.place:
            if isinstance(self.place, Path) and self.place.goes_on_as(place):
                return
            if smoothing and motion and isinstance(place, GoTo) and place.position:
                start = self.position or motion.position
                place = EasedPlace(start, place.position, place.velocity, smoothing)
            self._go(place, model.arrival_radius, motion)
        if facing is not before.facing:
            if smoothing and motion and isinstance(facing, Attitude):
                turn = self.attitude or motion.orientation
                facing = EasedFacing(turn, facing.orientation, smoothing)
            if not isinstance(facing, MovingFacing):
                self.attitude = facing.orientation if isinstance(facing, Attitude) else None
            self._facing = facing

    def anchor(self, position: Vector | None, attitude: Rotation | None) -> None:
        if isinstance(self.place, Hold):
            self.position = self.position or position
        self.attitude = self.attitude or attitude

    def advance(self, scene: Scene, motion: Motion, unmeasured: tuple[int, ...]) -> Target:
        """On the `unmeasured` axes the goal goes with the vehicle, and holds once they are back."""
        acceleration = rate = ZERO
        if isinstance(self.place, MovingPlace):
            position, self.velocity, acceleration = self.place.aim(scene)
            # The reference has yet to take this step, and stands for an estimate that may be late.
            age = scene.model.vehicle.odometry.delay - scene.model.gains.predicted
            late = (age + scene.dt) * self.place.timed
            self.position, self.aimed = position - self.velocity * late, True
        elif self.position:
            self.position += self.velocity * scene.dt
        if self.position:
            self.position = self.position.replacing(unmeasured, motion.position)
            self.furthest = max(self.furthest, dist(self.position, motion.position))
        if isinstance(self._facing, MovingFacing) and (faced := self._facing.face(scene)):
            self.attitude, rate = faced
        travel = self.position, self.velocity, acceleration
        return Target(*travel, self.attitude, rate, self.attitude_given)

    def _go(self, place: Place, radius: float, motion: Motion | None) -> None:
        self.place, self.velocity, self.aimed = place, ZERO, not isinstance(place, MovingPlace)
        if isinstance(place, GoTo):
            new, old = place.position, self.position
            if not (new and old and dist(new, old) <= radius):
                self.furthest = dist(new, motion.position) if new and motion else 0.0
            self.position, self.velocity = new, place.velocity
        else:
            self.position, self.furthest = None if self.aimed else self.position, 0.0
