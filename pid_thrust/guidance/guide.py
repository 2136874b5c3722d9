"""The standing goal, and the reference on its way there."""

from dataclasses import dataclass
from math import dist, hypot

from pid_thrust.control.gains import Design
from pid_thrust.geometry import (
    UP,
    ZERO,
    Quaternion,
    Vector,
    about,
    add,
    add_scaled,
    apply,
    compose,
    subtract,
    without,
)
from pid_thrust.guidance.behaviours import Facing, Place, Scene, Subject
from pid_thrust.guidance.easing import EasedFacing, EasedPlace
from pid_thrust.guidance.leaning import lean_ahead
from pid_thrust.guidance.look_ahead import LookAhead
from pid_thrust.guidance.pace import travel_pace, turning_pace
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.tracks import Travel, Turning
from pid_thrust.guidance.transit import Transit
from pid_thrust.signals import Array, Motion, Reference
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.vehicle import Vehicle

_TURN_SHARE = 0.5
"""Turning draws on the thrusters that travel, so it plans on this share of the effort."""
_ALIGNED = 0.05


@dataclass(frozen=True)
class Progress:
    behaviour: str
    """hold, go to, follow, circle, path, trajectory or velocity."""
    done: float
    """From 0 to 1: how much of the way is behind it."""
    distance: float
    """In m, to where it should be now."""
    arrived: bool
    """It is within `guidance.arrival_radius`, turned as asked, and at the end if there is one."""


