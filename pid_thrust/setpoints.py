"""What a mode can ask for, from a goal for guidance down to single thrusters."""

from math import inf
from typing import NamedTuple

from pid_thrust.geometry import Rotation, Vector
from pid_thrust.goals import StandingOrder
from pid_thrust.model.model import Trim
from pid_thrust.records import Event, Forces, Reference
from pid_thrust.signals import Wrench

CLOSED_LEVELS = ("velocity", "position")
ALL_HELD = ("position",) * 6


class Detour(NamedTuple):
    """Go somewhere upright, and keep the standing order for afterward.

    Guidance works the point out when it first sees this object, so a mode keeps returning the same.
    """

    position: Vector | None = None
    """None is wherever the vehicle can stop."""
    min_height: float = -inf
    fence_margin: float | None = None
    """If given, the point is moved this far inside the fence."""
    descent: float = 0.0
    """If not zero, the vehicle sinks at this speed instead of holding a height."""


class ByAxis(NamedTuple):
    """A level and a value for each of forward, left, up, roll, pitch and yaw."""

    frame: Rotation
    levels: tuple[str, ...]
    """Each is off, wrench, velocity or position."""
    values: tuple[float, ...]
    """At `CLOSED_LEVELS` a speed. At the level wrench, a force or torque on top of the trim."""


class Excitation(NamedTuple):
    """Follow a reference of the mode's own, with the wrench kept between two bounds."""

    reference: Reference
    low: list[float]
    high: list[float]


class SpoolUp(NamedTuple):
    """An upward force, for a vehicle on its feet. It is levelled."""

    lift: float
    learns: bool = True
    """Whether torque that resists the levelling goes into the trim."""


class Coast(NamedTuple):
    """An upward force without odometry. A vehicle that tilts is levelled by dead reckoning."""

    lift: float


class Descent(NamedTuple):
    """Sink at this speed, as upright as may be and at any heading, on the thrust that is left."""

    speed: float


class OpenLoop(NamedTuple):
    wrench: Wrench
    body_rates: Vector | None = None
    """What stands for its torque, with `output.level: rates`."""
    from_loops: bool = False
    """Whether the mode ran guidance and the PIDs itself to get the wrench."""


Guided = StandingOrder | Detour | ByAxis | Excitation


class Setpoint(NamedTuple):
    value: Guided | SpoolUp | Coast | Descent | OpenLoop | Forces | None
    """None repeats the last wrench, for a step that brought no sample."""
    event: Event | None = None
    """For the commander. If that changes the mode, the new mode answers in the same step."""
    reason: str = ""
    blend: bool = False
    """Start from the last wrench, and fade to this setpoint's."""
    trim: Trim | None = None
    """Replaces the trim that has been learnt."""
