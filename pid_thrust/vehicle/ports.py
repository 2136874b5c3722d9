"""From forces and angles to the numbers on each topic that the file asks for."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pid_thrust.config.outputs.options import INTEGER_ARRAYS, PortOptions, SteeringPort
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.signals import Array

Commands = Callable[[Array, str | None], Array]
"""Forces in a unit, at the present voltage: `Supply.commands`."""


@dataclass(frozen=True)
class Port:
    """One topic."""

    topic: str
    message: str
    unit: str
    labels: tuple[str, ...]
    picks: tuple[int, ...]
    """For each place, an index into: every thrust, every angle, and last the unused value."""
    unused: float


class Ports:
    def __init__(self, vehicle: Vehicle, commands: Commands) -> None:
        self._vehicle, self._commands = vehicle, commands
        self._thrust, self._steering = vehicle.output.thrust, vehicle.output.steering
        self._index = {name: i for i, name in enumerate(vehicle.thruster_names)}
        self._topics: dict[str, Port] = {}
        for options, first in ((self._thrust, 0), (self._steering, len(self._index))):
            if options is not None and options.order:
                self._add(options, [first + self._index[name] for name in options.order])
        self.ports = list(self._topics.values())

    def values(self, forces: Array, angles: Array) -> list[list[float]]:
        """For each of `ports`."""
        both, rows = [*self._thrusts(forces), *self._angles(angles)], list[list[float]]()
        for port in self.ports:
            row = [both[i] if i >= 0 else port.unused for i in port.picks]
            rows.append([round(x) for x in row] if port.message in INTEGER_ARRAYS else row)
        return rows

    def _add(self, options: PortOptions, picks: list[int]) -> None:
        def put(topic: str, places: dict[int, int], size: int, unused: float) -> None:
            row = tuple(places.get(place, -1) for place in range(max(size, max(places) + 1)))
            unit = str(options.unit)
            self._topics[topic] = Port(topic, options.message, unit, options.labels, row, unused)

        if options.message == "float64":
            for label, pick in zip(options.labels, picks, strict=True):
                put(options.topic.replace("{name}", label), {0: pick}, 1, 0.0)
        elif options.message == "joint_state":
            put(options.topic, dict(enumerate(picks)), 0, 0.0)
        else:
            shared = self._topics.get(options.topic)
            places = dict(enumerate(shared.picks)) if shared else {}
            places |= {c - 1: pick for c, pick in zip(options.channels, picks, strict=True)}
            put(options.topic, places, options.size, (shared or options).unused)

    def _thrusts(self, forces: Array) -> list[float]:
        options = self._thrust
        if options is None:
            return forces.tolist()
        values: list[float] = self._commands(forces, options.unit).tolist()
        for name, neutral in zip(options.order, options.neutral, strict=False):
            i = self._index[name]
            low, rest, high = self._vehicle.curves[i].pwm_range or ()
            values[i] = min(max(values[i] + neutral - rest, min(low, neutral)), max(high, neutral))
        return values

    def _angles(self, angles: Array) -> list[float]:
        options, values = self._steering, angles.tolist()
        if options is not None and options.unit != "radians":
            for place, name in enumerate(options.order):
                i = self._index[name]
                values[i] = self._servo(options, place, i, values[i])
        return values

    def _servo(self, options: SteeringPort, place: int, index: int, angle: float) -> float:
        steering = self._vehicle.thrusters[index].steering
        assert steering is not None
        low, high = steering.min_angle, steering.max_angle
        if options.unit == "normalized" or options.pwm_range is None:
            return angle / max(abs(low), abs(high))
        first, last = options.pwm_range
        if options.neutral and low < 0.0 < high:
            return float(np.interp(angle, [low, 0.0, high], [first, options.neutral[place], last]))
        return float(np.interp(angle, [low, high], [first, last]))
