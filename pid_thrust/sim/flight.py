"""The record of a flight."""

import csv
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import nan
from pathlib import Path

import numpy as np

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import Quaternion, Triple, yaw_of
from pid_thrust.signals import STATE_COLUMNS, Array, Numbers, State


@dataclass(frozen=True)
class Target:
    position: Triple
    orientation: Quaternion


Script = Callable[[float, State], Target | None]
"""Given the time and the state, the target to have; None ends the flight."""


@dataclass(frozen=True)
class Leg:
    start: float
    target: Target


@dataclass(frozen=True)
class Note:
    """From `time` on, the autopilot said this of its `subject`, such as its mode."""

    time: float
    subject: str
    text: str


@dataclass(frozen=True)
class Flight:
    """A row for each step in `states`, `goals`, `forces` and `angles`."""

    vehicle: Vehicle
    legs: Sequence[Leg]
    states: Array
    """With the columns `STATE_COLUMNS`."""
    goals: Array
    """The x, y, z and yaw that it should have; NaN where that was left to it."""
    forces: Array
    angles: Array
    notes: Sequence[Note] = ()
    loops: Sequence[tuple[float, list[list[Triple]]]] = ()
    """At some times, if they were recorded: see `control.loops`."""

    def until(self, t: float) -> "Flight":
        rows = slice(self.row_at(t))
        cut = {key: getattr(self, key)[rows] for key in ("states", "goals", "forces", "angles")}
        return replace(self, **cut)

    def row_at(self, t: float) -> int:
        return min(int(np.searchsorted(self.times, t - 1e-9)), len(self.states) - 1)

    def note_at(self, subject: str, t: float) -> str:
        said = [note.text for note in self.notes if note.subject == subject and note.time <= t]
        return said[-1] if said else ""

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
        steered = [i for i, thruster in enumerate(self.vehicle.thrusters) if thruster.steering]
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(columns_of(self.vehicle))
            for row in np.hstack([self.states, self.forces, self.angles[:, steered]]):
                writer.writerow(row.tolist())


def columns_of(vehicle: Vehicle) -> list[str]:
    """The header of a CSV log."""
    angles = [f"{thruster.name}.angle" for thruster in vehicle.thrusters if thruster.steering]
    return [*STATE_COLUMNS, *vehicle.thruster_names, *angles]


class Recorder:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._numbers = array("d")
        self.legs: list[Leg] = []
        self.goal = (nan,) * 4
        self._notes: list[Note] = []
        self._loops: list[tuple[float, list[list[Triple]]]] = []
        self._said: dict[str, str] = {}

    def detail(self, t: float, loops: list[list[Triple]]) -> None:
        self._loops.append((t, loops))

    def note(self, t: float, subject: str, text: str) -> None:
        if self._said.get(subject, "") != text:
            self._said[subject] = text
            self._notes.append(Note(t, subject, text))

    def aim(self, t: float, target: Target) -> None:
        self.legs.append(Leg(t, target))
        self.goal = (*target.position, yaw_of(target.orientation))

    def add(self, t: float, state: State, forces: Numbers, angles: Numbers) -> None:
        twist = (*state.linear_velocity, *state.angular_velocity)
        pose = (*state.position, *state.orientation)
        self._numbers.extend((t, *pose, *twist, *self.goal, *forces, *angles))

    def flight(self) -> Flight:
        count = len(self._vehicle.thrusters)
        *edges, width = np.cumsum([len(STATE_COLUMNS), 4, count, count])
        rows = np.array(self._numbers).reshape(-1, width)
        states, goals, forces, angles = np.split(rows, edges, axis=1)
        legs, notes = tuple(self.legs), tuple(self._notes)
        return Flight(self._vehicle, legs, states, goals, forces, angles, notes, self._loops)
