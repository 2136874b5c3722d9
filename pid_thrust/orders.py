"""What an autopilot can be told to do. A bad value raises ValueError."""

from collections.abc import Sequence
from math import inf
from typing import Generic, Literal, TypeVar

import numpy as np

from pid_thrust.builder import ModelBuilder
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import ZERO, clamp
from pid_thrust.goals import (
    GOAL,
    LAND,
    STICKS,
    TWIST,
    WRENCH,
    Attitude,
    GoTo,
    Hold,
    Land,
    Order,
    Subject,
    Surface,
    Twist,
)
from pid_thrust.guidance.behaviours import Circle, Face, FaceAhead, Follow
from pid_thrust.guidance.curves import as_orientations, as_points
from pid_thrust.guidance.feasibility import Outset
from pid_thrust.guidance.guidance import Guidance
from pid_thrust.guidance.path import Path
from pid_thrust.guidance.spline import Timing
from pid_thrust.guidance.timing import SHARE, fastest
from pid_thrust.guidance.trajectory import Trajectory
from pid_thrust.monitors.subject import SubjectTracker
from pid_thrust.signals import (
    Array,
    Numbers,
    as_number,
    as_quaternion,
    as_vector,
)
from pid_thrust.wrenches import Frame, Goal, as_frame

Result = TypeVar("Result")
Rows = Sequence[Numbers] | Array


class Orders(Generic[Result]):
    """Checks the arguments of each order, and passes the order to `give`.

    One order says where to be and one which way to look; each stands until it is replaced.
    """

    def __init__(self, builder: ModelBuilder, tracker: SubjectTracker, guidance: Guidance) -> None:
        self._builder, self._tracker, self._guidance = builder, tracker, guidance

    @property
    def vehicle(self) -> Vehicle:
        return self._builder.model.vehicle

    def give(self, order: Order) -> Result:
        raise NotImplementedError

    def set_target(
        self,
        *,
        position: Numbers | None = None,
        yaw: float | None = None,
        orientation: Numbers | None = None,
        velocity: Numbers | None = None,
        tolerance: float | None = None,
    ) -> Result:
        """Go there, in the world frame, and stay. What is left out keeps its last target.

        `yaw` means level at that heading. `velocity` alone replaces the position target; with
        `position`, it is the speed at which that target moves. `tolerance` is how near to
        `position`, in m, counts as arrived.
        """
        if yaw is not None and orientation is not None:
            raise ValueError("both yaw and orientation were given; give one of the two")
        attitude = None if orientation is None else as_quaternion("orientation", orientation)
        if yaw is not None:
            attitude = self._builder.model.level_at(as_number("yaw", yaw))
        point = None if position is None else as_vector("position", position)
        moving = None if velocity is None else as_vector("velocity", velocity)
        if tolerance is not None and as_number("tolerance", tolerance) <= 0.0:
            raise ValueError(f"tolerance is {tolerance}; give a length above 0")
        self._require_inside("position", [point] if point else [])
        place = GoTo(point, moving or ZERO, tolerance) if point or moving else None
        return self.give(Order(GOAL, place, attitude and Attitude(attitude)))

    def set_twist(self, linear: Numbers, angular: Numbers, frame: Frame = "body") -> Result:
        """Move at this velocity and rate for `commands.timeout` seconds, then stop and hold."""
        twist = as_vector("linear", linear), as_vector("angular", angular)
        return self.give(Order(TWIST, Twist(*twist, as_frame(frame) == "body"), Hold()))

    def set_wrench(
        self, force: Numbers, torque: Numbers, frame: Frame = "body", name: str = ""
    ) -> Result:
        """Give this wrench, about the centre of mass and with no feedback. It expires likewise.

        Wrenches with different names are summed.
        """
        return self.give(Order(WRENCH, Hold(), Hold(), wrench=(name, Goal(force, torque, frame))))

    def set_sticks(self, sticks: Numbers) -> Result:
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

    def set_mode(self, name: str) -> Result:
        """Choose the mode to be under way in. It also overrules a battery or fence failsafe."""
        return self.give(Order(GOAL, mode=str(name)))

    def land(self) -> Result:
        """Stop, go straight down, and idle on the ground."""
        return self.give(Order(LAND, Land(), Hold()))

    def surface(self) -> Result:
        """Stop, go straight up, and rest at the surface."""
        return self.give(Order(GOAL, Surface(), Hold()))

    def hold(self) -> Result:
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

    def follow(self, offset: Numbers, frame: Literal["world", "subject"] = "world") -> Result:
        """Keep at this offset from the subject. In its frame, the offset turns with its heading."""
        if frame not in ("world", "subject"):
            raise ValueError(f"frame is {frame!r}; give 'world' or 'subject'")
        self._require_subject()
        return self.give(Order(GOAL, Follow(as_vector("offset", offset), frame == "subject")))

    def circle(
        self, radius: float, speed: float, height: float = 0.0, center: Numbers | None = None
    ) -> Result:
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

    def face(self, point: Numbers | Literal["subject", "ahead"] = "subject") -> Result:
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
    ) -> Result:
        """Pass these points without stopping, at no more than `speed`, and stay at the last."""
        rows, attitudes = _as_path(points, orientations, speed)
        self._require_inside("the path", rows)
        path = Path(rows, attitudes, speed, self._builder.model)
        return self.give(Order(GOAL, path, None if attitudes is None else path))

    def fastest_timing(
        self,
        points: Rows,
        orientations: Rows | None = None,
        speed: float | None = None,
        effort: float = SHARE,
    ) -> Timing:
        """The quickest trajectory along `follow_path`'s curve, from rest to rest, on the share
        `effort` of the envelope. It orders nothing: fly it with `track(*timing)`."""
        rows, attitudes = _as_path(points, orientations, speed)
        if not 0.0 < as_number("effort", effort) <= 1.0:
            raise ValueError(f"effort is {effort}; give a share above 0 and at most 1")
        return fastest(rows, attitudes, speed, effort, self._outset)

    def track(
        self,
        times: Numbers,
        points: Rows,
        velocities: Rows | None = None,
        orientations: Rows | None = None,
    ) -> Result:
        """Be at each point at its time, in seconds from now, and stay at the last.

        It may take the whole envelope. One that needs more is slowed down, and the answer says so.
        """
        rows = as_points("points", points)
        slopes = None if velocities is None else as_points("velocities", velocities, len(rows))
        attitudes = None if orientations is None else as_orientations(orientations, len(rows))
        self._require_inside("the trajectory", rows)
        trajectory = Trajectory(times, rows, slopes, attitudes, self._outset)
        return self.give(Order(GOAL, trajectory, None if attitudes is None else trajectory))

    @property
    def has_subject(self) -> bool:
        return self._tracker.subject is not None

    @property
    def _outset(self) -> Outset:
        return self._guidance.outset(self._builder.model, self._tracker.subject or Subject())

    def _require_subject(self) -> None:
        if not self.has_subject:
            raise ValueError("no subject has been reported; say where it is first")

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


def _as_path(
    points: Rows, orientations: Rows | None, speed: float | None
) -> tuple[Array, Array | None]:
    rows = as_points("points", points)
    attitudes = None if orientations is None else as_orientations(orientations, len(rows))
    if speed is not None and as_number("speed", speed) <= 0.0:
        raise ValueError(f"speed is {speed}; give a speed above 0")
    return rows, attitudes


class Drafts(Orders[Order]):
    """Returns each order instead of giving it. That changes nothing, so any thread may do it."""

    def give(self, order: Order) -> Order:
        return order
