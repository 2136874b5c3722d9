"""A point that goes to a goal within limits of speed and acceleration."""

from math import hypot, sqrt

from pid_thrust.geometry import ZERO, Vector, scale
from pid_thrust.guidance.pace import Pace

_BRAKE = 0.85
"""Braking is planned on this share of the acceleration; the rest keeps the point on its curve."""


class Shaper:
    """Chooses the velocities; its owner integrates them into a position or an attitude.

    Far from the goal it follows the speed from which it can still stop, v² = 2 a d, and near it
    v = tail * d. `velocity` is `planned` as it will show in odometry, one latency later.
    """

    pace: Pace

    def __init__(self) -> None:
        self.restart(ZERO)

    def restart(self, velocity: Vector) -> None:
        self.planned = self.velocity = velocity
        self.acceleration = self._arrived = ZERO

    def stopping_offset(self) -> Vector:
        """How far on the point comes to rest if it starts to brake now."""
        x, y, z = self.planned
        speed, pace = hypot(x, y, z), self.pace
        if not speed:
            return ZERO
        load = hypot(x, y) / pace.level.acceleration + abs(z) / pace.vertical.acceleration
        return scale(self.planned, load / (2 * _BRAKE) + 1 / pace.tail + pace.level.latency)

    def advance(self, dt: float, offset: Vector | None, goal_velocity: Vector) -> None:
        """`offset` is the way to the goal; None follows `goal_velocity` alone."""
        pace = self.pace
        level, vertical, tail = pace.level, pace.vertical, pace.tail
        vx, vy, vz = self.planned
        gx, gy, gz = goal_velocity
        gain = 3 * tail / (1 + 3 * tail * dt)
        ax = ay = az = slope = 0.0
        if offset is not None:
            sx, sy, sz = self.velocity
            x = offset[0] - level.latency * (sx - gx)
            y = offset[1] - level.latency * (sy - gy)
            z = offset[2] - vertical.latency * (sz - gz)
            across, up = hypot(x, y), abs(z)
            if (distance := hypot(across, up)) > 1e-12:
                brake = (
                    _BRAKE * distance / (across / level.acceleration + up / vertical.acceleration)
                )
                knee = brake / tail
                root = sqrt(2 * brake * distance + knee * knee)
                closing = 2 * brake / (root + knee)  # The speed to have, per unit of distance.
                cruising = 1 / hypot(across / level.speed, up / vertical.speed)
                if closing < cruising:
                    slope = brake / root
                else:
                    closing = cruising
                ax, ay, az = gain * closing * x, gain * closing * y, gain * closing * z
        gain += slope
        ax, ay, az = ax + gain * (gx - vx), ay + gain * (gy - vy), az + gain * (gz - vz)
        load = hypot(ax, ay) / level.acceleration + abs(az) / vertical.acceleration
        if load > 1.0:
            ax, ay, az = ax / load, ay / load, az / load
        self.acceleration = (ax, ay, az)
        self.planned = vx, vy, vz = (vx + ax * dt, vy + ay * dt, vz + az * dt)

        bx, by, bz = self._arrived
        share = dt / (level.latency + dt)
        bx, by = bx + (ax - bx) * share, by + (ay - by) * share
        bz += (az - bz) * dt / (vertical.latency + dt)
        self._arrived = (bx, by, bz)
        self.velocity = (
            vx - level.latency * bx,
            vy - level.latency * by,
            vz - vertical.latency * bz,
        )
