"""The sections of a vehicle file on piloting, failsafes and faults. None is required."""

from dataclasses import dataclass
from math import hypot, inf, sqrt
from typing import Any

from pid_thrust.config.declaration import Live, declare, section
from pid_thrust.config.hardware import NOT_NEGATIVE, POSITIVE
from pid_thrust.config.kinds import Real, Reals, Text
from pid_thrust.geometry import Triple, clamp

LEVELS = ("off", "wrench", "velocity", "position")
REACTIONS = ("zero", "hold", "surface", "descend")


def _level(axis: str) -> Any:
    return declare(Text(LEVELS), f"In assisted mode, what is controlled {axis}.", "position")


def _reaction(description: str, default: str | None, choices: tuple[str, ...] = ("off",)) -> Any:
    return declare(Text(REACTIONS + choices), description, default)


@dataclass(frozen=True, kw_only=True)
class Levels(Live):
    x: str = _level("forward")
    y: str = _level("sideways")
    z: str = _level("upward")
    roll: str = _level("in roll")
    pitch: str = _level("in pitch")
    yaw: str = _level("in yaw")

    @property
    def axes(self) -> list[str]:
        return [self.x, self.y, self.z, self.roll, self.pitch, self.yaw]


@dataclass(frozen=True, kw_only=True)
class PilotingOptions(Live):
    mode: str = declare(
        Text(("assisted", "manual")), "The mode in which sticks take over.", "assisted"
    )
    speed: float = declare(POSITIVE, "Asked for by a full stick, in m/s, if the vehicle can.", 2.0)
    turn_rate: float = declare(POSITIVE, "Likewise, in rad/s.", 1.0)
    levels: Levels = section(Levels)


@dataclass(frozen=True, kw_only=True)
class FailsafeOptions(Live):
    odometry: str | None = _reaction(
        "On stale, invalid or frozen odometry. By default a vehicle that flies descends, and any "
        "other gets zero.",
        None,
        (),
    )
    runaway: str | None = _reaction(
        "On motion that contradicts the thrust. By default a vehicle that flies descends, and any "
        "other gets zero.",
        None,
    )
    thrust: str = declare(
        Text(("descend", "zero", "off")), "When a flyer has lost thrust that it needs.", "descend"
    )
    sinking: str = _reaction("When a diver has lost the thrust to hold its depth.", "surface")
    jump: str = _reaction("On a jump in position.", "hold")
    source: str = _reaction("When sticks, twists or wrenches stop coming.", "hold", ())
    fence: str = _reaction("Outside the fence. `hold` first goes back inside.", "hold")
    battery: str | None = _reaction(
        "On a low battery. By default a flyer descends, a diver surfaces, and any other holds.",
        None,
    )
    stop: str = _reaction("On an emergency stop. `zero` disarms.", "zero", ())
    max_jump: float = declare(
        POSITIVE, "The most, in m, that position may change unexplained by velocity.", 1.0
    )
    frozen_distance: float = declare(
        POSITIVE,
        "Unchanging odometry is frozen once it should have moved this many m, or turned ten "
        "times as many rad.",
        0.05,
    )
    blind_time: float = declare(
        NOT_NEGATIVE, "Without odometry, a reaction ends in disarming after this many s.", 10.0
    )
    rearm_time: float = declare(
        POSITIVE, "After this many s without thrust it disarms, and must be armed again.", 5.0
    )
    surface_height: float = declare(Real(), "The height of the water's surface, in m.", 0.0)
    low_voltage: float | None = declare(POSITIVE, "The battery is low under this many V.", None)
    low_charge: float = declare(Real(0.0, 1.0), "Or under this share of its charge.", 0.1)


@dataclass(frozen=True, kw_only=True)
class Fence(Live):
    radius: float | None = declare(POSITIVE, "How far it may go from `center`, in m.", None)
    center: tuple[float, float] = declare(Reals((2,)), "x and y, in m.", (0.0, 0.0))
    min_height: float | None = declare(
        Real(), "The least z, in m. A depth limit of 30 m is -30.0.", None
    )
    max_height: float | None = declare(Real(), "The greatest z, in m.", None)

    @property
    def stands(self) -> bool:
        return not (self.radius is self.min_height is self.max_height is None)

    def nearest(self, point: Triple, margin: float = 0.0) -> Triple:
        """The nearest point that is `margin` inside, where there is room for that."""
        low = -inf if self.min_height is None else self.min_height
        high = inf if self.max_height is None else self.max_height
        rim = min(margin, (high - low) / 2)
        (x, y, z), (x0, y0) = point, self.center
        out, most = hypot(x - x0, y - y0), max((self.radius or inf) - margin, 0.0)
        if out > most:
            x, y = x0 + (x - x0) * most / out, y0 + (y - y0) * most / out
        return (x, y, clamp(z, low + rim, high - rim))

    def room(self, point: Triple, way: Triple, margin: float) -> float:
        """How far it is along a unit vector, level or vertical, to `margin` short of leaving."""
        if way[2]:
            return max((self.nearest((0.0, 0.0, way[2] * inf), margin)[2] - point[2]) * way[2], 0.0)
        if self.radius is None:
            return inf
        x, y = point[0] - self.center[0], point[1] - self.center[1]
        outward, out = x * way[0] + y * way[1], hypot(x, y)
        spare = max(self.radius - margin, out) ** 2 - out**2
        return sqrt(outward**2 + spare) - outward


@dataclass(frozen=True, kw_only=True)
class HealthOptions(Live):
    detection: str = declare(
        Text(("act", "report", "off")),
        "What to do about a thruster that seems to have failed.",
        "act",
    )
    test_thrust: float = declare(
        Real(above=0.0, at_most=0.5),
        "The share of its limit at which the thruster test runs each one.",
        0.1,
    )
