"""When a move is made by pointing the nose, and how that joins the rest of guidance."""

from dataclasses import replace
from math import atan2, dist, hypot, pi

from pid_thrust.control.gains import Design
from pid_thrust.geometry import (
    UP,
    ZERO,
    Quaternion,
    Vector,
    about,
    add,
    apply,
    compose,
    cross,
    rotate,
    subtract,
    swapped,
    swing,
)
from pid_thrust.guidance.engine import Engine
from pid_thrust.guidance.pace import Pace
from pid_thrust.guidance.pointer import Phase, Pointer
from pid_thrust.guidance.tracks import Travel, Turning
from pid_thrust.signals import Motion, Reference
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.vehicle import Vehicle

_RADIUS = 0.05
_MOST_OUTINGS = 1
"""Pushed off its goal more often than this, it keeps the heading that holds it there."""


class Transit:
    """A vehicle that cannot push every way always points. Any other does so for one move, if its
    attitude was never given and that is quicker."""

    def __init__(self) -> None:
        self._pointer = Pointer()
        self.radius = _RADIUS
        self.possible = self._needed = False
        self.restart()

    def configure(
        self,
        vehicle: Vehicle,
        dynamics: Dynamics,
        able: Capability,
        design: Design,
        travel: Pace,
        turning: Pace,
    ) -> bool:
        """Returns whether the way in which it moves has changed."""
        before, nose, options = (self.possible, self._needed), able.nose, vehicle.guidance
        self._needed = bool(nose and nose.needed)
        self.possible = self._needed or bool(
            nose and options.turn_first and options.law == "planned"
        )
        self._center, self._upright = dynamics.center_of_mass, able.upright
        size = max(dist(t.position, self._center) for t in vehicle.thrusters)
        self.radius = options.arrival_radius or _RADIUS
        if nose is not None:
            engine = self._pointer.engine = Engine(
                nose, dynamics, able, design, travel, turning, size
            )
            roomy = max(
                (0.2 if engine.grip > 1.0 else 0.1) * size, 1.5 * hypot(*self._center), 2 * _RADIUS
            )
            if self._needed:
                self.radius = options.arrival_radius or roomy
            self._pointer.radius = self.radius if self._needed else max(roomy, self.radius)
            self._axes = (0, 1) if nose.flat else (0, 1, 2)
        return before != (self.possible, self._needed)

    def paced(self, travel: Pace) -> Pace:
        """The pace that paths and circles may count on."""
        if not self._needed:
            return travel
        engine = self._pointer.engine
        cornering = 2 * self.radius / engine.quarter_turn**2 * (1 + engine.grip) * pi
        agility = min(cornering, engine.forward) / travel.effort
        return replace(travel, agility=agility, cruise=engine.tops[0], cruise_lead=4 * self.radius)

    def restart(self) -> None:
        self.active = self.turns_alone = self.overrules = False
        self._planned_for: Vector | None = None
        self._held: Quaternion | None = None
        self._pointer.restart()

    def matters(self, attitude_given: bool) -> bool:
        return self._needed or self.turns_alone or (self.possible and not attitude_given)

    def advance(
        self, dt: float, motion: Motion, travel: Travel, attitude: Quaternion | None, given: bool
    ) -> bool:
        """Returns whether the pointer flies this step."""
        pointer, goal, rotation = self._pointer, travel.goal, motion.rotation_world_body
        was_active, planned = self.active, self._planned_for
        if goal and (
            not planned
            or dist(goal, planned) > max(0.2 * dist(planned, motion.position), pointer.radius)
        ):
            self._planned_for = goal
            pointer.replan()
            if not self._needed and not self.active and not given and travel.goal_velocity is ZERO:
                self.active = pointer.engine.worth_turning(
                    subtract(goal, motion.position), motion.orientation
                )
        self.active = self._needed or (self.active and not given and goal is not None)
        if {*motion.unknown_position, *motion.unknown_velocity} & {*self._axes}:
            self.active = False
        if self.active:
            if not was_active:
                travel.position = swapped(travel.position, motion.position, self._axes)
                travel.shaper.restart(swapped(travel.shaper.velocity, ZERO, self._axes))
            # It turns about its centre of mass, so that is what it brings to the goal.
            arm = apply(rotation, self._center)
            ending = (
                rotate(attitude, self._center)
                if attitude and (given or not self._needed) and not self._gave_up
                else arm
            )
            offset = goal and self._level(subtract(add(goal, ending), add(motion.position, arm)))
            velocity = apply(
                rotation, add(motion.velocity_body, cross(motion.rate_body, self._center))
            )
            moving = map(self._level, (velocity, travel.goal_velocity, travel.goal_acceleration))
            pointer.advance(dt, motion, offset, *moving)
            self.active = self._needed or pointer.phase is not Phase.PARKED
        if was_active and not self.active:
            travel.restart(motion)
            pointer.restart()
        self.turns_alone = self.active or (
            self.turns_alone and not given and self._planned_for is planned
        )
        return self.active

    def attitude(
        self, motion: Motion, turning: Turning, asked: Quaternion | None, rate: Vector, given: bool
    ) -> tuple[Quaternion | None, Vector]:
        """The attitude to have, and its rate. Parked, that is the one that was asked for."""
        pointer = self._pointer
        direction, nose = pointer.direction, pointer.engine.nose
        self.overrules = direction is not None or self._gave_up
        if direction is None:
            if given and not self.overrules:
                return asked, rate
            self._held = self._held or turning.stopping_place()
            return self._held, ZERO
        self._held = None
        if pointer.engine.flat:
            x, y, _ = rotate(self._upright, nose)
            return compose(
                about(UP, atan2(direction[1], direction[0]) - atan2(y, x)), self._upright
            ), ZERO
        return compose(swing(apply(turning.rotation, nose), direction), turning.orientation), ZERO

    def steer(self, reference: Reference, motion: Motion, travel: Travel) -> None:
        """Replace the reference's travel by the pointer's push, on the axes that it flies."""
        axes, velocity = self._axes, apply(motion.rotation_world_body, motion.velocity_body)
        travel.position = swapped(travel.position, motion.position, axes)
        reference.position = swapped(reference.position, motion.position, axes)
        reference.velocity = swapped(reference.velocity, velocity, axes)
        reference.planned_velocity = swapped(reference.planned_velocity, velocity, axes)
        reference.acceleration = swapped(reference.acceleration, self._pointer.push, axes)

    @property
    def _gave_up(self) -> bool:
        """On the attitude that was asked for."""
        return self._pointer.stems or self._pointer.outings > _MOST_OUTINGS

    def _level(self, vector: Vector) -> Vector:
        return (vector[0], vector[1], 0.0) if self._pointer.engine.flat else vector
