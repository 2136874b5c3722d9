"""The speed and the push up to which a hull keeps its attitude. docs/hulls.md gives the reasoning.

Unequal added masses turn a moving hull across the flow (the Munk moment), and thrust that misses
the centre of mass tips it. Thrusters hold it against both where they can, and buoyancy elsewhere.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import cos, inf, sin, sqrt
from typing import NamedTuple

from pid_thrust.geometry import Vector
from pid_thrust.model.gains import GainSet
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics

PLANNED_TILT = 0.4
"""Of `guidance.max_tilt`. The rest is for swinging, a current and a wrong file."""
_UNCANCELLED = 0.5
"""Of the Munk moment: what a loop must bear, since the feed-forward may be that wrong."""
_TORQUE_SHARE = 0.7
"""Of an axis's spare torque: what the Munk moment may take."""
_CRAWL = 0.15
"""In m/s. Going slower for a loop's sake is pointless: any current is faster."""
_TURNS = ("roll", "pitch", "yaw")


class Upset(NamedTuple):
    """A moment that grows with the speed, as a fraction of what holds the hull against it.

    With a level speed h and a vertical speed z, at the worst heading, it is
    linear h + level h² + cross h z + vertical z².
    """

    cause: str
    level: float
    cross: float = 0.0
    vertical: float = 0.0
    linear: float = 0.0

    def speed(self, h: float, z: float) -> float:
        """At which the fraction is 1, along the unit vector with these two parts."""
        linear = self.linear * h
        quadratic = (self.level * h + self.cross * z) * h + self.vertical * z * z
        root = linear + sqrt(linear * linear + 4 * quadratic)
        return 2 / root if root else inf


@dataclass(frozen=True)
class HullLimits:
    """Directions are unit vectors in the body frame. Heading does not count, so that a vehicle
    may turn at any speed that it may go."""

    upsets: tuple[Upset, ...] = ()
    floating: tuple[int, ...] = ()
    """The body axes about which only buoyancy holds the hull."""
    tipping: tuple[Vector, ...] = ()
    """For each of those, the fraction of the planned tilt that a newton along each axis causes."""

    def speed(self, direction: Vector) -> float:
        h, z = direction.horizontal().norm(), abs(direction.z)
        return min((upset.speed(h, z) for upset in self.upsets), default=inf)

    def cause(self, direction: Vector) -> str:
        h, z = direction.horizontal().norm(), abs(direction.z)
        return min(self.upsets, key=lambda upset: upset.speed(h, z)).cause

    def force(self, direction: Vector) -> float:
        """The most thrust, in N."""
        share = max((abs(row.dot(direction)) for row in self.tipping), default=0.0)
        return 1 / share if share else inf


def hull_limits(dynamics: Dynamics, capability: Capability, gains: GainSet) -> HullLimits:
    if capability.tilts:
        return HullLimits()
    tilt, rights = PLANNED_TILT * gains.max_tilt, dynamics.righting.z > 0.0
    floating = tuple(axis for axis in (0, 1) if rights and axis + 3 not in capability.driven)
    tipping = tuple(capability.spill[axis] / (dynamics.righting.z * sin(tilt)) for axis in floating)
    upsets = [_floating(dynamics, *pair, tilt) for pair in zip(floating, tipping, strict=True)]
    for axis in range(3):
        # A hull that is free to slip sideways goes where it points, and meets the flow head on.
        if {axis + 3, (axis + 1) % 3, (axis + 2) % 3} <= {*capability.driven}:
            upsets += _driven(dynamics, gains, axis)
    return HullLimits(tuple(upset for upset in upsets if any(upset[1:])), floating, tipping)


def _floating(dynamics: Dynamics, axis: int, tipping: Vector, tilt: float) -> Upset:
    """Tilted by t, a hull at an angle of attack a feels Δm V² sin 2(a + t) / 2 and the moment of
    the thrust that overcomes its drag, against the righting moment K sin t."""
    along = 1 - axis
    munk = dynamics.broadside(axis + 3) / (dynamics.righting.z * sin(tilt))
    heavier_down = dynamics.mass.z > dynamics.mass[along]
    diverging, drags = munk * sin(2 * tilt) / 2, dynamics.quadratic_damping
    return Upset(
        f"it would {_TURNS[axis]} past {tilt:.2f} rad, since no thruster holds that axis",
        level=diverging * heavier_down + abs(tipping[along]) * drags[along],
        cross=munk * cos(2 * tilt),
        vertical=diverging * (not heavier_down) + abs(tipping.z) * drags[2],
        linear=abs(tipping[along]) * dynamics.linear_damping[along],
    )


def _driven(dynamics: Dynamics, gains: GainSet, axis: int) -> Iterator[Upset]:
    """The loop must be stiffer than the flow is, and have the torque for a flow at 45°."""
    loop, name = gains.turning[axis], _TURNS[axis]
    munk = dynamics.broadside(axis + 3) / float(dynamics.per_axis[axis + 3])
    stiff = min(_UNCANCELLED * munk / loop.stiffness, _CRAWL**-2)
    yield Upset(
        f"its {name} loop would be too slow for the Munk moment", stiff, 0.0, stiff * (axis < 2)
    )
    strong = min(munk / (_TORQUE_SHARE * loop.acceleration), _CRAWL**-2)
    parts = (0.0, strong) if axis < 2 else (strong / 2, 0.0)
    yield Upset(f"the Munk moment would take most of its {name} torque", *parts)
