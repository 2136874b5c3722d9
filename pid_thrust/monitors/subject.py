"""Tracks the thing that is followed, circled or faced."""

from math import inf

from pid_thrust.geometry import UP, ZERO, Rotation, Vector, about
from pid_thrust.goals import Subject
from pid_thrust.innovation_gate import InnovationGate, Verdict

_VELOCITY_SMOOTHING = 0.3
"""In s: the time constant on a velocity that is differenced from reported positions."""
_STREAM = 3
"""Reports in a row that make a stream. Fewer may be all that comes, and are believed."""
_GATES = (0.3, 3.0), (1.0, 10.0), (0.3, 1.5)
"""The narrowest and the widest, for position in m, velocity in m/s and attitude in rad."""
_DASH, _ACCELERATION, _SPIN = 3.0, 10.0, 3.0
"""In m/s, m/s² and rad/s: what a subject may do unforeseen between two reports."""


class SubjectTracker:
    """Dead-reckons between reports. After `timeout` the subject is taken to stand still."""

    def __init__(self) -> None:
        self.subject: Subject | None = None
        self._reported, self._age, self._silence, self._reports = ZERO, inf, inf, 0
        self._gates = [InnovationGate(*widths, catches_up=not i) for i, widths in enumerate(_GATES)]
        self.skipped = ""
        """Why a report was not used. The reader clears it."""

    def report(
        self,
        position: Vector,
        velocity: Vector | None,
        orientation: Rotation | None,
        yaw_rate: float,
        timeout: float,
    ) -> None:
        last, age, dt, self._silence = self.subject or Subject(), self._age, self._silence, 0.0
        self._reports = self._reports + 1 if max(dt, age) <= timeout else 1
        new = Subject(position, velocity or last.velocity, orientation or last.orientation)
        verdicts = self._judge(last, new, dt) if self._reports > _STREAM else [Verdict.BELIEVED] * 3
        skipped = [i for i, verdict in enumerate(verdicts) if verdict is Verdict.OUTLIER]
        if skipped:
            names = [Subject._fields[i] for i in skipped]
            self.skipped = f"the subject's {' and '.join(names)} leapt"
            new = new._replace(**{name: getattr(last, name) for name in names})
        if velocity is None and verdicts[0] is Verdict.BELIEVED and 0.0 < age <= timeout:
            slope = (position - self._reported) / age
            share = age / (_VELOCITY_SMOOTHING + age)
            new = new._replace(velocity=last.velocity.toward(slope, share))
        self.subject = new._replace(yaw_rate=yaw_rate)
        if 0 not in skipped:
            self._reported, self._age = position, 0.0

    def predict(self, dt: float, timeout: float) -> Subject:
        position, velocity, orientation, yaw_rate = self.subject or Subject()
        self._age, self._silence = self._age + dt, self._silence + dt
        if self._age > timeout:
            velocity, yaw_rate = ZERO, 0.0
        orientation = about(UP, yaw_rate * dt) * orientation
        self.subject = Subject(position + velocity * dt, velocity, orientation, yaw_rate)
        return self.subject

    def _judge(self, last: Subject, new: Subject, dt: float) -> list[Verdict]:
        turn = last.orientation.turn_to(new.orientation)
        innovations = new.position - last.position, new.velocity - last.velocity, turn
        rates = last.velocity.norm() + _DASH, _ACCELERATION, abs(last.yaw_rate) + _SPIN
        parts = zip(self._gates, innovations, rates, strict=True)
        return [gate.judge(innovation, rate * dt, dt) for gate, innovation, rate in parts]
