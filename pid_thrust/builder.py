"""Builds the next `Model` when a parameter, a thruster's health or the voltage changes."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from threading import Lock
from typing import Any

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.allocation.assess import assess
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.model.model import Model
from pid_thrust.vehicle.capability import Capability
from pid_thrust.vehicle.dynamics import Dynamics

_STEERING_BIAS = 0.06
"""The controller's default for `allocation.steering_bias`."""


def allocator_for(vehicle: Vehicle) -> Allocator:
    if vehicle.allocation.steering_bias is None:
        biased = replace(vehicle.allocation, steering_bias=_STEERING_BIAS)
        vehicle = replace(vehicle, allocation=biased)
    return Allocator(vehicle)


class ModelBuilder:
    """Any thread may call it while another steps: it tries each change on an allocator of its own,
    and only then replaces `model`. A change that raises leaves `model` as it was."""

    model: Model

    def __init__(self, vehicle: Vehicle) -> None:
        self._loaded, self._lock = vehicle, Lock()
        with warnings.catch_warnings():  # The allocator in the loop gives the same ones.
            warnings.simplefilter("ignore", UserWarning)
            self._allocator = allocator_for(vehicle)
        self.changes: Mapping[str, Any] = {}
        """All that `tune` has been given."""
        self._build(vehicle)

    def tune(self, changes: Mapping[str, Any]) -> None:
        """Raises ConfigError."""
        with self._lock:
            before, everything = self.model, {**self.changes, **changes}
            vehicle = self._loaded.tuned(everything)
            self._allocator.adopt(vehicle, changes)
            capped = vehicle.guidance.max_thrust != before.vehicle.guidance.max_thrust
            affects_thrust = capped or any(map(Allocator.takes_live, changes))
            self._build(vehicle, None if affects_thrust else before.capability)
            self.changes = everything

    def set_health(self, name: str, health: float) -> None:
        with self._lock:
            self._allocator.set_health(name, health)
            try:
                self._build(self.model.vehicle)
            except Exception:  # Or every later build would fail in the same way.
                self._allocator.set_health(name, self.model.allocation.health[name])
                raise

    def set_voltage(self, voltage: float) -> None:
        with self._lock:
            self._allocator.set_voltage(voltage)
            self._build(self.model.vehicle)

    def _build(self, vehicle: Vehicle, capability: Capability | None = None) -> None:
        allocator, built = self._allocator, self._loaded.body
        # What floats the body does not move with a payload.
        buoyant_at = built.center_of_buoyancy or built.center_of_mass
        body = replace(vehicle.body, center_of_buoyancy=buoyant_at)
        dynamics = Dynamics(body, vehicle.environment)
        capability = capability or assess(vehicle, dynamics, allocator)
        self.model = Model.derive(vehicle, dynamics, capability, allocator.setup, allocator.limits)
