"""Pushes, a pool and waves: today's autopilot beside the first release's, on the same plant.

Neither is given gains or stamps. Name `push`, `pool` or `waves` to run only that table.
"""

import sys
from collections.abc import Callable
from math import cos, radians, sin, tau
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from common import print_table
from released import Build, released, today

from pid_thrust import Autopilot, Plant, State, Vehicle
from pid_thrust.geometry import UP, Rotation, about
from pid_thrust.signals import Array

NOISE = {
    "position_noise": 0.002,
    "velocity_noise": 0.01,
    "attitude_noise": 0.002,
    "rate_noise": 0.01,
    "model_error": 0.1,
}
_THRUSTERS = {
    "bow": ([30, 0, 0], [0, 1, 0], 150e3),
    "stern": ([-30, 0, 0], [0, 1, 0], 150e3),
    "port": ([-35, 8, 0], [1, 0, 0], 450e3),
    "starboard": ([-35, -8, 0], [1, 0, 0], 450e3),
}
SHIP = {
    "body": {
        "mass": 6.0e6,
        "inertia": [2.0e8, 2.2e9, 2.2e9],
        "added_mass": [0.76e6, 5.34e6, 0, 0, 0, 2.25e9],
        "linear_damping": [77e3, 255e3, 0, 0, 0, 3.85e8],
        "planar": True,
    },
    "environment": {"gravity": 0.0, "fluid_density": 1025.0},
    "odometry": {"rate": 10.0, "delay": 0.1},
    "thrusters": {"names": [*_THRUSTERS]}
    | {
        name: {
            "position": position,
            "direction": direction,
            "min_force": -force,
            "max_force": force,
            "time_constant": 1.0,
        }
        for name, (position, direction, force) in _THRUSTERS.items()
    },
}
"""Mass, damping and thrust are those of the 76 m supply vessel in Fossen's Python Vehicle Simulator
(vehicles/supply.py), without the coupling of sway and yaw. The thrusters' places are our own."""


class Run(NamedTuple):
    """A row for each step."""

    positions: Array
    forces: Array

    @property
    def buzz(self) -> float:
        """The RMS change of a thruster's force from one step to the next."""
        return float(np.sqrt(np.mean(np.diff(self.forces, axis=0) ** 2)))

    @property
    def thrust_noise(self) -> float:
        """The RMS of a thruster's force about its mean."""
        return float(np.sqrt(self.forces.var(axis=0).mean()))

    def furthest(self, point: Array | float = 0.0) -> float:
        return float(np.linalg.norm(self.positions - point, axis=1).max())


def run(
    pilot: Autopilot, plant: Plant, seconds: float, sense: Callable[[], State] | None = None
) -> Run:
    period, positions, forces = 1 / pilot.vehicle.odometry.rate, [], []
    for _ in range(round(seconds / period)):
        command = pilot.step(plant.time, (sense or plant.odometry)())
        plant.command(command.forces, command.angles)
        plant.step(period)
        positions.append(plant.state.position)
        forces.append(command.forces)
    return Run(np.array(positions), np.array(forces))


def holding(build: Build, *sources: Any) -> Autopilot:
    pilot = build(*sources)
    pilot.arm()
    pilot.set_target(position=[0, 0, 0], yaw=0.0)
    return pilot


def push(
    build: Build, source: Any, axis: int = 0, delay: float = 0.02, seed: int = 0
) -> tuple[float, float]:
    """How far a sudden push moves the vehicle, and the thrust noise before it."""
    pilot = holding(build, source)
    plant = Plant(Vehicle.load(source, {"plant": NOISE | {"delay": delay, "seed": seed}}))
    flies, settling = pilot.dynamics.flies, max(4.0, 12 / pilot.design.travel[0].bandwidth)
    force = 0.2 * pilot.dynamics.weight if flies else 0.15 * pilot.capability.spare[0, 1]
    run(pilot, plant, settling)
    rest = run(pilot, plant, settling)
    plant.push(np.eye(3)[axis] * force)
    return run(pilot, plant, settling).furthest(rest.positions.mean(axis=0)), rest.thrust_noise


def pool(build: Build, name: str, seed: int = 0, seconds: float = 60.0) -> Run:
    """At rest, after settling."""
    slow = {"odometry.rate": 30.0}
    pilot = holding(build, name, slow)
    plant = Plant(Vehicle.load(name, slow, {"plant": {"preset": "pool", "seed": seed}}))
    run(pilot, plant, 10.0)
    return run(pilot, plant, seconds)


