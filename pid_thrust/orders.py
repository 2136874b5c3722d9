"""What an autopilot can be told to do.

A bad value raises ValueError. An order that is sound, but that the mode or a higher source rules
out, returns a refusal. Either way the old goal stands.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from math import inf
from typing import Literal

import numpy as np

from pid_thrust.builder import ModelBuilder
from pid_thrust.commander.commander import Commander
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import ZERO, Triple, clamp
from pid_thrust.goals import (
    GOAL,
    LAND,
    STICKS,
    TWIST,
    WRENCH,
    Attitude,
    GoTo,
    Hold,
    Order,
    Subject,
    Twist,
)
from pid_thrust.guidance.behaviours import Circle, Face, FaceAhead, Follow
from pid_thrust.guidance.curves import as_orientations, as_points
from pid_thrust.guidance.guidance import Guidance
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.trajectory import Trajectory
from pid_thrust.monitors.subject import SubjectTracker
from pid_thrust.signals import (
    Answer,
    Array,
    Numbers,
    Progress,
    as_number,
    as_quaternion,
    as_vector,
)
from pid_thrust.wrenches import Frame, Goal, as_frame

Rows = Sequence[Numbers] | Array
NO_SUBJECT = "no subject has been reported; say where it is first"


class Orders:
    """Checks the orders of one source, and hands them to the commander.

    One order says where to be and one which way to look; each stands until it is replaced.
    """

    def __init__(
        self,
        source: str,
        commanding: Callable[[], AbstractContextManager[Commander]],
        builder: ModelBuilder,
        tracker: SubjectTracker,
        guidance: Guidance,
    ) -> None:
        self._source, self._commanding = source, commanding
        self._builder, self._tracker, self._guidance = builder, tracker, guidance

    @property
    def vehicle(self) -> Vehicle:
        return self._builder.model.vehicle

    def give(self, order: Order) -> Answer:
        with self._commanding() as commander:
            return commander.give(self._source, order)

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
        if yaw is not None:
            attitude = self._builder.model.level_at(as_number("yaw", yaw))
        point = None if position is None else as_vector("position", position)
        moving = None if velocity is None else as_vector("velocity", velocity)
        self._require_inside("position", [point] if point else [])
        place = GoTo(point, moving or ZERO) if point or moving else None
        return self.give(Order(GOAL, place, attitude and Attitude(attitude)))

    def set_twist(self, linear: Numbers, angular: Numbers, frame: Frame = "body") -> Answer:
        """Move at this velocity and rate for `commands.timeout` seconds, then stop and hold."""
        twist = as_vector("linear", linear), as_vector("angular", angular)
        return self.give(Order(TWIST, Twist(*twist, as_frame(frame) == "body"), Hold()))

    def set_wrench(
        self, force: Numbers, torque: Numbers, frame: Frame = "body", name: str = ""
    ) -> Answer:
        """Give this wrench, about the centre of mass and with no feedback. It expires likewise.

        Wrenches with different names are summed.
        """
        return self.give(Order(WRENCH, Hold(), Hold(), wrench=(name, Goal(force, torque, frame))))

    def set_sticks(self, sticks: Numbers) -> Answer:
        """Take over by hand: forward, left, up, roll, pitch and yaw, each from -1 to 1.

        Keep sending them, and end with `release`, or it counts as a lost source.
        """
        try:
            values = tuple(clamp(as_number("", stick), -1.0, 1.0) for stick in sticks)
        except (TypeError, ValueError):
            values = ()
        if len(values) != 6:
            raise ValueError(f"sticks is {sticks}; give six numbers from -1 to 1")
        return self.give(Order(STICKS, sticks=values))

    def release(self) -> None:
        """Stop sending sticks, twists or wrenches on purpose, and leave command to any source."""
        with self._commanding() as commander:
            commander.release(self._source)

    def set_mode(self, name: str) -> Answer:
        """Choose the mode to be under way in. It also overrules a battery or fence failsafe."""
        with self._commanding() as commander:
            return commander.choose(self._source, name)

    def land(self) -> Answer:
        """Stop, go straight down, and idle on the ground."""
        if not self._builder.model.dynamics.flies:
            return Answer(False, "it is not thrust that holds it up, so it cannot land")
        return self.give(Order(LAND, Hold(), Hold()))

    def hold(self) -> Answer:
        """Brake, and stay where that ends."""
        return self.give(Order(GOAL, Hold(), Hold()))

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
        self._tracker.report(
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
        self._require_subject()
        return self.give(Order(GOAL, Follow(as_vector("offset", offset), frame == "subject")))

    def circle(
        self, radius: float, speed: float, height: float = 0.0, center: Numbers | None = None
    ) -> Answer:
        """Go round `center`, or else the subject, `height` above it and facing it.

        A positive speed is anticlockwise. It is cut to what the vehicle can do.
        """
        if as_number("radius", radius) < 1e-3:
            raise ValueError(f"radius is {radius}; give a length above 0")
        fixed = None if center is None else Subject(as_vector("center", center))
        place = Circle(fixed, float(radius), as_number("speed", speed), as_number("height", height))
        if fixed is None:
            self._require_subject()
        else:
            around = np.linspace(0.0, 2 * np.pi, 72)
            rim = [(radius * np.cos(angle), radius * np.sin(angle), height) for angle in around]
            self._require_inside("the circle", np.add(rim, fixed.position))
        return self.give(Order(GOAL, place, Face(fixed)))

    def face(self, point: Numbers | Literal["subject", "ahead"] = "subject") -> Answer:
        """Keep looking at a point, at the subject, or the way that the vehicle travels."""
        if not isinstance(point, str):
            return self.give(Order(GOAL, facing=Face(Subject(as_vector("point", point)))))
        if point == "subject":
            self._require_subject()
        elif point != "ahead":
            raise ValueError(f"point is {point!r}; give x y z, 'subject' or 'ahead'")
        return self.give(Order(GOAL, facing=FaceAhead() if point == "ahead" else Face(None)))

    def follow_path(
        self, points: Rows, orientations: Rows | None = None, speed: float | None = None
    ) -> Answer:
        """Pass these points without stopping, at no more than `speed`, and stay at the last."""
        return self.give(self.path_order(points, orientations, speed))

    def track(
        self,
        times: Numbers,
        points: Rows,
        velocities: Rows | None = None,
        orientations: Rows | None = None,
    ) -> Answer:
        """Be at each point at its time, in seconds from now, and stay at the last."""
        return self.give(self.trajectory_order(times, points, velocities, orientations))

    def path_order(self, points: Rows, orientations: Rows | None, speed: float | None) -> Order:
        """The slow half of `follow_path`, which any thread may run. `give` is the other."""
        rows = as_points("points", points)
        attitudes = None if orientations is None else as_orientations(orientations, len(rows))
        if speed is not None and as_number("speed", speed) <= 0.0:
            raise ValueError(f"speed is {speed}; give a speed above 0")
        self._require_inside("the path", rows)
        path = Path(rows, attitudes, speed, self._builder.model)
        return Order(GOAL, path, None if attitudes is None else path)

    def trajectory_order(
        self, times: Numbers, points: Rows, velocities: Rows | None, orientations: Rows | None
    ) -> Order:
        """Likewise, of `track`."""
        rows = as_points("points", points)
        slopes = None if velocities is None else as_points("velocities", velocities, len(rows))
        attitudes = None if orientations is None else as_orientations(orientations, len(rows))
        self._require_inside("the trajectory", rows)
        trajectory = Trajectory(times, rows, slopes, attitudes)
        return Order(GOAL, trajectory, None if attitudes is None else trajectory)

    @property
    def progress(self) -> Progress:
        return self._guidance.progress

    @property
    def goal(self) -> tuple[Triple | None, Array | None]:
        """Where the vehicle should be now, and the points of any path or trajectory."""
        goal = self._guidance.goal
        return goal.position and goal.position[:], getattr(goal.place, "points", None)

    @property
    def has_subject(self) -> bool:
        return self._tracker.subject is not None

    def _require_subject(self) -> None:
        if not self.has_subject:
            raise ValueError(NO_SUBJECT)

    def _require_inside(self, name: str, points: Rows) -> None:
        fence, rows = self.vehicle.fence, np.array(points, float).reshape(-1, 3)
        if fence.stands:
            across = np.hypot(*(rows[:, :2] - fence.center).T) - (fence.radius or inf)
            low, high = (fence.nearest((0.0, 0.0, end))[2] for end in (-inf, inf))
            upward = (rows[:, 2] - rows[:, 2].clip(low, high)) * (not self.vehicle.body.planar)
            outside = np.hypot(across.clip(min=0.0), upward)
            if (wrong := np.flatnonzero(outside > 1e-9)).size:
                (x, y, z), out = rows[wrong[0]], outside[wrong[0]]
                place = f"({x:g}, {y:g}, {z:g}), {out:.3g} m outside the fence"
                raise ValueError(f"{name} reaches {place}; keep inside, or move the fence")
