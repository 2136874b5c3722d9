"""Where a scenario's orders say that a vehicle should be, worked out apart from its guidance."""

from collections.abc import Callable
from math import atan2, nan

import numpy as np

from pid_thrust.geometry import FORWARD, UP, ZERO, Triple, Vector, about, yaw_of
from pid_thrust.signals import Motion, State
from pid_thrust.written import CircleOrder, FollowOrder, Order

_ANYWHERE = (nan, nan, nan)


class Aims:
    """After `hold` or a bare velocity, or while it faces ahead, there is no telling: NaN."""

    def __init__(self, start: Vector) -> None:
        self.subject = Motion.of(State())
        self._place: Callable[[float, Vector], Triple] = lambda t, here: start
        self._heading: Callable[[Vector], float] = lambda here: nan

    def at(self, t: float, here: Vector) -> tuple[float, float, float, float]:
        return (*self._place(t, here), self._heading(here))

    def take(self, start: float, order: Order) -> None:
        target, path, follow, circle = order.target, order.path, order.follow, order.circle
        if order.places:
            self._place = lambda t, here: _ANYWHERE
        if target and (position := target.position):
            velocity = Vector(*(target.velocity or ZERO))
            self._place = lambda t, here: position + velocity * (t - start)
        elif path:
            points = np.array(path.points)
            self._place = lambda t, here: _nearest_on(points, here)
        elif follow:
            self._place = lambda t, here: self._beside(follow)
        elif circle:
            self._place = lambda t, here: self._around(circle, here)

        faced = order.face or (circle and (circle.center or "subject"))
        if target and (target.yaw is not None or target.orientation) and not order.face:
            yaw = yaw_of(target.orientation) if target.orientation else target.yaw or 0.0
            self._heading = lambda here: yaw
        elif faced == "ahead" or (order.hold and not faced):
            self._heading = lambda here: nan
        elif faced:
            self._heading = lambda here: self._bearing(faced, here)

    def _bearing(self, point: Triple | str, here: Vector) -> float:
        x, y, _ = (self.subject.position if isinstance(point, str) else point) - here
        return atan2(y, x)

    def _beside(self, follow: FollowOrder) -> Vector:
        turn = yaw_of(self.subject.orientation) if follow.frame == "subject" else 0.0
        return self.subject.position + about(UP, turn) @ follow.offset

    def _around(self, circle: CircleOrder, here: Vector) -> Vector:
        center = circle.center or self.subject.position
        outward = (here - center).horizontal()
        way = outward.unit() if outward.norm() else FORWARD
        return center + way * circle.radius + UP * circle.height


def _nearest_on(points: np.ndarray, here: Vector) -> Vector:
    steps = np.diff(points, axis=0, append=points[-1:])
    shares = (np.subtract(here, points) * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-30)
    feet = points + shares.clip(0.0, 1.0)[:, None] * steps
    return Vector(*feet[np.linalg.norm(feet - here, axis=1).argmin()].tolist())
