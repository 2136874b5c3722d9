"""A time-optimal reference filter: a point that goes to a goal as fast as it may, and stops there.

It is a feedback law, so a new goal, a moving one, or too high a speed need no replanning. Ruckig
and its kind do not fit: their limits are fixed per axis, and ours vary with direction and speed.
"""

from math import hypot, sqrt

from pid_thrust.geometry import ZERO, Rotation, Vector
from pid_thrust.guidance.course import Course
from pid_thrust.model.limits import MotionLimits
from pid_thrust.model.reach import Reach

_BRAKE = 0.97
"""Braking is planned on this fraction of the effort; the rest keeps the point on its curve."""
_LOOK_EVERY, _SAME_WAY = 0.05, 0.99
"""The limits toward the goal are looked up again after this many s, or below this cosine."""
_SAME_DISTURBANCE = 0.02
"""Of the weakest direction's acceleration. A smaller change is not worth new limits."""
_LEAST_SPARE = 0.25
"""Of the envelope: what closing the gap to a course brakes with, however much the course takes."""
_STILL = 1e-3
"""In m/s and m/s², or rad/s and rad/s²."""


class ReferenceFilter:
    """Chooses the velocities; its owner integrates `velocity` into a position or an attitude.

    The raw acceleration passes three first-order lags to give `planned`, and a fourth to give
    `velocity`, which is how that will show in the estimate. Lags only average, so the result keeps
    within the envelope and overshoots no more than the raw point.
    """

    limits: MotionLimits

    def plan_against(self, whole: MotionLimits, disturbance: Vector) -> None:
        """Plan on what this acceleration, in the body frame, leaves of the limits."""
        if (disturbance - self.limits.disturbance).norm() > _SAME_DISTURBANCE * whole.reach.least:
            self.limits = whole.against(disturbance)

    def restart(self, velocity: Vector) -> None:
        self._raw = self.planned = self.velocity = velocity
        self.lead = velocity.times(self.limits.delays)
        """How far the raw point is ahead."""
        self._lags = (ZERO, ZERO, ZERO)
        self.acceleration = self._delayed = self._goal_acceleration = self._goal_jerk = ZERO
        self._course: Course | None = None
        self.load = 0.0
        """The fraction of the envelope in use."""
        self._looked, self._way, self._ahead = _LOOK_EVERY, ZERO, (1.0, 1.0, 0.0)

    @property
    def still(self) -> bool:
        return hypot(*self.velocity, *self.acceleration) < _STILL

    def stopping_offset(self, attitude: Rotation) -> Vector:
        """How far on the point comes to rest if it starts to brake now."""
        if not (speed := self._raw.norm()):
            return self.lead
        limits, back = self.limits, attitude.inverse() @ (self._raw / -speed)
        brake = _BRAKE * limits.effort * limits.reach.acceleration(back)
        return self.lead + self._raw * (speed / (2 * brake) + 1 / limits.tail)

    def advance(
        self,
        dt: float,
        attitude: Rotation,
        offset: Vector | None,
        goal_velocity: Vector,
        goal_acceleration: Vector,
        share: float,
        turning: bool = False,
    ) -> None:
        """`offset` is the way to the goal; None follows `goal_velocity` alone.

        `share` of the effort may be used. While `turning`, it brakes as for its weakest direction.
        """
        if self._course:
            self._hand_over(None)
        limits, to_body = self.limits, attitude.inverse()
        effort, gain = limits.effort * share, 4 * limits.tail / (1 + 4 * limits.tail * dt)
        wanted = (goal_velocity - self._raw) * gain
        if offset is not None:
            offset = offset - self.lead + goal_velocity.times(limits.delays)
            closing, slope = self._closing(dt, to_body, offset, effort, turning)
            wanted = wanted * (1 + slope / gain) + offset * (gain * closing)
        if any(goal_acceleration) or any(self._goal_acceleration):
            gap = goal_acceleration.limited(effort * limits.reach.least) - self._goal_acceleration
            self._goal_jerk = gap / (limits.smoothing + dt)
            self._goal_acceleration += self._goal_jerk * dt
            wanted += self._goal_acceleration
        # If a disturbance grows once braking has begun, braking harder beats passing the goal.
        reach = (wanted.dot(self._raw) < 0.0 and limits.undisturbed) or limits.reach
        self._smooth(dt, self._saturated(dt, attitude, reach, wanted, effort))

    def ride(
        self, dt: float, attitude: Rotation, offset: Vector, course: Course, share: float
    ) -> None:
        """`advance`, with this `share` of the whole envelope, toward a goal on a course.

        The course goes round the lags as it is, so once the gap is closed the point is on it.
        """
        limits, to_body, now = self.limits, attitude.inverse(), course.now
        if not (self._course and self._course.curve is course.curve):
            self._hand_over(course)
        self._course, before = course, now.velocity - now.acceleration * dt
        self._raw += (now.acceleration - self._goal_acceleration) * (-dt / 2)
        self._goal_acceleration, self._goal_jerk = now.acceleration, now.jerk
        reach, gain = (
            limits.undisturbed or limits.reach,
            4 * limits.tail / (1 + 4 * limits.tail * dt),
        )
        _, taken = reach.saturate(to_body @ now.acceleration, to_body @ now.velocity, 1.0)
        offset = offset - self.lead + before.times(limits.delays)
        closing, slope = self._closing(dt, to_body, offset, max(share - taken, _LEAST_SPARE), False)
        velocity = before + offset * closing
        if speed := velocity.norm():
            top = limits.top_speed(velocity / speed, to_body @ velocity / speed, 1.0)
            velocity, slope = velocity.limited(top), slope * (speed < top)
        wanted = now.acceleration + (velocity - self._raw) * gain + (before - self._raw) * slope
        self._smooth(dt, self._saturated(dt, attitude, reach, wanted, share))
        self.planned += course.ahead.velocity - now.velocity
        self.acceleration += course.ahead.acceleration - now.acceleration

    def shown(self) -> tuple[Vector, Vector]:
        """The acceleration and the jerk that the estimate should show."""
        jerk = (self._lags[2] - self._delayed).over(self.limits.latency)
        return self._goal_acceleration + self._delayed, self._goal_jerk + jerk

    def asked(self) -> tuple[Vector, Vector, Vector]:
        """The acceleration, the jerk and the snap to ask the thrusters for."""
        (first, second, third), smoothing = self._lags, self.limits.smoothing
        jerk, snap = (second - third) / smoothing, (first - second * 2 + third) / smoothing**2
        if self._course:
            jerk, snap = jerk + self._course.ahead.jerk, snap + self._course.ahead.snap
        return self.acceleration, jerk, snap

    def _hand_over(self, course: Course | None) -> None:
        """The lags take up the step in the goal's acceleration, so that the reference has none."""
        new = course.now.acceleration if course else ZERO
        step, (first, second, third) = self._goal_acceleration - new, self._lags
        self._lags, self._delayed = (
            (first + step, second + step, third + step),
            self._delayed + step,
        )
        self._raw += step.times(self.limits.delays)
        self._course, self._goal_acceleration, self._goal_jerk = course, new, ZERO
        self._smooth(0.0, new)

    def _saturated(
        self, dt: float, attitude: Rotation, reach: Reach, wanted: Vector, effort: float
    ) -> Vector:
        to_body = attitude.inverse()
        allowed, self.load = reach.saturate(to_body @ wanted, to_body @ self._raw, effort)
        if self.load < effort:
            return wanted
        # With too light a body or too long a step, drag would overshoot zero speed.
        return (attitude @ allowed).limited(self._raw.norm() / (dt or 1e-9) + wanted.norm())

    def _smooth(self, dt: float, wanted: Vector) -> None:
        """The goal's own acceleration goes round the lags."""
        smoothing, latency = self.limits.smoothing, self.limits.latency
        (first, second, third), share = self._lags, dt / (smoothing + dt)
        first = first.toward(wanted - self._goal_acceleration, share)
        second = second.toward(first, share)
        third = third.toward(second, share)
        self._lags, self.acceleration = (first, second, third), self._goal_acceleration + third
        self._delayed += (third - self._delayed).over(latency + Vector(dt, dt, dt)) * dt
        self._raw += wanted * dt
        # A lag holds back its time constant times its output.
        self.planned = self._raw - (first + second + third) * smoothing
        self.velocity = self.planned - self._delayed.times(latency)
        held_back = self.planned * 3 + (second + third * 2) * smoothing
        self.lead = held_back * smoothing + self.velocity.times(latency)

    def _closing(
        self, dt: float, to_body: Rotation, offset: Vector, effort: float, turning: bool
    ) -> tuple[float, float]:
        """The speed to have per unit of distance, and how that speed falls with the distance.

        Far off, it is the speed that can still be stopped, v² = 2 a d. Near, it is tail * d.
        """
        limits, distance, tail = self.limits, offset.norm(), self.limits.tail
        if distance < 1e-6:
            return tail, tail
        self._looked += dt
        if self._looked >= _LOOK_EVERY or self._way.dot(offset) < _SAME_WAY * distance:
            self._looked, self._way = 0.0, offset / distance
            body, reach = to_body @ self._way, limits.reach
            brake = reach.least if turning else reach.acceleration(-body)
            top = limits.top_speed(self._way, body, effort, distance)
            self._ahead = (_BRAKE * effort * brake, top, reach.drag_rate(body, top))
        brake, top, drag_rate = self._ahead
        speed, slope = tail * distance, tail
        if speed > (knee := brake / tail):
            root = sqrt(2 * brake * distance - knee * knee)
            with_drag = root + drag_rate * (distance - knee / tail)
            if with_drag < speed:
                speed, slope = with_drag, min(brake / root + drag_rate, tail)
        return (speed / distance, slope) if speed < top else (top / distance, 0.0)
