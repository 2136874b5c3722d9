"""A whole `Autopilot.step` beside a cvxpy re-solve, and the simulator beside real time."""

from itertools import count
from time import perf_counter

import numpy as np
import peers
from common import print_setting, print_table, rounded, time_together

from pid_thrust import Autopilot, State, Vehicle
from pid_thrust.geometry import UP, about
from pid_thrust.sim.flight import Target
from pid_thrust.sim.loop import fly, hold

_TARGET = Target((6.0, 4.0, -2.0), about(UP, 2.0))
_DURATION = 20.0


def row(name: str) -> list[str]:
    """The steps replay a noisy flight, most of it a move, to and fro."""
    vehicle = Vehicle.load(name, {"plant": {"position_noise": 1e-3, "velocity_noise": 1e-3}})
    start = perf_counter()
    flight = fly(vehicle, hold(_TARGET, _DURATION))
    speed = _DURATION / (perf_counter() - start)
    states = [State(r[1:4], r[4:8], r[8:11], r[11:14]) for r in flight.states]
    pilot, ticks = Autopilot(vehicle), count()
    pilot.arm()

    def step(state: State) -> None:
        if (tick := next(ticks)) % len(states) == 0:
            goal = states[0 if tick // len(states) % 2 else -1]
            pilot.set_target(position=goal.position, orientation=goal.orientation)
        pilot.step(tick / 100, state)

    wrenches = list(flight.forces @ peers.layout_of(vehicle)[0].T)
    times = time_together(
        {
            "ours": (step, states),
            "cvxpy": (peers.cvxpy_resolve(vehicle), wrenches),
        }
    )
    p50, p99 = np.percentile(times["ours"], [50, 99])
    return [
        name,
        rounded(p50),
        rounded(p99),
        f"{np.median(times['cvxpy']) / p50:.0f}",
        f"{speed:.0f}",
    ]


if __name__ == "__main__":
    print_setting()
    header = ["Vehicle", "Step p50 (µs)", "p99", "Times faster than cvxpy", "`sim` over real time"]
    print_table(header, map(row, ["bluerov2_heavy", "x500", "astrobee", "otter", "milliampere"]))