def waves(
    build: Build, declared: dict[str, float], heaving: float, **truth: Any
) -> tuple[float, float]:
    """The worst thruster's RMS swing over its limit, and how far the ship strays.

    As in dynamic positioning's usual model, motion of amplitude `heaving` at 8 s is added to x and
    y, with a degree of yaw. A current sets the ship off all along.
    """
    pilot = holding(build, SHIP, declared)
    conditions = NOISE | {"rate_noise": 1e-3, "current": [0.2, 0.2, 0.0]} | truth
    plant, offsets = Plant(Vehicle.load(SHIP, {"plant": conditions})), []

    def sense() -> State:
        state, phase, frequency = plant.odometry(), tau * plant.time / 8, tau / 8
        offset, speed = heaving * sin(phase), heaving * frequency * cos(phase)
        way, swing = np.array([0.6, 0.8, 0.0]), radians(2.0)
        attitude = about(UP, swing * offset) * Rotation(*state.orientation)
        offsets.append(way * offset)
        return State(
            state.position + way * offset,
            attitude,
            state.linear_velocity + way * speed,
            np.add(state.angular_velocity, UP * (swing * speed)),
        )

    run(pilot, plant, 200.0, sense)
    late = run(pilot, plant, 200.0, sense)
    limits = [thruster.max_force for thruster in pilot.vehicle.thrusters]
    return float((late.forces.std(axis=0) / limits).max()), late.furthest(
        -np.array(offsets[-2000:])
    )


def push_table() -> None:
    sys.path.append(str(Path(__file__).parent.parent / "test"))
    from support.generated import generate  # type: ignore[import-not-found]

    sources = {name: name for name in ("x500", "firefly", "bluerov2_heavy", "bluerov2")}
    for kind in ("multirotor", "omnicopter", "rov"):
        for seed in range(4):
            source = generate(kind, seed)
            sources[f"{kind}, {source['body']['mass']:.4g} kg"] = source

    def row(name: str) -> list[str]:
        cases = [(0, 0.02, 0), (0, 0.02, 1), (0, 0.02, 2), (2, 0.02, 1), (0, 0.04, 2)]
        old, new = (
            np.array([push(b, sources[name], *c) for c in cases]) for b in (released, today)
        )
        less, noise = old[:, 0] / new[:, 0], new[:3, 1].mean() / old[:3, 1].mean()
        level = f"{less[:3].min():.2f} to {less[:3].max():.2f}"
        return [name, f"{new[:3, 0].max():.3f}", level, *(f"{x:.2f}" for x in (*less[3:], noise))]

    less = ["Times less: level", "upward", "level, twice the delay"]
    header = ["Vehicle", "Moved (m)", *less, "Thrust noise, over the release's"]
    print_table(header, map(row, sources))


def pool_table() -> None:
    def row(name: str, build: Build) -> list[str]:
        runs = [pool(build, name, seed) for seed in range(3)]
        buzz, strayed = max(one.buzz for one in runs), max(one.furthest() for one in runs)
        return [name, build.__name__, f"{buzz:.2f}", f"{100 * strayed:.1f}"]

    rows = (
        row(name, build) for name in ("bluerov2", "bluerov2_heavy") for build in (today, released)
    )
    print_table(["Vehicle", "Autopilot", "Change of thrust a step (N)", "Holds within (cm)"], rows)


def waves_table() -> None:
    def row(sea: str, period: float | None) -> list[str]:
        build, declared = (today, {"environment.wave_period": period}) if period else (released, {})
        truth = {"waves": {"height": 0.5, "period": 8.0, "direction": 0.9, "spectrum": sea}}
        added = sea == "added to odometry"
        swing, strayed = (
            waves(build, declared, 0.5) if added else waves(build, declared, 0, **truth)
        )
        return [sea, f"{period} s" if period else "released", f"{swing:.1%}", f"{strayed:.2f}"]

    seas = ("added to odometry", "regular", "jonswap")
    rows = (row(sea, period) for sea in seas for period in (7.04, 8.96, None))
    print_table(["Waves", "Declared period", "Thrust swing", "Keeps within (m)"], rows)


if __name__ == "__main__":
    tables = {"push": push_table, "pool": pool_table, "waves": waves_table}
    for table in sys.argv[1:] or tables:
        tables[table]()
