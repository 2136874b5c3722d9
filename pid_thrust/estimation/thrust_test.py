"""The land detector's experiment: thrust swells, and then ebbs to idle.

Ground takes up the difference. In the air one level or the other accelerates the vehicle, however
hard something pushes it up.
"""

from typing import NamedTuple

from pid_thrust.model.model import Model

_IDLE, _DIVING = 0.1, 0.8
"""The lowest lift is this fraction of a flyer's weight, or of a diver's downward thrust."""
_LIGHT, _LEAST_LIGHT, _NEARLY_IDLE = 0.55, 0.2, 0.1
"""Of the way from there to hovering. Under the first, something else bears the vehicle; the second
bounds that, in case the trim has learnt the ground. Under the third, the thrust is at idle."""
_SWELL, _EBB = 3.0, 1.5
"""Of that way, per s. Springy legs follow this without a bounce."""


class LiftLevels(NamedTuple):
    """Upward forces, in N."""

    lowest: float
    weight: float

    @classmethod
    def of(cls, model: Model) -> "LiftLevels":
        weight = model.dynamics.net_weight
        spare = float(model.capability.spare[model.capability.up_axis, 0])
        if model.dynamics.flies:
            return cls(max(_IDLE * weight, weight - spare), weight)
        return cls(weight - _DIVING * spare, weight)

    @property
    def span(self) -> float:
        return self.weight - self.lowest

    @property
    def idle(self) -> float:
        return self.lowest + _NEARLY_IDLE * self.span

    def light(self, hover: float) -> float:
        """The lift under which the vehicle would sink, if nothing else bore it."""
        return self.lowest + max(_LIGHT * (hover - self.lowest), _LEAST_LIGHT * self.span)


class ThrustTest:
    def __init__(self, levels: LiftLevels, lift: float, peak: float) -> None:
        self._levels, self.lift, self._peak = levels, lift, peak
        self.swelling = peak > lift

    def advance(self, dt: float) -> None:
        levels = self._levels
        if self.swelling:
            self.lift = min(self.lift + _SWELL * levels.span * dt, self._peak)
            self.swelling = self.lift < self._peak
        else:
            self.lift = max(self.lift - _EBB * levels.span * dt, min(levels.lowest, self.lift))
