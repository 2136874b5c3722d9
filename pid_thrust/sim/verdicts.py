"""Hold flights against what their scenario expects."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pid_thrust.geometry import rotate, yaw_of
from pid_thrust.signals import Array
from pid_thrust.sim.flight import Flight
from pid_thrust.sim.metrics import thrust_shares
from pid_thrust.sim.scenario import Scenario
from pid_thrust.vehicle.layout import upright


@dataclass(frozen=True)
class Verdict:
    place: str
    vehicle: str
    figure: str
    bound: float
    worst: float | None
    """None if there was no target to measure against, which fails."""
    time: float
    passed: bool


def judge(scenario: Scenario, flights: Mapping[str, Flight]) -> list[Verdict]:
    verdicts = []
    for place, expectation in scenario.expectations:
        for name in [expectation.vehicle] if expectation.vehicle else flights:
            times = flights[name].times
            first, last = (np.abs(times - t).argmin() for t in expectation.span(scenario.duration))
            for figure, bound in expectation.bounds.items():
                sign = -1 if figure == "separation" else 1
                values = series(figure, name, flights)[first : last + 1]
                at = int((sign * values).argmax())  # A NaN counts as the worst.
                worst = None if np.isnan(values[at]) else float(values[at])
                passed = worst is not None and sign * worst <= sign * bound
                time = float(times[first + at])
                verdicts.append(Verdict(place, name, figure, bound, worst, time, passed))
    return verdicts


def series(figure: str, name: str, flights: Mapping[str, Flight]) -> Array:
    """One of an expectation's figures, at every step."""
    flight = flights[name]
    if figure == "position_error":
        axes = 2 if flight.vehicle.body.planar else 3
        return np.linalg.norm(flight.positions[:, :axes] - flight.goals[:, :axes], axis=1)
    if figure == "yaw_error":
        off = [yaw_of(q) for q in flight.orientations.tolist()] - flight.goals[:, 3]
        return np.abs(np.arctan2(np.sin(off), np.cos(off)))
    if figure == "speed":
        return np.linalg.norm(flight.states[:, 8:11], axis=1)
    if figure == "tilt":
        up = upright(flight.vehicle).vertical()
        return np.arccos(np.clip([rotate(q, up).z for q in flight.orientations.tolist()], -1, 1))
    if figure == "thrust":
        return thrust_shares(flight).max(axis=1)
    others = [
        np.transpose([np.interp(flight.times, other.times, axis) for axis in other.positions.T])
        for other in flights.values()
        if other is not flight
    ]
    return np.linalg.norm(np.array(others) - flight.positions, axis=2).min(axis=0)
