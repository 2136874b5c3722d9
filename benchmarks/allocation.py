"""The allocator beside its peers: time, wrenches met, and memory."""

import argparse
import gc
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import peers
from common import print_setting, print_table, rounded, time_together

from pid_thrust import Allocator, Vehicle
from pid_thrust.signals import Array

HEAVY = Vehicle.load("bluerov2_heavy")


def random_vehicle(count: int) -> Vehicle:
    """Thrusters anywhere, pointing any way. Every third is one-way."""
    random = np.random.default_rng(count)
    thrusters = {
        f"t{i}": {
            "position": random.uniform(-0.5, 0.5, 3),
            "direction": random.normal(size=3),
            "min_force": -40.0 * bool(i % 3),
            "max_force": 50.0,
        }
        for i in range(count)
    }
    body = {"mass": 50.0, "inertia": [2.0, 2.0, 2.0]}
    return Vehicle.load({"body": body, "thrusters": {"names": [*thrusters], **thrusters}})


def to_the_edge(vehicle: Vehicle, wrenches: Array) -> Array:
    """Each wrench, scaled to lie on the envelope."""
    allocator = Allocator(vehicle, objective="direction")
    return np.array([allocator.allocate(1e4 * wrench).achieved for wrench in wrenches])


def sequences(vehicle: Vehicle, steps: int) -> dict[str, Array]:
    """Sines of 0.05 to 1 Hz sampled at 100 Hz, a tenth of them past the envelope; and shuffled."""
    random, effect = np.random.default_rng(0), peers.layout_of(vehicle)[0]
    rates, phases = random.uniform(0.05, 1.0, (6, 3)), random.uniform(0, 1, (6, 3))
    turns = np.arange(steps)[:, None, None] / 100 * rates + phases
    smooth = np.sin(2 * np.pi * turns).sum(axis=2) * np.linalg.norm(effect, axis=1)
    loads = np.linalg.norm(smooth, axis=1) / np.linalg.norm(to_the_edge(vehicle, smooth), axis=1)
    smooth /= np.percentile(loads, 90)
    return {"smooth": smooth, "random": random.permutation(smooth)}


def share_met(vehicle: Vehicle, allocate: peers.Allocate, count: int) -> str:
    """Of wrenches spread evenly from zero to the envelope, those met within 0.1% and within 5%."""
    random, (effect, low, high) = np.random.default_rng(1), peers.layout_of(vehicle)
    ways = random.normal(size=(count, 6)) * np.linalg.norm(effect, axis=1)
    wrenches = to_the_edge(vehicle, ways) * random.uniform(0.01, 1, (count, 1))
    errors = [effect @ np.clip(allocate(wrench), low, high) - wrench for wrench in wrenches]
    shares = np.linalg.norm(errors, axis=1) / np.linalg.norm(wrenches, axis=1)
    return f"{(shares < 1e-3).mean():.0%}, {(shares < 0.05).mean():.0%}"


def memory(make: Callable[[], peers.Allocate], wrench: Array) -> str:
    """What Python's allocator holds after one call, which leaves out what C libraries take."""
    gc.collect()
    tracemalloc.start()
    allocate = make()
    allocate(wrench)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return f"{held / 1e3:,.0f}"


def ours(vehicle: Vehicle) -> peers.Allocate:
    allocator = Allocator(vehicle)
    return lambda wrench: allocator.allocate(wrench).forces


def beside_peers(vehicle: Vehicle) -> list[list[str]]:
    count = len(vehicle.thrusters)
    makers = {
        "pid_thrust": ours,
        "cvxpy re-solve": peers.cvxpy_resolve,
        "scipy bvls": peers.bvls,
        "skadipy QP": peers.skadipy_qp,
        "pseudo-inverse, clipped": peers.pseudo_inverse,
        **({"ArduSub's table": peers.ardusub} if vehicle is HEAVY else {}),
    }
    made = {name: make(vehicle) for name, make in makers.items()}
    timed: dict[str, Any] = made | {"pid_thrust": Allocator(vehicle).allocate}
    inputs = sequences(vehicle, 3000 if count < 80 else 500)
    smooth, random = (
        time_together({name: (timed[name], list(wrenches)) for name in made})
        for wrenches in inputs.values()
    )
    return [
        [
            str(count),
            name,
            *(
                rounded(np.percentile(times[name], p))
                for times in (smooth, random)
                for p in (50, 99)
            ),
            f"{np.median(smooth[name]) / np.median(smooth['pid_thrust']):.3g}",
            share_met(vehicle, made[name], 1000 if count < 80 else 200),
            memory(partial(make, vehicle), inputs["smooth"][0]),
        ]
        for name, make in makers.items()
    ]


def options() -> list[list[str]]:
    def each(**keys: float) -> dict[str, Any]:
        return {"thrusters": dict.fromkeys(HEAVY.thruster_names, keys)}

    t200 = {"curve.table": "t200", "battery.voltage": 16.0}
    limited: list[dict[str, Any]] = [
        t200,
        {"allocation.max_power": 1200.0},
        each(slew_rate=500.0, deadband=0.0),
    ]
    cases: dict[str, list[dict[str, Any]]] = {
        "`l2`, default priority": [],
        "`l2`, weights": [{"allocation.weights": [1.0] * 6}],
        "`l1`": [{"allocation.objective": "l1"}],
        "`direction`": [{"allocation.objective": "direction"}],
        "`l2`, slew and power": limited,
        "`l1`, slew and power": [*limited, {"allocation.objective": "l1"}],
        "`direction`, slew and power": [*limited, {"allocation.objective": "direction"}],
        "`l2`, T200 deadband": [t200],
    }
    wrenches, rows = list(sequences(HEAVY, 3000)["smooth"]), []
    for name, overlays in cases.items():
        allocate = Allocator(HEAVY.overlaid(*overlays)).allocate
        if limited[0] in overlays:
            allocate = partial(allocate, dt=0.01)
        times = time_together(
            {"ours": (allocate, wrenches), "cvxpy": (peers.cvxpy_resolve(HEAVY), wrenches)}
        )
        p50, p99 = np.percentile(times["ours"], [50, 99])
        short = np.mean([np.abs(allocate(wrench).shortfall).max() > 0.01 for wrench in wrenches])
        rows.append(
            [
                name,
                f"{short:.0%}",
                rounded(p50),
                rounded(p99),
                f"{p99 / p50:.1f}",
                f"{np.median(times['cvxpy']) / p50:.0f}",
            ]
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[8, 24, 80, 256], help="thrusters")
    counts = parser.parse_args().counts
    warnings.simplefilter("ignore")  # Of the peers' solvers, whose misses the table shows.
    print_setting()
    print_table(
        ["Option", "Saturated", "p50 (µs)", "p99 (µs)", "p99 / p50", "Times faster than cvxpy"],
        options(),
    )
    header = [
        "Thrusters",
        "Allocator",
        "Smooth p50 (µs)",
        "p99",
        "Random p50 (µs)",
        "p99",
        "p50 / ours",
        "Met within 0.1%, 5%",
        "Memory (kB)",
    ]
    print_table(
        header,
        (row for n in counts for row in beside_peers(HEAVY if n == 8 else random_vehicle(n))),
    )


if __name__ == "__main__":
    main()
