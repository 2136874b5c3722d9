"""What an autopilot can be told to do. A bad value raises ValueError, and the old goal stands."""

from collections.abc import Sequence
from math import inf
from typing import Literal

from pid_thrust.allocation.goals import Frame, Goal, Goals, as_frame
from pid_thrust.guidance.behaviours import Circle, Face, FaceAhead, Facing, Follow, Place, Subject
from pid_thrust.guidance.curves import as_orientations, as_points
from pid_thrust.guidance.guide import Guide, Progress
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.trajectory import Trajectory
from pid_thrust.modes.watch import Watch
from pid_thrust.signals import Array, Numbers, as_number, as_quaternion, as_vector
from pid_thrust.vehicle.vehicle import Vehicle

Rows = Sequence[Numbers] | Array
NO_SUBJECT = "no subject has been reported; say where it is first"


class Orders:
    """One order says where to be and one which way to look; each stands until it is replaced."""

    vehicle: Vehicle

    def __init__(self, guide: Guide, watch: Watch) -> None:
        self._guide, self._watch = guide, watch
        self._goals, self._pushing, self._expiry = Goals(), False, inf

    def set_target(
        self,
        *,
        position: Numbers | None = None,
        yaw: float | None = None,
        orientation: Numbers | None = None,
        velocity: Numbers | None = None,
    ) -> None:
        """Go there, in the world frame, and stay. What is left out keeps its last target.

        `yaw` means level at that heading. `velocity` alone replaces the position target; with
        `position`, it is the speed at which that target moves.
        """
        if yaw is not None and orientation is not None:
            raise ValueError("both yaw and orientation were given; give one of the two")
        attitude = None if orientation is None else as_quaternion("orientation", orientation)
        target = (
            None if position is None else as_vector("position", position),
            attitude if yaw is None else self._guide.facing(as_number("yaw", yaw)),
            None if velocity is None else as_vector("velocity", velocity),
        )
        self._release()
        self._guide.aim(*target)

    def set_twist(self, linear: Numbers, angular: Numbers, frame: Frame = "body") -> None:
        """Move at this velocity and rate for `commands.timeout` seconds, then stop and hold."""
        twist = (
            as_vector("linear", linear),
            as_vector("angular", angular),
            as_frame(frame) == "body",
        )
        self._release()
        self._guide.drive(*twist)
        self._expiry = self._watch.now + self.vehicle.commands.timeout

    def set_wrench(
        self, force: Numbers, torque: Numbers, frame: Frame = "body", name: str = ""
    ) -> None:
        """Give this wrench, about the centre of mass and with no feedback. It expires likewise.

        Wrenches with different names are summed.
        """
        goal = Goal(force, torque, frame)
        self._expiry = self._watch.now + self.vehicle.commands.timeout
        self._goals.put(name, goal, self._expiry)
        self._pushing = True
        self._guide.forget()
        self._guide.pause(braking=True)

    def hold(self) -> None:
        """Brake, and stay where that ends."""
        self._release()
        self._guide.hold()

    def set_subject(
        self,
        position: Numbers,
        velocity: Numbers | None = None,
        orientation: Numbers | None = None,
        yaw_rate: float = 0.0,
    ) -> None:
        """Report the thing that is followed, circled or faced, in the world frame.

        Without a velocity, one is worked out from the reports.
        """
        self._guide.subject.report(
            as_vector("position", position),
            None if velocity is None else as_vector("velocity", velocity),
            None if orientation is None else as_quaternion("orientation", orientation),
            as_number("yaw_rate", yaw_rate),
            self.vehicle.guidance.subject_timeout,
        )

    def follow(self, offset: Numbers, frame: Literal["world", "subject"] = "world") -> None:
        """Keep at this offset from the subject. In its frame, the offset turns with its heading."""
        if frame not in ("world", "subject"):
            raise ValueError(f"frame is {frame!r}; give 'world' or 'subject'")
        self._behave(Follow(self._subject(), as_vector("offset", offset), frame == "subject"), None)

    def circle(
        self, radius: float, speed: float, height: float = 0.0, center: Numbers | None = None
    ) -> None:
        """Go round `center`, or else the subject, `height` above it and facing it.

        A positive speed is anticlockwise. It is cut to what the vehicle can do.
        """
        if as_number("radius", radius) < 1e-3:
            raise ValueError(f"radius is {radius}; give a length above 0")
        subject = self._subject() if center is None else Subject(as_vector("center", center))
        place = Circle(
            subject, float(radius), as_number("speed", speed), as_number("height", height)
        )
        self._behave(place, self._looking_at(subject))

    def face(self, point: Numbers | Literal["subject", "ahead"] = "subject") -> None:
        """Keep looking at a point, at the subject, or the way that it travels."""
        if not isinstance(point, str):
            self._behave(None, self._looking_at(Subject(as_vector("point", point))))
        elif point == "subject":
            self._behave(None, self._looking_at(self._subject()))
        elif point == "ahead":
            self._behave(None, FaceAhead(self._guide.upright))
        else:
            raise ValueError(f"point is {point!r}; give x y z, 'subject' or 'ahead'")

    def follow_path(
        self, points: Rows, orientations: Rows | None = None, speed: float | None = None
    ) -> None:
        """Pass these points without stopping, at no more than `speed`, and stay at the last."""
        rows = as_points("points", points)
        attitudes = None if orientations is None else as_orientations(list(orientations), len(rows))
        if speed is not None and as_number("speed", speed) <= 0.0:
            raise ValueError(f"speed is {speed}; give a speed above 0")
        path = Path(rows, attitudes, speed, self.vehicle.guidance.corner_cut)
        self._behave(path, path if attitudes else None)

    def track(
        self,
        times: Numbers,
        points: Rows,
        velocities: Rows | None = None,
        orientations: Rows | None = None,
    ) -> None:
        """Be at each point at its time, in seconds from now, and stay at the last."""
        rows = as_points("points", points)
        slopes = None if velocities is None else as_points("velocities", velocities, len(rows))
        attitudes = None if orientations is None else as_orientations(list(orientations), len(rows))
        trajectory = Trajectory(times, rows, slopes, attitudes)
        self._behave(trajectory, trajectory if attitudes else None)

    @property
    def progress(self) -> Progress:
        return self._guide.progress()

    @property
    def has_subject(self) -> bool:
        return self._guide.subject.position is not None

    def _subject(self) -> Subject:
        if not self.has_subject:
            raise ValueError(NO_SUBJECT)
        return self._guide.subject

    def _looking_at(self, subject: Subject) -> Face:
        level = not self._guide.weightless or self.vehicle.body.planar
        return Face(subject, level, self._guide.upright)

    def _behave(self, place: Place | None, facing: Facing | None) -> None:
        self._release()
        self._guide.behave(place, facing)

    def _release(self) -> None:
        self._goals.clear()
        self._pushing, self._expiry = False, inf
        self._guide.release()