class Guide:
    def __init__(self, planar: bool, weightless: bool) -> None:
        self._travel, self._turning, self._transit = Travel(planar), Turning(), Transit()
        self._planar, self.weightless = planar, weightless
        self.subject = Subject()
        self._motion: Motion | None = None
        self._place: Place | None = None
        self._furthest = 0.0
        self.forget()
        self.pause()

    def configure(
        self, vehicle: Vehicle, dynamics: Dynamics, able: Capability, design: Design
    ) -> None:
        options, basis = vehicle.guidance, (vehicle, dynamics, able, design)
        travel = self._travel.shaper.pace = travel_pace(*basis)
        turning = self._turning.shaper.pace = turning_pace(*basis)
        self._turning.upright, self._options, self._delay = (
            able.upright,
            options,
            vehicle.odometry.delay,
        )
        self._gravity = dynamics.net_weight / dynamics.mass[able.up_axis] if able.tilts else 0.0
        self._look_ahead = LookAhead(
            travel, design, options.look_ahead_time, options.look_ahead_sensitivity
        )
        changed = self._transit.configure(*basis, travel, turning)
        self.paces = self._transit.paced(travel), turning
        self._holds_heading, self._smoothing = able.holds_heading, vehicle.commands.smoothing
        heading_only = able.tilts or not {3, 4} & {*able.driven}
        if changed or heading_only != self._turning.heading_only:
            self._turning.heading_only = heading_only
            self.pause(self._braking)

    def pause(self, braking: bool = False) -> None:
        """The next step starts the reference afresh, from the vehicle as it then is.

        With no target it holds that place or, `braking`, the place where it can stop.
        """
        self._paused, self._braking = True, braking

    def forget(self) -> None:
        self._go(None, ZERO, None, "hold")
        self._attitude: Quaternion | None = None
        self._facing: Facing | None = None
        self._attitude_given = False
        self._twist: tuple[Vector, Vector, bool] | None = None

    def aim(
        self, position: Vector | None, orientation: Quaternion | None, velocity: Vector | None
    ) -> None:
        """Set a target. What is None keeps its last one."""
        if self._smoothing and self._motion is not None:
            if position is not None:
                start = self._travel.goal or self._motion.position
                self.behave(EasedPlace(start, position, velocity or ZERO, self._smoothing), None)
                position = velocity = None
            if orientation is not None:
                turn = self._attitude or self._motion.orientation
                self.behave(None, EasedFacing(turn, orientation, self._smoothing))
                orientation = None
        if position is not None or velocity is not None:
            moving = velocity if velocity and any(velocity) else ZERO
            self._go(position, moving, None, "velocity" if position is None else "go to")
        if orientation is not None:
            self._attitude, self._facing, self._attitude_given = orientation, None, True

    def behave(self, place: Place | None, facing: Facing | None) -> None:
        """Likewise."""
        if isinstance(self._place, Path) and self._place.goes_on_as(place):
            return
        if place is not None:
            self._go(self._travel.goal, ZERO, place, place.name)
            self._furthest, self._unaimed = 0.0, True
        if facing is not None:
            self._facing, self._attitude_given = facing, True

    def hold(self) -> None:
        """Brake, and stay where that ends."""
        self.forget()
        if self._paused or self._transit.active or self._options.law != "planned":
            self.pause(braking=True)
        else:
            self._travel.stop(self._turning.rotation)
            self._attitude = self._turning.stopping_place()

    @property
    def drifting(self) -> bool:
        """Whether it is under way with no goal."""
        return self._name == "hold" and self._travel.goal is None and not self._paused

    @property
    def manoeuvring(self) -> bool:
        """Whether the reference is using a fair share of the envelope."""
        loads = self._travel.shaper.load + self._turning.shaper.load
        return not self._paused and (loads > 0.05 or self._transit.active)

    def wants_above(self, height: float) -> bool:
        if self._place is not None:
            return self._place.top > height
        if self._twist is not None:
            return self._twist[0][2] > 0.0
        goal = self._travel.goal
        return self._travel.goal_velocity[2] > 0.0 or (goal is not None and goal[2] > height)

    @property
    def height(self) -> float:
        """The reference's."""
        return self._travel.position[2]

    @property
    def goal(self) -> Vector | None:
        return self._travel.goal

    @property
    def route(self) -> Array | None:
        """The points of the path or the trajectory that it is on."""
        return getattr(self._place, "points", None)

    @property
    def upright(self) -> Quaternion:
        return self._turning.upright

    def levelled(self, orientation: Quaternion) -> Quaternion:
        return orientation if self.weightless else self._turning.levelled(orientation)

    def facing(self, yaw: float) -> Quaternion:
        return compose(about(UP, yaw), self._turning.upright)

    def drive(self, linear: Vector, angular: Vector, in_body: bool) -> None:
        """Follow a twist in place of any target."""
        if self._transit.active:
            self.pause()
        self.forget()
        self._twist, self._name = (linear, angular, in_body), "velocity"

    def step(self, dt: float, motion: Motion) -> Reference:
        travel, turning, transit, self._motion = self._travel, self._turning, self._transit, motion
        if self._paused:
            self._restart(motion)
        if self.subject.position is not None:
            self.subject.advance(dt, self._options.subject_timeout)
        rate = ZERO if self._place is None and self._facing is None else self._behave(dt, motion)
        travel.follow_goal(0.0 if self._place else dt, motion)
        velocity, attitude = travel.goal_velocity, self._attitude
        if self._twist is not None:
            velocity, rate, in_body = self._twist
            if in_body:
                # The reference's axes, which a drone's tilt or an ROV's trim does not lean.
                velocity, rate = apply(turning.rotation, velocity), apply(turning.rotation, rate)
        elif transit.matters(self._attitude_given) and transit.advance(
            dt, motion, travel, attitude, self._attitude_given
        ):
            attitude, rate = transit.attitude(motion, turning, attitude, rate, self._attitude_given)

        if not self._holds_heading:
            attitude, rate = None, ZERO
        turning.advance(dt, motion, attitude, rate, 1.0 if transit.turns_alone else _TURN_SHARE)
        linear, angular = travel.shaper, turning.shaper
        busy = not self._gravity and (turning.left > 0.2 or rate is not ZERO)
        share = 1.0 - 0.7 * angular.load / angular.pace.effort * (not self._gravity)
        travel.advance(dt, motion, turning.rotation, velocity, share, busy, transit.active)
        reference = Reference(
            travel.position,
            linear.velocity,
            linear.planned,
            linear.acceleration,
            turning.orientation,
            angular.velocity,
            angular.planned,
            angular.acceleration,
        )
        if transit.active:
            transit.steer(reference, motion, travel)
        elif self._options.law != "planned" and travel.goal is not None:
            self._steer_simply(reference, motion, travel.goal)
        elif self._gravity:
            lean_ahead(reference, linear, self._gravity)
        return reference

    def detour(self, dt: float, motion: Motion, goal: Vector, velocity: Vector = ZERO) -> Reference:
        """A step toward another goal, upright. The standing one is kept for afterward."""
        travel, turning = self._travel, self._turning
        if self._paused:
            self._restart(motion)
        kept = (travel.goal, travel.goal_velocity, travel.goal_acceleration)
        orders = (self._place, self._facing, self._twist, self._attitude)
        travel.goal, travel.goal_velocity, travel.goal_acceleration = goal, velocity, ZERO
        self._place = self._facing = self._twist = None
        self._attitude = None if self.weightless else turning.levelled(turning.stopping_place())
        reference = self.step(dt, motion)
        travel.goal, travel.goal_velocity, travel.goal_acceleration = kept
        self._place, self._facing, self._twist, self._attitude = orders
        return reference

    def stopping_place(self, motion: Motion) -> Vector:
        """Where it would come to rest if it braked now."""
        if self._paused or self._transit.active:
            self._restart(motion)
        travel = self._travel
        return add(travel.position, travel.shaper.stopping_offset(self._turning.rotation))

    def give_way(
        self, reference: Reference, motion: Motion, ways: list[Vector], axes: list[Vector]
    ) -> None:
        """Hold no position along `ways`, and no attitude about `axes`."""
        lead = subtract(self._travel.position, motion.position)
        for way in ways:
            lead = without(lead, way)
        for axis in axes:
            self._turning.give_way(axis, motion)
        reference.position = self._travel.position = add(motion.position, lead)
        reference.orientation = self._turning.orientation

    def fell_short(self, dt: float, motion: Motion, missing: Vector) -> None:
        if self._travel.goal is not None:
            self._travel.wait(dt, motion, missing)

    def progress(self) -> Progress:
        motion, goal = self._motion, self._travel.goal
        if motion is None or goal is None or self._paused or self._unaimed:
            return Progress(self._name, 0.0, 0.0, False)
        distance, radius = dist(goal, motion.position), self._transit.radius
        along = self._place.done if self._place else None
        velocity = subtract(
            apply(motion.rotation_world_body, motion.velocity_body), self._travel.goal_velocity
        )
        turn = self._turning.between(motion.orientation, self._attitude or motion.orientation)
        aligned = hypot(*turn) < _ALIGNED or not self._attitude_given or self._transit.overrules
        aligned = aligned or not self._holds_heading
        arrived = (
            distance < radius and hypot(*velocity) < 2 * radius and aligned and along in (None, 1.0)
        )
        self._furthest = max(self._furthest, distance)
        done = 1.0 - distance / max(self._furthest, 1e-9) if along is None else along
        return Progress(self._name, 1.0 if arrived else min(done, 0.99), distance, arrived)

    def _go(self, goal: Vector | None, velocity: Vector, place: Place | None, name: str) -> None:
        travel, motion = self._travel, self._motion
        if goal is None or travel.goal is None or dist(goal, travel.goal) > self._transit.radius:
            self._furthest = dist(goal, motion.position) if goal and motion else 0.0
        travel.goal, travel.goal_velocity, travel.goal_acceleration = goal, velocity, ZERO
        self._place, self._name, self._unaimed = place, name, False

    def _behave(self, dt: float, motion: Motion) -> Vector:
        """Let the behaviours move the goals. Returns the rate at which the attitude's turns."""
        travel = self._travel
        position, velocity = travel.position, travel.shaper.velocity
        if self._transit.active or self._options.law != "planned":
            position, velocity = (
                motion.position,
                apply(motion.rotation_world_body, motion.velocity_body),
            )
        scene = Scene(dt, position, velocity, *self.paces, self._planar)
        if self._place is not None:
            goal, travel.goal_velocity, travel.goal_acceleration = self._place.aim(scene)
            self._unaimed = False
            # The reference has yet to take this step, and stands for odometry, which is late.
            late = (self._delay + dt) * self._place.timed
            travel.goal = add_scaled(goal, travel.goal_velocity, -late)
        if self._facing is not None and (faced := self._facing.face(scene)) is not None:
            self._attitude, rate = faced
            return rate
        return ZERO

    def _steer_simply(self, reference: Reference, motion: Motion, goal: Vector) -> None:
        velocity = self._travel.goal_velocity
        if self._options.law == "look_ahead":
            self._look_ahead.steer(reference, motion, goal, velocity)
        else:
            reference.position, reference.acceleration = goal, ZERO
            reference.velocity = reference.planned_velocity = velocity
        self._travel.restart(motion)

    def _restart(self, motion: Motion) -> None:
        travel, turning = self._travel, self._turning
        travel.restart(motion)
        turning.restart(motion, level=self._twist is not None and not self.weightless)
        self._transit.restart()
        self._paused = False
        if travel.goal is None and self._name == "hold":
            travel.goal = motion.position
            if self._braking:
                travel.stop(turning.rotation)
        if self._attitude is None and self._twist is None:
            self._attitude = self.levelled(motion.orientation)
