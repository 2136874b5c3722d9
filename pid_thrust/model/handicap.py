"""What the loss of thrusters, or of their voltage, has left a vehicle unable to do."""

from math import copysign
from typing import NamedTuple

import numpy as np

from pid_thrust.model.actuators import Actuators
from pid_thrust.model.model import Model
from pid_thrust.signals import AXES
from pid_thrust.vehicle import layout

SPINNING = "it cannot keep from spinning"
BEARABLE_SPIN = 3.0
"""In rad/s. Faster, a flyer's tilt loops push where the error no longer is."""
FORESIGHT = 3.0
"""In s: how far ahead a spin that must grow is judged."""
_ONE_SIDED = 0.5
"""Of the rotors' reaction torques: with more than this left over, they cannot be said to cancel."""
_ROUNDING = 1e-3
"""Of the weight on the longest lever."""
_ACROSS = 0.1
"""The cosine under which a thruster has no part in lifting."""


class Handicap(NamedTuple):
    """A vehicle that was built without an ability has not lost it."""

    thrusters: str = ""
    """Which are at fault, in words."""
    sinks: bool = False
    tips: bool = False
    """Whether a flyer has lost the torque to tilt some way."""
    spin_up: float = 0.0
    """The least acceleration about its up axis with which a flyer can hover, in rad/s²."""
    spins: bool = False
    """Whether that leaves it no way to hover but in a spin."""
    unopposed: tuple[float, ...] = ()
    """The senses of spin, -1 and 1, that a flyer can no longer brake."""

    @property
    def grounds(self) -> str:
        """Why a flyer cannot fly on, if it cannot."""
        if self.tips or self.sinks:
            return self.saying("it cannot hold up its weight and stay level")
        return self.saying(SPINNING) if self.spins else ""

    def saying(self, effect: str) -> str:
        return f"{self.thrusters}, so {effect}" if self.thrusters else effect

    @classmethod
    def of(cls, model: Model) -> "Handicap":
        dynamics, capability, thrusters = model.dynamics, model.capability, model.vehicle.thrusters
        health = model.allocation.health
        weakened = [thruster for thruster in thrusters if health[thruster.name] < 1.0]
        named = " and ".join(_state(t.name, health[t.name]) for t in weakened)
        up, sense = capability.up_axis, capability.up_body[capability.up_axis]
        if not dynamics.flies:
            lifted = any(t.steering or abs(t.direction[up]) > _ACROSS for t in weakened)
            rises = capability.holds_height or f"+{AXES[up]}" in capability.ways
            return cls(named, sinks=lifted and dynamics.net_weight > 0.0 and not rises)
        if not weakened:
            return cls(sinks=not capability.holds_height)
        shares = layout.shares_of(thrusters, dynamics.center_of_mass, [1.0] * len(thrusters))
        built = layout.driven_axes(shares, dynamics, up)
        ways = {sign + AXES[axis] for axis in built for sign in "-+"} - {*capability.ways}
        tips = any(sign + AXES[3 + axis] in ways for axis in capability.level_axes for sign in "-+")
        brakes = {copysign(1.0, sense): "-", -copysign(1.0, sense): "+"}
        unopposed = tuple(spin for spin, sign in brakes.items() if sign + AXES[3 + up] in ways)
        return cls(named, not capability.holds_height, tips, *_spinning(model), unopposed)


def _spinning(model: Model) -> tuple[float, bool]:
    actuators, capability = Actuators.of(model), model.capability
    torques = np.dot(capability.up_body, actuators.matrix[3:]) * actuators.level_forces(model)
    spin_up = float(torques.sum() / model.dynamics.per_axis[3 + capability.up_axis])
    one_sided = (
        abs(torques.sum())
        > _ONE_SIDED * np.abs(torques).sum() + _ROUNDING * model.dynamics.net_weight * actuators.arm
    )
    return spin_up, bool(one_sided or abs(spin_up) * FORESIGHT > BEARABLE_SPIN)


def _state(name: str, health: float) -> str:
    return f"{name} gives {health:.0%} of its command" if health else f"{name} has failed"
