"""Detects an inverted height in a flyer's first climb. docs/sensors.md gives the reasoning."""

from pid_thrust.geometry import low_pass_share
from pid_thrust.model.model import Model
from pid_thrust.model.tilting import lift_range
from pid_thrust.records import Demand

_WATCHED_FOR = 15.0
"""In s from leaving the ground."""
_STRAINING = 0.75
"""Of the spare lift."""
_FAR = 3.0
"""In m: more than a deck heaves or an estimate drifts in that time."""
_ON_PLAN, _HELD_FOR = 0.4, 2.0
"""A climb rate that stays within this many m/s of the loops' wish for this many s is not inverted.
If it were, they would drive it away."""
_SMOOTHING = 0.2
"""In s: the time constant of the climb rate."""


class FirstClimbCheck:
    """A plausibility check: full thrust does not speed a flyer down through the ground it left."""

    def __init__(self, took_off: bool) -> None:
        self._time = self._height = self._climb = self._shortfall = self._held_for = 0.0
        self._passed = not took_off

    def update(self, model: Model, demand: Demand, risen: float, dt: float) -> None:
        """`risen` is the measured change of height, in m."""
        self._time += dt
        if self._passed or dt <= 0.0 or not model.dynamics.flies:
            return
        weight = model.dynamics.net_weight
        _, most = lift_range(model.capability, weight)
        lift = model.capability.up_body.dot(demand.wrench[:3])
        # Thrust gives way to torque, so the lift that the climb loop wants counts too.
        wanted = demand.climb_error * model.gains.travel[2].inner.kp * model.dynamics.mass.z
        self._height += risen
        if max(lift - weight, wanted * demand.closed_loop) > _STRAINING * (most - weight):
            # One that brakes sinks too, but by less than the speed that it had would take it.
            self._shortfall += min(self._climb, 0.0) * dt - risen
        else:
            self._climb += (risen / dt - self._climb) * low_pass_share(dt, _SMOOTHING)
            self._shortfall, self._passed = 0.0, abs(self._height) > _FAR
        if demand.closed_loop:
            self._held_for = self._held_for + dt if abs(demand.climb_error) < _ON_PLAN else 0.0
        self._passed |= (
            self._height > _FAR or self._time > _WATCHED_FOR or self._held_for > _HELD_FOR
        )

    @property
    def failed(self) -> bool:
        return not self._passed and min(-self._height, self._shortfall) > _FAR
