"""Tracks the thing that is followed, circled or faced."""

from math import inf

from pid_thrust.geometry import UP, ZERO, Rotation, Vector, about
from pid_thrust.goals import Subject

_VELOCITY_SMOOTHING = 0.3
"""In s: the time constant on a velocity that is differenced from reported positions."""


class SubjectTracker:
    """Dead-reckons between reports. After `timeout` the subject is taken to stand still."""

    def __init__(self) -> None:
        self.subject: Subject | None = None
        self._reported, self._age = ZERO, inf

    def report(
        self,
        position: Vector,
        velocity: Vector | None,
        orientation: Rotation | None,
        yaw_rate: float,
        timeout: float,
    ) -> None:
        last, age = self.subject or Subject(), self._age
        if velocity is None:
            velocity = last.velocity
            if 0.0 < age <= timeout:
                slope = (position - self._reported) / age
                velocity += (slope - velocity) * (age / (_VELOCITY_SMOOTHING + age))
        self.subject = Subject(position, velocity, orientation or last.orientation, yaw_rate)
        self._reported, self._age = position, 0.0

    def predict(self, dt: float, timeout: float) -> Subject:
        position, velocity, orientation, yaw_rate = self.subject or Subject()
        self._age += dt
        if self._age > timeout:
            velocity, yaw_rate = ZERO, 0.0
        orientation = about(UP, yaw_rate * dt) * orientation
        self.subject = Subject(position + velocity * dt, velocity, orientation, yaw_rate)
        return self.subject
