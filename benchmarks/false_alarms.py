"""A rough hour on each shipped vehicle, with nothing broken: how often is a thruster blamed?"""

import argparse
from dataclasses import dataclass

import numpy as np
from common import print_table

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.geometry import rotate
from pid_thrust.vehicle.layout import wrench_matrix

_TRUTH = {"model_error": 0.1, "position_noise": 1e-3, "velocity_noise": 1e-3, "rate_noise": 1e-3}


@dataclass
class Ordeal:
    findings: set[str]
    saturated: float
    on_floor: float
    tested: float
    """These three are shares of the time."""


def ordeal(name: str, duration: float, seed: int = 0) -> Ordeal:
    """Every 10 s comes a new target, some under the floor, and a new current. There is also a push,
    which half the time is just what a failed thruster would leave out, or else a tether's pull."""
    random = np.random.default_rng(seed)
    vehicle = Vehicle.load(name, {"guidance.effort": 0.9, "plant": _TRUTH | {"floor": -2.0}})
    pilot, plant = Autopilot(vehicle), Plant(vehicle)
    strengths = np.array([thruster.strength for thruster in vehicle.thrusters])
    effects = wrench_matrix(vehicle.thrusters, vehicle.body.center_of_mass) * strengths
    if vehicle.environment.gravity and not vehicle.body.volume:
        strengths, effects = strengths / 2, effects / 2  # Half its thrust only holds it up.
    size = np.abs([thruster.position for thruster in vehicle.thrusters]).max()
    findings, counts = set[str](), np.zeros(3)
    for _ in range(round(duration / 10)):
        if pilot.mode == "disarmed":  # At the start, or overturned on the floor and picked up.
            time, plant = plant.time + 1.0, Plant(vehicle)
            plant.time = time
            pilot.step(time, plant.odometry())
            pilot.arm()
        pilot.set_target(position=random.uniform(-3, 3, 3), yaw=random.uniform(-3, 3))
        plant.set_current(random.uniform(-0.2, 0.2, 3) * [1, 1, 0])
        start, length = random.uniform(0, 6), random.uniform(0.2, 4)
        shares = random.uniform(-0.25, 0.25, len(strengths))
        if random.random() < 0.5:
            shares = np.eye(len(strengths))[random.integers(len(strengths))] * -random.uniform(
                0.1, 0.5
            )
        push, tethered = effects @ shares, random.random() < 0.4
        anchor, eye = random.uniform(-5, 5, 3), random.uniform(-size, size, 3) / 2
        for step in range(1000):
            if step % 5 == 0:
                x, y, z, w = plant.state.orientation
                force, torque = (
                    np.array(rotate((x, y, z, w), part)) for part in push.reshape(2, 3)
                )
                if tethered:
                    line = anchor - plant.state.position
                    force = 0.3 * strengths.mean() * line / 5 * min(step / 300, 1.0)
                    torque = np.cross(np.array(rotate((x, y, z, w), tuple(eye))), force)
                acts = tethered or start < step / 100 < start + length
                plant.push(force * acts, torque * acts)
            command = pilot.step(plant.time, plant.odometry())
            plant.command(command.forces, command.angles)
            plant.step(0.01)
            if step % 10 == 0:
                findings.update(pilot.findings)
                short = np.abs(command.requested - command.achieved).max() > 0.01 * strengths.max()
                counts += [short, plant.state.position[2] < -1.999, pilot.testing is not None]
    return Ordeal(findings, *(counts / (10 * duration)))


def row(name: str, minutes: float) -> list[str]:
    result = ordeal(name, 60 * minutes)
    shares = (f"{share:.1%}" for share in (result.saturated, result.on_floor, result.tested))
    return [name, "; ".join(sorted(result.findings)) or "none", *shares]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vehicles", nargs="*", default=list(shipped_vehicles()))
    parser.add_argument("--minutes", type=float, default=60.0)
    given = parser.parse_args()
    header = ["Vehicle", "False alarms", "Saturated", "On the floor", "Testing a thruster"]
    print_table(header, (row(name, given.minutes) for name in given.vehicles))
