"""Detects an inverted height in a flyer's first climb. docs/sensors.md gives the reasoning."""

from pid_thrust.model.limits import lift_range
from pid_thrust.model.model import Model
from pid_thrust.records import Demand

_WATCHED_FOR = 15.0
"""In s from leaving the ground."""
_STRAINING = 0.9
"""Of the spare lift."""
_SUNK = 3.0
"""In m: more than a deck heaves or an estimate drifts in that time."""


class FirstClimbCheck:
    """A plausibility check: full thrust does not take a flyer down through the ground it left."""

    def __init__(self) -> None:
        self._time = self._height = self._lost_straining = 0.0

    def update(self, model: Model, demand: Demand, risen: float, dt: float) -> None:
        """`risen` is the measured change of height, in m."""
        self._time += dt
        if not model.dynamics.flies or self._time > _WATCHED_FOR:
            return
        weight = model.dynamics.net_weight
        _, most = lift_range(model.capability, weight)
        lift = model.capability.up_body.dot(demand.wrench[:3])
        straining = lift > weight + _STRAINING * (most - weight)
        self._height += risen
        self._lost_straining = self._lost_straining - risen if straining else 0.0

    @property
    def failed(self) -> bool:
        return min(-self._height, self._lost_straining) > _SUNK
