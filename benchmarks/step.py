"""A whole `Autopilot.step` beside a cvxpy re-solve, and the simulator beside real time."""

from time import perf_counter

import numpy as np
import peers
from common import print_setting, print_table, rounded
from disturbances import NOISE

from pid_thrust import Autopilot, Plant, State, Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.geometry import UP, about
from pid_thrust.sim.flight import Target
from pid_thrust.sim.loop import fly, hold

_TARGET = Target((6.0, 4.0, -2.0), about(UP, 2.0))
_STEPS, _TURN = 6000, 200
_TRUTH = {"plant": NOISE}


def started(vehicle: Vehicle) -> Autopilot:
    pilot = Autopilot(vehicle)
    pilot.arm()
    pilot.set_target(position=_TARGET.position, orientation=_TARGET.orientation)
    return pilot


def recorded(vehicle: Vehicle) -> list[State]:
    pilot, plant, states = started(vehicle), Plant(vehicle), []
    for tick in range(_STEPS):
        states.append(plant.odometry())
        command = pilot.step(tick / 100, states[-1])
        plant.command(command.forces, command.angles)
        plant.step(0.01)
    return states


def row(name: str) -> list[str]:
    """A second autopilot replays a flight exactly, in turns with cvxpy."""
    vehicle = Vehicle.load(name, _TRUTH)
    states, pilot, resolve = recorded(vehicle), started(vehicle), peers.cvxpy_resolve(vehicle)
    ours, theirs, arrived = [], [], []
    for tick, state in enumerate(states):
        start = perf_counter()
        command = pilot.step(tick / 100, state)
        ours.append(perf_counter() - start)
        arrived.append(pilot.progress.arrived)
        for _ in range(10 * (tick % _TURN == 0)):
            start = perf_counter()
            resolve(command.requested)
            theirs.append(perf_counter() - start)
    times, peer, held = 1e6 * np.array(ours), 1e6 * np.median(theirs), np.array(arrived)
    start = perf_counter()
    fly(vehicle, hold(_TARGET, 30.0))
    speed = 30.0 / (perf_counter() - start)
    ratios = [np.median(times[~held]), np.median(times[held]), times.mean()]
    return [
        name,
        *map(rounded, np.percentile(times, [50, 99])),
        *(f"{peer / time:.1f}" for time in ratios),
        f"{speed:.0f}",
    ]


if __name__ == "__main__":
    print_setting()
    faster = ["Times faster than cvxpy: moving", "holding", "mean"]
    header = ["Vehicle", "p50 (µs)", "p99", *faster, "`sim` over real time"]
    print_table(header, map(row, shipped_vehicles()))
