"""What an autopilot can be told to do.

A bad value raises ValueError. An order that is sound, but that the mode or a higher source rules
out, returns a refusal. Either way the old goal stands.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import dist
from typing import Literal, cast

import numpy as np

from pid_thrust.allocation.goals import Frame, Goal, as_frame
from pid_thrust.geometry import Vector, clamp
from pid_thrust.guidance.behaviours import Circle, Face, FaceAhead, Facing, Follow, Place, Subject
from pid_thrust.guidance.curves import as_orientations, as_points
from pid_thrust.guidance.guide import Progress
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.trajectory import Trajectory
from pid_thrust.modes.helm import FAILSAFE, GOAL, LAND, LANDING, STICKS, TWIST, WRENCH, Helm
from pid_thrust.modes.supervisor import Supervisor
from pid_thrust.signals import Answer, Array, Numbers, Wrench, as_number, as_quaternion, as_vector
from pid_thrust.vehicle.vehicle import Vehicle

Rows = Sequence[Numbers] | Array
NO_SUBJECT = "no subject has been reported; say where it is first"


class Orders:
    """One order says where to be and one which way to look; each stands until it is replaced."""

    def __init__(self, helm: Helm, supervisor: Supervisor, source: str) -> None:
        self._helm, self._supervisor, self._source = helm, supervisor, source
        self._guide = helm.guide

    @property
    def vehicle(self) -> Vehicle:
        return self._helm.vehicle

    def set_target(
        self,
        *,
        position: Numbers | None = None,
        yaw: float | None = None,
        orientation: Numbers | None = None,
        velocity: Numbers | None = None,
    ) -> Answer:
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
        self._require_inside("position", [target[0]] if target[0] else [])
        return self._give(GOAL, partial(self._guide.aim, *target))

    def set_twist(self, linear: Numbers, angular: Numbers, frame: Frame = "body") -> Answer:
        """Move at this velocity and rate for `commands.timeout` seconds, then stop and hold."""
        twist = (
            as_vector("linear", linear),
            as_vector("angular", angular),
            as_frame(frame) == "body",
        )
        return self._give(TWIST, partial(self._guide.drive, *twist))

    def set_wrench(
        self, force: Numbers, torque: Numbers, frame: Frame = "body", name: str = ""
    ) -> Answer:
        """Give this wrench, about the centre of mass and with no feedback. It expires likewise.

        Wrenches with different names are summed.
        """
        goal = Goal(force, torque, frame)

        def push() -> None:
            self._helm.wrenches.put(name, goal, self._helm.expiry)
            self._guide.forget()
            self._guide.pause(braking=True)

        return self._give(WRENCH, push)

    def set_sticks(self, sticks: Numbers) -> Answer:
        """Take over by hand: forward, left, up, roll, pitch and yaw, each from -1 to 1.

        Keep sending them, and end with `release`, or it counts as a lost source.
        """
        try:
            values = [clamp(as_number("", stick), -1.0, 1.0) for stick in sticks]
        except (TypeError, ValueError):
            values = []
        if len(values) != 6:
            raise ValueError(f"sticks is {sticks}; give six numbers from -1 to 1")

        def hold_them() -> None:
            self._helm.sticks = cast(Wrench, tuple(values))

        return self._supervisor.give(self._source, STICKS, hold_them, firm=any(values))

    def release(self) -> None:
        """Stop sending sticks, twists or wrenches on purpose, and leave command to any source."""
        if self._helm.sources.last == self._source:
            self._helm.end_stream()
            self._helm.sources.step_down()
            self._supervisor.settle()

    def set_mode(self, name: str) -> Answer:
        """Choose the mode to be under way in. It also overrules a battery or fence failsafe."""
        return self._supervisor.choose(self._source, name)

    def land(self) -> Answer:
        """Stop, go straight down, and idle on the ground."""
        helm = self._helm
        if not helm.dynamics.flies:
            return Answer(False, "it is not thrust that holds it up, so it cannot land")

        def go_down() -> None:
            helm.guide.forget()
            if not helm.grounded and helm.mode.name != FAILSAFE:
                helm.switch(LANDING)

        return self._give(LAND, go_down)

    def hold(self) -> Answer:
        """Brake, and stay where that ends."""
        return self._give(GOAL, self._guide.hold)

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

    def follow(self, offset: Numbers, frame: Literal["world", "subject"] = "world") -> Answer:
        """Keep at this offset from the subject. In its frame, the offset turns with its heading."""
        if frame not in ("world", "subject"):
            raise ValueError(f"frame is {frame!r}; give 'world' or 'subject'")
        return self._behave(
            Follow(self._subject(), as_vector("offset", offset), frame == "subject"), None
        )

    def circle(
        self, radius: float, speed: float, height: float = 0.0, center: Numbers | None = None
    ) -> Answer:
        """Go round `center`, or else the subject, `height` above it and facing it.

        A positive speed is anticlockwise. It is cut to what the vehicle can do.
        """
        if as_number("radius", radius) < 1e-3:
            raise ValueError(f"radius is {radius}; give a length above 0")
        subject = self._subject() if center is None else Subject(as_vector("center", center))
        place = Circle(
            subject, float(radius), as_number("speed", speed), as_number("height", height)
        )
        if center is not None:
            x, y, z = as_vector("center", center)
            around = np.linspace(0.0, 2 * np.pi, 72)
            rim = [(x + radius * np.cos(a), y + radius * np.sin(a), z + height) for a in around]
            self._require_inside("the circle", rim)
        return self._behave(place, self._looking_at(subject))

    def face(self, point: Numbers | Literal["subject", "ahead"] = "subject") -> Answer:
        """Keep looking at a point, at the subject, or the way that it travels."""
        if not isinstance(point, str):
            return self._behave(None, self._looking_at(Subject(as_vector("point", point))))
        elif point == "subject":
            return self._behave(None, self._looking_at(self._subject()))
        elif point == "ahead":
            return self._behave(None, FaceAhead(self._guide.upright))
        else:
            raise ValueError(f"point is {point!r}; give x y z, 'subject' or 'ahead'")

    def follow_path(
        self, points: Rows, orientations: Rows | None = None, speed: float | None = None
    ) -> Answer:
        """Pass these points without stopping, at no more than `speed`, and stay at the last."""
        rows = as_points("points", points)
        attitudes = None if orientations is None else as_orientations(list(orientations), len(rows))
        if speed is not None and as_number("speed", speed) <= 0.0:
            raise ValueError(f"speed is {speed}; give a speed above 0")
        self._require_inside("the path", rows)
        path = Path(rows, attitudes, speed, self.vehicle.guidance.corner_cut)
        return self._behave(path, path if attitudes else None)

    def track(
        self,
        times: Numbers,
        points: Rows,
        velocities: Rows | None = None,
        orientations: Rows | None = None,
    ) -> Answer:
        """Be at each point at its time, in seconds from now, and stay at the last."""
        rows = as_points("points", points)
        slopes = None if velocities is None else as_points("velocities", velocities, len(rows))
        attitudes = None if orientations is None else as_orientations(list(orientations), len(rows))
        self._require_inside("the trajectory", rows)
        trajectory = Trajectory(times, rows, slopes, attitudes)
        return self._behave(trajectory, trajectory if attitudes else None)

    @property
    def progress(self) -> Progress:
        return self._guide.progress()

    @property
    def goal(self) -> tuple[Vector | None, Array | None]:
        """Where it should be now, and the points of any path or trajectory."""
        return self._guide.goal, self._guide.route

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

    def _behave(self, place: Place | None, facing: Facing | None) -> Answer:
        return self._give(GOAL, partial(self._guide.behave, place, facing))

    def _give(self, kind: str, act: Callable[[], None]) -> Answer:
        return self._supervisor.give(self._source, kind, act)

    def _require_inside(self, name: str, points: Iterable[Numbers]) -> None:
        fence, axes = self.vehicle.fence, 2 if self.vehicle.body.planar else 3
        for x, y, z in points if fence.stands else ():
            if (out := dist(fence.nearest((x, y, z))[:axes], (x, y, z)[:axes])) > 1e-9:
                place = f"({x:g}, {y:g}, {z:g}), {out:.3g} m outside the fence"
                raise ValueError(f"{name} reaches {place}; keep inside, or move the fence")
