"""An ROV in the pool, whose file is wrong: is a healthy thruster blamed, and a dead one named?"""

import argparse
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from common import print_table
from released import Build, released, today

from pid_thrust import Plant, Vehicle
from pid_thrust.signals import Array

_RATE = 30
_DIVE = 1800.0
"""In s. Each dive has a new plant, and starts with nothing learnt."""
_USED = 0.1
"""A move uses a thruster if it gives it this share of its strength, on average over a second."""
_PATIENCE = 15.0
"""In s."""


class Dive:
    """Moves to random places in a box of 6 by 6 by 2 m, and to random headings, every 5 to 15 s.

    The seed also decides whether added mass and drag are 25% over or under the file's.
    """

    def __init__(self, name: str, seed: int, build: Build = today) -> None:
        self._random, rate = np.random.default_rng(seed), {"odometry.rate": float(_RATE)}
        truth = {
            "preset": "pool",
            "seed": seed,
            "position": [0.0, 0.0, -2.0],
            "added_mass_error": (0.25, -0.25)[seed % 2],
            "drag_error": (0.25, -0.25)[seed // 2 % 2],
        }
        self.vehicle = Vehicle.load(name, rate, {"plant": truth})
        self.pilot, self.plant = build(name, rate), Plant(self.vehicle)
        self.pilot.arm()
        self._next_move = 2.0

    def run(self, duration: float) -> Iterator[Array]:
        """Yields each step's forces."""
        pilot, plant, random = self.pilot, self.plant, self._random
        for _ in range(round(duration * _RATE)):
            if plant.time >= self._next_move:
                position = random.uniform([-3, -3, -3], [3, 3, -1])
                pilot.set_target(position=position, yaw=random.uniform(-np.pi, np.pi))
                self._next_move += random.uniform(5, 15)
            command = pilot.step(plant.time, plant.odometry())
            plant.command(command.forces, command.angles)
            plant.step(1 / _RATE)
            yield command.forces


@dataclass
class Healthy:
    findings: set[str]
    probing: float
    """The share of the time."""


def healthy(name: str, duration: float, seed: int, build: Build = today) -> Healthy:
    dive = Dive(name, seed, build)
    probing = [dive.pilot.testing is not None for _ in dive.run(duration)]
    return Healthy({*dive.pilot.findings}, float(np.mean(probing)))


def time_to_name(name: str, seed: int, build: Build = today) -> float:
    """From a thruster's death until it alone is said to have failed; infinite if it is not.

    A first dive finds a second in which the thruster is used: the first, or for half the seeds the
    first after a minute. A second dive, with the same seed, kills it as that second begins.
    """
    dive, earliest = Dive(name, seed, build), 60.0 * (seed // 4 % 2)
    index = (seed + seed // 8) % len(dive.vehicle.thrusters)
    victim, second = dive.vehicle.thrusters[index], deque[float](maxlen=_RATE)
    for forces in dive.run(_DIVE):
        second.append(forces[index] / victim.strength)
        if (
            dive.plant.time > earliest + 1.0
            and min(abs(sum(second) / _RATE), abs(second[0])) > _USED
        ):
            break
    death, dive = dive.plant.time - 1.0, Dive(name, seed, build)
    deque(dive.run(death), maxlen=0)
    dive.plant.set_health(victim.name, 0.0)
    for _ in dive.run(_PATIENCE):
        if findings := dive.pilot.findings:
            return dive.plant.time - death if findings == [f"{victim.name} has failed"] else np.inf
    return np.inf


def row(name: str, build: Build, hours: float, deaths: int) -> list[str]:
    dives = [healthy(name, _DIVE, seed, build) for seed in range(round(3600 * hours / _DIVE))]
    probing = [dive.probing for dive in dives]
    times = np.array([time_to_name(name, seed, build) for seed in range(deaths)])
    return [
        name,
        build.__name__,
        f"{sum(bool(dive.findings) for dive in dives)} of {len(dives)}",
        f"{np.mean(probing):.2%} ({max(probing):.2%})",
        f"{(times <= 5.0).sum()} of {deaths}",
        f"{np.median(times):.1f} s ({times.max():.1f} s)",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vehicles", nargs="*", default=["bluerov2", "bluerov2_heavy"])
    parser.add_argument("--hours", type=float, default=10.0)
    parser.add_argument("--deaths", type=int, default=48)
    parser.add_argument("--released", action="store_true", help="fly the first release instead")
    given = parser.parse_args()
    build = released if given.released else today
    header = ["Vehicle", "Autopilot", "Dives with a false alarm", "Probing (worst dive)"]
    rows = (row(name, build, given.hours, given.deaths) for name in given.vehicles)
    print_table([*header, "Dead, and named in 5 s", "Median (slowest)"], rows)
