"""A point that goes to a goal as fast as the envelope allows, and stops there.

It is a feedback law, so a new goal, a moving one, or too high a speed need no replanning. Ruckig
and its kind do not fit: their limits are fixed per axis, and ours vary with direction and speed.
"""

from math import hypot, sqrt

from pid_thrust.geometry import ZERO, Matrix, Vector, apply, apply_transposed, scale, unit
from pid_thrust.guidance.pace import Pace

_BRAKE = 0.97
"""Braking is planned on this share of the effort; the rest keeps the point on its curve."""
_LOOK_EVERY = 0.05
"""In s: how often the limits along the way to the goal are looked up again."""


class _Axis:
    """Smooths one axis of the point's acceleration by three filters, and delays it by a fourth.

    Each takes averages, so the result keeps within the envelope and overshoots no more.
    """

    __slots__ = (
        "acceleration",
        "arrived",
        "filtered",
        "goals",
        "goals_jerk",
        "lead",
        "planned",
        "raw",
        "velocity",
    )

    def __init__(self, velocity: float, delay: float) -> None:
        self.raw = self.planned = self.velocity = velocity
        self.lead = velocity * delay
        """How far the unsmoothed point is ahead."""
        self.filtered = (0.0, 0.0, 0.0)
        self.goals = self.goals_jerk = self.acceleration = self.arrived = 0.0

    def advance(self, dt: float, wanted: float, smoothing: float, latency: float) -> None:
        """`goals`, the goal's own acceleration, goes round the filters."""
        if not (wanted or self.raw or self.acceleration):
            return
        first, second, third = self.filtered
        share, goals = dt / (smoothing + dt), self.goals
        first += (wanted - goals - first) * share
        second += (first - second) * share
        third += (second - third) * share
        self.filtered, self.acceleration = (first, second, third), goals + third
        self.arrived = arrived = self.arrived + (third - self.arrived) * dt / (latency + dt)
        self.raw = raw = self.raw + wanted * dt
        self.planned = planned = raw - smoothing * (first + second + third)
        self.velocity = velocity = planned - latency * arrived
        self.lead = (
            smoothing * (3 * planned + smoothing * (second + 2 * third)) + latency * velocity
        )


