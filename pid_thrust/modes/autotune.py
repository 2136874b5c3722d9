"""Excite one axis at a time, and record what the vehicle does."""

from collections.abc import Mapping
from math import cos, dist, hypot, sin, tau
from typing import ClassVar, cast

from pid_thrust.geometry import ZERO, along, clamp, rotate, scale, turn_between, turned
from pid_thrust.geometry import add_scaled as moved
from pid_thrust.modes.helm import AUTONOMOUS, STICKS, Helm, Mode
from pid_thrust.signals import Reference, Wrench

_NAMES = ("x", "y", "z", "roll", "pitch", "yaw")
_CYCLES = (2, 5, 14)
"""Of each of three waves, in an axis's time: slow for drag, and quick for inertia and lag."""
_SWINGS = (0.3, 0.3, 0.8)
"""In rad."""
_ROOM = 0.6
"""The share of the distance, and of the thrust, that is planned on. The rest is for errors."""
_STRAINING = 1.0


class Autotune(Mode):
    """Whatever ends it, it then holds where it is. Only a run that was completed leaves a log."""

    name, obeys = "autotune", (STICKS,)
    leads_to: ClassVar[Mapping[str, str]] = {
        AUTONOMOUS: "done, a limit or a stick",
        **Mode.leads_to,
    }

    def enter(self, helm: Helm) -> None:
        able = helm.able
        self._start = helm.motion.position
        self._attitude = helm.guide.levelled(helm.motion.orientation)
        leans = [axis + 3 for axis in able.level_axes] if able.tilts else []
        self._axes = [
            a for a in range(6) if (a in able.driven or (able.tilts and a < 3)) and a not in leans
        ]
        self._time = self._strained = 0.0
        level = helm.design.travel[0]
        self._span = clamp(max(15 / level.bandwidth, 10 / level.acceleration**0.5), 10.0, 60.0)
        self._rows: list[list[float]] = []
        self._trim = helm.trim()
        helm.autotune_log = None

    def exit(self, helm: Helm) -> None:
        helm.chosen = AUTONOMOUS if helm.chosen == self.name else helm.chosen
        helm.guide.forget()
        helm.guide.pause(braking=True)

    def update(self, helm: Helm) -> Wrench | None:
        motion, self._time = helm.motion, self._time + helm.dt
        index, into = divmod(self._time, 1.15 * self._span)
        if self._rows:
            self._rows[-1] += [*helm.forces.tolist(), *helm.angles.tolist()]
        if index >= len(self._axes):
            helm.autotune_log = self._rows
            self._end(helm, "autotune is done")
            return None
        if reason := self._trouble(helm):
            self._end(helm, f"autotune was aborted: {reason}")
            return None
        axis = self._axes[int(index)]
        helm.reason = f"{int(index) + 1} of {len(self._axes)}: {_NAMES[axis]}"
        self._rows.append(
            [
                self._time,
                *motion.position,
                *motion.orientation,
                *motion.velocity_body,
                *motion.rate_body,
            ]
        )
        return self._bounded(helm, helm.follow(self._reference(helm, axis, min(into, self._span))))

    def _end(self, helm: Helm, reason: str) -> None:
        helm.chosen = AUTONOMOUS
        helm.switch(helm.due, reason)

    def _trouble(self, helm: Helm) -> str:
        if any(helm.sticks):
            return "a stick was moved"
        if dist(helm.motion.position, self._start) > helm.vehicle.tuning.distance:
            return "it reached tuning.distance"
        if hypot(*turn_between(self._attitude, helm.motion.orientation)) > 1.3:
            return "it turned too far"
        return "it needed more than tuning.thrust" if self._strained > _STRAINING else ""

    def _reference(self, helm: Helm, axis: int, t: float) -> Reference:
        options, able, dynamics = helm.vehicle.tuning, helm.able, helm.dynamics
        loop = (*helm.design.travel, *helm.design.turning)[axis]
        own = float(able.acceleration[axis]) if axis in able.driven else loop.acceleration
        push, room = _ROOM * options.thrust * own / 3, _ROOM * options.distance / 2
        room = room if axis < 3 else _SWINGS[axis - 3] / 2
        fastest = min(
            dynamics.speed_at(axis, push * dynamics.per_axis[axis]),
            helm.guide.paces[axis // 3].speeds[0] / 2,
        )
        place = speed = acceleration = 0.0
        for cycles, share in zip(_CYCLES, (0.65, 0.25, 0.1), strict=True):
            w = tau * cycles / self._span
            size = min(share * room, push / w**2, fastest / w) * (t < self._span)
            place += size * (1 - cos(w * t))
            speed += size * w * sin(w * t)
            acceleration += size * w * w * cos(w * t)
        way = rotate(self._attitude, along(axis % 3, 1.0))
        change = (scale(way, speed), scale(way, speed), scale(way, acceleration))
        if axis < 3:
            return Reference(
                moved(self._start, way, place), *change, self._attitude, ZERO, ZERO, ZERO
            )
        return Reference(self._start, ZERO, ZERO, ZERO, turned(self._attitude, way, place), *change)

    def _bounded(self, helm: Helm, wrench: Wrench) -> Wrench:
        share, rows = (
            helm.vehicle.tuning.thrust,
            zip(wrench, self._trim, helm.able.spare.tolist(), strict=True),
        )
        bounded = tuple(
            clamp(w, trim - share * less, trim + share * more) for w, trim, (less, more) in rows
        )
        cut = any(bounded[axis] != wrench[axis] for axis in helm.able.driven)
        self._strained = self._strained + helm.dt if cut else 0.0
        return cast(Wrench, bounded)
