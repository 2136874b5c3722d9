"""The land detector's experiment: a step response, from idle thrust to somewhat more.

Ground takes up the step. In the air the step changes the vehicle's acceleration, however hard
something pushes it up.
"""

from typing import NamedTuple

from pid_thrust.model.model import Model

_DIVING = 0.8
"""The lowest lift is a flyer's `ground.idle`, or this fraction of a diver's downward thrust."""
_NEARLY_IDLE, _STEP, _LIGHT = 0.1, 0.35, 0.55
"""Of the way from there to hovering. Under the first, thrust is at idle. Feet keep their grip on a
slope at the second. Under the third, something else must be bearing the vehicle."""
_LEAST_HOVER = 0.4
"""Of the way from there to the weight: a bound, in case the trim has learnt the ground."""
_EBB = 1.5
"""Of the way from there to the weight, per s. Springy legs follow this without a bounce."""
_RESPONSE = 0.4
"""Of the model's response to the step. A vehicle of twice the file's mass still shows more."""
_SHORTEST_WINDOW = 0.2
"""In s: over which an acceleration is measured, if there is no noise."""


class LiftLevels(NamedTuple):
    """Upward forces, in N."""

    lowest: float
    hover: float
    span: float
    """From `lowest` to the file's weight."""

    @classmethod
    def of(cls, model: Model, hover: float) -> "LiftLevels":
        weight = model.dynamics.net_weight
        spare = float(model.capability.spare[model.capability.up_axis, 0])
        above_idle = (1 - model.vehicle.ground.idle) * weight
        span = min(above_idle, spare) if model.dynamics.flies else _DIVING * spare
        lowest = weight - span
        return cls(lowest, max(hover, lowest + _LEAST_HOVER * span), span)

    @property
    def idle(self) -> float:
        return self.lowest + _NEARLY_IDLE * self.span

    @property
    def step(self) -> float:
        return _STEP * (self.hover - self.lowest)

    @property
    def light(self) -> float:
        return self.lowest + _LIGHT * (self.hover - self.lowest)


class ThrustTest:
    """`latency` is the time that thrust takes to show in the climb rate, which has this `noise`."""

    def __init__(
        self, levels: LiftLevels, mass: float, lift: float, latency: float, noise: float
    ) -> None:
        self._levels, self._latency, self.lift = levels, latency, lift
        self._least_response = _RESPONSE * levels.step / mass
        self._window = _SHORTEST_WINDOW + noise / self._least_response
        self._held_for = 0.0
        self._first: tuple[float, float] | None = None
        """The time and the climb rate at which the present window began."""
        self._at_idle: float | None = None
        self.responded: bool | None = None
        """Whether the vehicle obeyed the step. None until the test is over."""

    def advance(self, dt: float, climb: float) -> None:
        levels = self._levels
        if self._at_idle is None and self.lift != levels.lowest:
            self.lift = max(self.lift - _EBB * levels.span * dt, levels.lowest)
        elif (acceleration := self._measure(dt, climb)) is None:
            return
        elif self._at_idle is None:
            self._at_idle, self.lift = acceleration, levels.lowest + levels.step
            self._held_for, self._first = 0.0, None
        else:
            self.responded = acceleration - self._at_idle > self._least_response

    def _measure(self, dt: float, climb: float) -> float | None:
        """The acceleration at the present lift, once that has been held for long enough."""
        self._held_for += dt
        if self._held_for < self._latency:
            return None
        self._first = began, first = self._first or (self._held_for, climb)
        window = self._held_for - began
        return (climb - first) / window if window >= self._window else None
