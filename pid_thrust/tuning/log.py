"""A flight's log, with what is unsound left out and counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.errors import ConfigError
from pid_thrust.signals import LARGEST, STATE_COLUMNS, Array
from pid_thrust.sim.flight import Flight, columns_of, split_extras

FEWEST_ROWS = 50


@dataclass(frozen=True)
class Log:
    flight: Flight
    """In order of time, with no goals."""
    dropped: dict[str, int]
    """What was left out, and how many of it."""

    @property
    def period(self) -> float:
        return float(np.median(np.diff(self.flight.times)))

    @property
    def gaps(self) -> NDArray[np.intp]:
        """The rows after which more than a few are missing."""
        return np.flatnonzero(np.diff(self.flight.times) > max(5 * self.period, 0.06))

    def losses(self) -> list[str]:
        counts = self.dropped | {"gaps, across which nothing is concluded": len(self.gaps)}
        return [f"{count} {what}" for what, count in counts.items() if count]


def sound_log(
    source: str, vehicle: Vehicle, rows: Array, dropped: Counter[str], groups: Sequence[str] = ()
) -> Log:
    """`rows` has `columns_of` the vehicle, and then the `extra_columns` of `groups`.

    Raises ConfigError if too few are sound.
    """
    rows, extras = np.split(rows, [len(columns_of(vehicle))], axis=1)
    sound = np.asarray((np.abs(rows) < LARGEST).all(axis=1))
    sound[sound] = np.abs(np.linalg.norm(rows[sound, 4:8], axis=1) - 1) < 0.1
    dropped["rows with NaN or no attitude"] += int((~sound).sum())
    (kept,) = np.nonzero(sound)
    times = rows[kept, 0]
    if len(times) > FEWEST_ROWS:
        times = _unrestarted(times, dropped)
    dropped["rows out of order, which were sorted"] += int((np.diff(times) < 0.0).sum())
    times, first = np.unique(times, return_index=True)
    dropped["rows with a repeated stamp"] += len(kept) - len(first)
    if len(first) < FEWEST_ROWS:
        lost = "".join(f", {count} {what}" for what, count in dropped.items() if count)
        raise ConfigError.at(source, f"has {len(first)} sound rows{lost}", "record for longer")
    if (step := np.median(np.diff(times))) > 1.0 - 1e-9:
        raise ConfigError.at(source, f"t steps by {step:g}", "give it in seconds")
    rows = rows[kept[first]]
    rows[:, 0] = times - times[0]
    rows[:, 4:8] /= np.linalg.norm(rows[:, 4:8], axis=1, keepdims=True)
    states, forces, steered = np.split(
        rows, np.cumsum([len(STATE_COLUMNS), len(vehicle.thrusters)]), axis=1
    )
    angles = np.zeros(forces.shape)
    angles[:, [thruster.steering is not None for thruster in vehicle.thrusters]] = steered
    goals = np.broadcast_to(np.nan, (len(rows), 4))
    by_group = split_extras(groups, extras[kept[first]])
    return Log(Flight(vehicle, (), states, goals, forces, angles, extras=by_group), dict(dropped))


def _unrestarted(times: Array, dropped: Counter[str]) -> Array:
    """Where the clock goes back and stays back, the next run is put after the last."""
    times = times.copy()
    for row in (np.flatnonzero(np.diff(times) < -2.0) + 1).tolist():
        before, after = (np.median(times[max(row + i, 0) : row + i + 9]) for i in (-9, 0))
        if before - after > 2.0:
            times[row:] += before - after + 10.0
            dropped["restarts of the clock, which were spliced"] += 1
    return times
