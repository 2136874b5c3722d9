"""The standing target, and the reference on its way there."""

from pid_thrust.geometry import UP, ZERO, Quaternion, Vector, about, compose, rotate
from pid_thrust.guidance.pace import Pace
from pid_thrust.guidance.tracks import Travel, Turning
from pid_thrust.signals import Motion, Reference
from pid_thrust.vehicle.capability import Capability


class Guide:
    def __init__(self, planar: bool, weightless: bool) -> None:
        self._travel, self._turning = Travel(planar), Turning()
        self._weightless = weightless
        self.forget()
        self.pause()

    def configure(self, able: Capability, travel: Pace, turning: Pace) -> None:
        self._travel.shaper.pace, self._turning.shaper.pace = travel, turning
        self._turning.upright = able.upright
        heading_only = able.tilts or not {3, 4} & {*able.driven}
        if heading_only != self._turning.heading_only:
            self._turning.heading_only = heading_only
            self.pause(self._braking)

    def pause(self, braking: bool = False) -> None:
        """The next step starts the reference afresh, from the vehicle as it then is.

        With no target it holds that place or, `braking`, the place where it can stop.
        """
        self._paused, self._braking = True, braking

    def forget(self) -> None:
        self._travel.goal = self._turning.goal = None
        self._travel.goal_velocity = ZERO
        self._cruising = False
        self._twist: tuple[Vector, Vector, bool] | None = None

    def aim(
        self, position: Vector | None, orientation: Quaternion | None, velocity: Vector | None
    ) -> None:
        """Set a target. What is None keeps its last one."""
        if position is not None or velocity is not None:
            self._travel.goal, self._travel.goal_velocity = position, velocity or ZERO
            self._cruising = position is None
        if orientation is not None:
            self._turning.goal = orientation

    def facing(self, yaw: float) -> Quaternion:
        return compose(about(UP, yaw), self._turning.upright)

    def drive(self, linear: Vector, angular: Vector, in_body: bool) -> None:
        """Follow a twist in place of any target, until `release`."""
        self.forget()
        self._twist = (linear, angular, in_body)

    def release(self) -> None:
        """End a twist: brake, then hold."""
        if self._twist is not None and not self._paused:
            self._travel.stop()
            self._turning.stop()
        self._twist = None

    def step(self, dt: float, motion: Motion) -> Reference:
        travel, turning = self._travel, self._turning
        if self._paused:
            self._restart(motion)
        velocity, rate = travel.goal_velocity, ZERO
        if self._twist is not None:
            velocity, rate, in_body = self._twist
            if in_body:
                # The reference's axes, which a drone's tilt or an ROV's trim does not lean.
                velocity = rotate(turning.orientation, velocity)
                rate = rotate(turning.orientation, rate)
        travel.advance(dt, motion, velocity)
        turning.advance(dt, motion, rate)
        linear, angular = travel.shaper, turning.shaper
        return Reference(
            travel.position,
            linear.velocity,
            linear.planned,
            linear.acceleration,
            turning.orientation,
            angular.velocity,
            angular.planned,
            angular.acceleration,
        )

    def _restart(self, motion: Motion) -> None:
        travel, turning = self._travel, self._turning
        travel.restart(motion)
        turning.restart(motion)
        self._paused = False
        if travel.goal is None and self._twist is None and not self._cruising:
            travel.goal = motion.position
            if self._braking:
                travel.stop()
        if turning.goal is None:
            if self._twist is None:
                level = turning.levelled(motion.orientation)
                turning.goal = motion.orientation if self._weightless else level
            elif not self._weightless:
                turning.orientation = turning.levelled(motion.orientation)
