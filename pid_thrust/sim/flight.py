"""The record of a flight."""

import csv
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pid_thrust.geometry import Quaternion, Vector
from pid_thrust.signals import STATE_COLUMNS, Array, Numbers, State
from pid_thrust.vehicle.vehicle import Vehicle


@dataclass(frozen=True)
class Target:
    position: Vector
    orientation: Quaternion


Script = Callable[[float, State], Target | None]
"""Given the time and the state, the target to have; None ends the flight."""


@dataclass(frozen=True)
class Leg:
    start: float
    target: Target


@dataclass(frozen=True)
class Flight:
    """A row for each step in `states`, `forces` and `angles`."""

    vehicle: Vehicle
    legs: Sequence[Leg]
    states: Array
    """With the columns `STATE_COLUMNS`."""
    forces: Array
    angles: Array

    @property
    def times(self) -> Array:
        return self.states[:, 0]

    @property
    def positions(self) -> Array:
        return self.states[:, 1:4]

    @property
    def orientations(self) -> Array:
        return self.states[:, 4:8]

    def write_csv(self, path: Path) -> None:
        names = self.vehicle.thruster_names
        steered = [i for i, thruster in enumerate(self.vehicle.thrusters) if thruster.steering]
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*STATE_COLUMNS, *names, *(f"{names[i]}.angle" for i in steered)])
            for row in np.hstack([self.states, self.forces, self.angles[:, steered]]):
                writer.writerow(row.tolist())


class Recorder:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._numbers = array("d")
        self.legs: list[Leg] = []

    def add(self, t: float, state: State, forces: Numbers, angles: Numbers) -> None:
        twist = (*state.linear_velocity, *state.angular_velocity)
        self._numbers.extend((t, *state.position, *state.orientation, *twist, *forces, *angles))

    def flight(self) -> Flight:
        width, count = len(STATE_COLUMNS), len(self._vehicle.thrusters)
        rows = np.array(self._numbers).reshape(-1, width + 2 * count)
        return Flight(
            self._vehicle, tuple(self.legs), *np.split(rows, [width, width + count], axis=1)
        )