class Shaper:
    """Chooses the velocities; its owner integrates `velocity` into a position or an attitude.

    `velocity` is `planned` as it will show in odometry, one latency later.
    """

    pace: Pace

    def restart(self, velocity: Vector) -> None:
        self.axes = [_Axis(v, delay) for v, delay in zip(velocity, self._delays(), strict=True)]
        self.planned = self.velocity = velocity
        self.acceleration, self.load = ZERO, 0.0
        self._looked, self._way = _LOOK_EVERY, ZERO
        self._limits = (1.0, 1.0, 0.0)

    @property
    def still(self) -> bool:
        return hypot(*self.velocity, *self.acceleration) < 1e-3

    def stopping_offset(self, rotation: Matrix) -> Vector:
        """How far on the point comes to rest if it starts to brake now."""
        x, y, z = self.axes
        raw, pace, seconds = (x.raw, y.raw, z.raw), self.pace, 0.0
        if speed := hypot(*raw):
            back = apply_transposed(rotation, scale(raw, -1 / speed))
            brake = _BRAKE * pace.effort * pace.reach.acceleration(back)
            seconds = speed / (2 * brake) + 1 / pace.tail
        return (x.lead + x.raw * seconds, y.lead + y.raw * seconds, z.lead + z.raw * seconds)

    def advance(
        self,
        dt: float,
        rotation: Matrix,
        offset: Vector | None,
        goal_velocity: Vector,
        goal_acceleration: Vector = ZERO,
        share: float = 1.0,
        turning: bool = False,
    ) -> None:
        """`offset` is the way to the goal; None follows `goal_velocity` alone.

        `share` of the effort may be used. While `turning`, it brakes as for its weakest direction.
        """
        pace, (x, y, z) = self.pace, self.axes
        level, vertical = pace.latencies
        smoothing, effort = pace.smoothing, pace.effort * share
        gx, gy, gz = goal_velocity
        gain = 4 * pace.tail / (1 + 4 * pace.tail * dt)
        ax, ay, az = gain * (gx - x.raw), gain * (gy - y.raw), gain * (gz - z.raw)
        if offset is not None:
            delay = 3 * smoothing + level
            ox, oy = offset[0] - x.lead + delay * gx, offset[1] - y.lead + delay * gy
            oz = offset[2] - z.lead + (3 * smoothing + vertical) * gz
            closing, slope = self._closing(dt, rotation, (ox, oy, oz), effort, turning)
            more, closing = 1 + slope / gain, gain * closing
            ax, ay, az = (
                more * ax + closing * ox,
                more * ay + closing * oy,
                more * az + closing * oz,
            )
        if goal_acceleration is not ZERO or x.goals or y.goals or z.goals:
            self._feed(dt, goal_acceleration, effort)
            ax, ay, az = ax + x.goals, ay + y.goals, az + z.goals
        wanted = apply_transposed(rotation, (ax, ay, az))
        flow = apply_transposed(rotation, (x.raw, y.raw, z.raw))
        allowed, self.load = pace.reach.within(wanted, flow, effort)
        if allowed is not wanted:
            # With too light a body or too long a step, drag would overshoot zero speed.
            ax, ay, az = apply(rotation, allowed)
            if (change := dt * hypot(ax, ay, az)) > (most := hypot(*flow) + dt * hypot(*wanted)):
                ax, ay, az = scale((ax, ay, az), most / change)
        x.advance(dt, ax, smoothing, level)
        y.advance(dt, ay, smoothing, level)
        z.advance(dt, az, smoothing, vertical)
        self.acceleration = (x.acceleration, y.acceleration, z.acceleration)
        self.planned = (x.planned, y.planned, z.planned)
        self.velocity = (x.velocity, y.velocity, z.velocity)

    def _closing(
        self, dt: float, rotation: Matrix, offset: Vector, effort: float, turning: bool
    ) -> tuple[float, float]:
        """The speed to have per unit of distance, and how it falls with the distance.

        Far off, that is the speed that can still be stopped, v² = 2 a d. Near, it is tail * d.
        """
        pace, distance = self.pace, hypot(*offset)
        tail = pace.tail
        if distance < 1e-6:
            return tail, tail
        x, y, z = self._way
        self._looked += dt
        if (
            self._looked >= _LOOK_EVERY
            or x * offset[0] + y * offset[1] + z * offset[2] < 0.99 * distance
        ):
            self._looked, self._way = 0.0, (way := unit(offset))
            body, reach = apply_transposed(rotation, way), pace.reach
            brake = reach.least if turning else reach.acceleration(scale(body, -1.0))
            top = pace.top_speed(way, body, effort, distance)
            self._limits = (_BRAKE * effort * brake, top, reach.slowing(body, top))
        brake, top, slowing = self._limits
        speed, slope = tail * distance, tail
        if speed > (knee := brake / tail):
            root = sqrt(2 * brake * distance - knee * knee)
            dragged = root + slowing * (distance - knee / tail)
            if dragged < speed:
                speed, slope = dragged, min(brake / root + slowing, tail)
        return (speed / distance, slope) if speed < top else (top / distance, 0.0)

    def _feed(self, dt: float, acceleration: Vector, effort: float) -> None:
        size, most = hypot(*acceleration), effort * self.pace.reach.least
        kept = most / max(size, most)
        for axis, part in zip(self.axes, acceleration, strict=True):
            axis.goals_jerk = (kept * part - axis.goals) / (self.pace.smoothing + dt)
            axis.goals += axis.goals_jerk * dt
            if abs(axis.goals) < 1e-12:
                axis.goals = 0.0

    def _delays(self) -> list[float]:
        level, vertical = self.pace.latencies
        return [3 * self.pace.smoothing + latency for latency in (level, level, vertical)]
