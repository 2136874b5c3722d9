"""Generated vehicles of every layout, each sent to a target under a rough preset."""

import argparse
import sys
from collections import Counter
from math import acos, degrees, dist, pi
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import print_table

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.geometry import Rotation, clamp
from pid_thrust.tuning.obstacles import obstacles

_SENSED = {"motion_capture": 0.05, "pool": 0.1, "sea": 0.6, "outdoors": 1.0}
"""In m: how near the true position can be held, on each preset's sensors and in its weather."""
_TUMBLED = pi / 3
REACHED, FORETOLD, FAILED = "reached", "foretold", "failed"


class Trial(NamedTuple):
    seed: int
    family: str
    layout: str
    mass: float
    preset: str
    verdict: str
    warned: list[str]
    """What `check` said that it cannot do."""
    trouble: str
    time: float


def trial(seed: int) -> Trial:
    sys.path.append(str(Path(__file__).parent.parent / "test"))
    from support.layouts import any_vehicle  # type: ignore[import-not-found]

    family, layout, file = any_vehicle(seed)
    vehicle = Vehicle.load(file)
    pilot = Autopilot(vehicle)
    warned, (trouble, time) = (
        obstacles(ModelBuilder(vehicle).model),
        fly(pilot, Plant(vehicle), seed),
    )
    verdict = REACHED if not trouble else FORETOLD if warned else FAILED
    what = family, layout, vehicle.body.mass, vehicle.plant.preset
    return Trial(seed, *what, verdict, warned, trouble, time)


def fly(pilot: Autopilot, plant: Plant, seed: int) -> tuple[str, float]:
    """What went wrong, if anything, and when the order ended. The target is 5 m and six times the
    longest thruster arm away. It must be truly near on arrival, and still be a quarter later."""
    vehicle, random = pilot.vehicle, np.random.default_rng(seed)
    arm = max(
        dist(thruster.position, vehicle.body.center_of_mass) for thruster in vehicle.thrusters
    )
    bearing, climb = random.uniform(-pi, pi), 0.0 if vehicle.body.planar else random.uniform(0, 0.5)
    way = np.array(
        [np.cos(bearing) * np.cos(climb), np.sin(bearing) * np.cos(climb), np.sin(climb)]
    )
    goal = np.add(vehicle.plant.position, (5 + 6 * arm) * way)
    model = ModelBuilder(vehicle).model
    near = max(_SENSED[vehicle.plant.preset], 0.1 * arm, model.arrival_radius)
    turning = model.engine.half_turn if model.engine and model.engine.needed else 0.0
    if not (answer := pilot.arm()).accepted:
        return f"not armed: {answer.reason}", 0.0
    order, dt = pilot.set_target(position=goal, tolerance=near).id, 1 / vehicle.odometry.rate
    assert order is not None
    upright = bool(pilot.dynamics.weight)
    end, arrived = 150.0 + 60.0 * arm + 4 * turning, 0.0
    while plant.time < end:
        command = pilot.step(plant.time, plant.receive())
        plant.command(command.forces, command.angles)
        plant.step(dt)
        tilt = acos(clamp(Rotation(*plant.state.orientation).vertical().z, -1.0, 1.0))
        if upright and tilt > _TUMBLED:
            return f"tilted {degrees(tilt):.0f}°", plant.time
        if pilot.mode == "failsafe" or (outcome := pilot.outcome(order)).status == "aborted":
            return pilot.reason or pilot.outcome(order).reason, plant.time
        off = dist(plant.state.position, goal)
        if not arrived and outcome.status == "arrived":
            arrived, end = plant.time, 1.25 * plant.time + 5.0
            if off > 2 * near:
                return f"said that it had arrived, {off:.2g} m off", plant.time
    if not arrived:
        return f"still {off:.2g} m off, of {near:.2g} m. {outcome.reason}", plant.time
    if off > 2 * near:
        return f"arrived, and was then {off:.2g} m off", plant.time
    return "; ".join(pilot.findings), arrived


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 200), metavar=("FIRST", "END"))
    trials = [trial(seed) for seed in range(*parser.parse_args().seeds)]
    counts = Counter((one.family, one.verdict) for one in trials)
    needless = Counter(one.family for one in trials if one.verdict == REACHED and one.warned)
    print_table(
        ["Family", "Reached", "of those, despite `check`", "`check` said why not", "Failed"],
        (
            [
                name,
                counts[name, REACHED],
                needless[name],
                counts[name, FORETOLD],
                counts[name, FAILED],
            ]
            for name in dict.fromkeys(one.family for one in trials)
        ),
    )
    print_table(
        ["Seed", "Layout", "Mass (kg)", "Preset", "What happened", "What `check` said"],
        (
            [
                one.seed,
                one.layout,
                f"{one.mass:.3g}",
                one.preset,
                one.trouble,
                "; ".join(one.warned),
            ]
            for one in trials
            if one.verdict != REACHED
        ),
    )
