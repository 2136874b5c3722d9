"""The flights by which gains are judged."""

import numpy as np

from pid_thrust.autopilot import Autopilot
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import UP, Rotation, about
from pid_thrust.sim.flight import Flight, Target
from pid_thrust.sim.loop import Craft

_PLANTS = ((0.15, 1.3, 1.5, 2e-3), (-0.15, 1.0, 1.0, 1e-3))
"""The error in mass, the lag and the delay over the file's, and the noise."""


def trial(vehicle: Vehicle, truth: Vehicle | None = None, seed: int = 0) -> list[Flight]:
    """On each of a few plants it makes a move, and is then pushed and twisted on its target."""
    random, vehicle = np.random.default_rng(seed), vehicle.overlaid({"health.detection": "off"})
    pilot, flights = Autopilot(truth or vehicle), []
    able, inertias = pilot.capability, pilot.dynamics.per_axis
    slowest = min(loop.bandwidth for loop in pilot.design.travel[:2])
    beat = float(np.clip(max(12 / slowest, 4 * pilot.design.travel[0].acceleration ** -0.5), 5, 40))
    reach = np.array([loop.acceleration for loop in (*pilot.design.travel, *pilot.design.turning)])
    felt = [axis in able.driven or (able.tilts and axis < 3) for axis in range(6)]
    if able.nose and able.nose.needed:
        felt[:3] = [False] * 3  # It could not push back at once.
    for error, lag, delay, noise in _PLANTS:
        lags = {
            t.name: {"time_constant": min(lag * t.time_constant, 60)}
            for t in (truth or vehicle).thrusters
        }
        noises = dict.fromkeys(("position_noise", "velocity_noise", "rate_noise"), noise)
        plant = noises | {"model_error": error, "delay": min(delay * vehicle.odometry.delay, 5)}
        start = {"seed": seed, "position": [0, 0, 0], "yaw": 0, "floor": None}
        craft = Craft(
            vehicle,
            (truth or vehicle).overlaid({"thrusters": lags, "plant": plant | start}),
            detailed=True,
        )
        x, y, z = vehicle.fence.nearest(tuple(random.uniform(-1.0, 1.0, 3).tolist()))
        attitude = about(UP, random.uniform(-1.0, 1.0)) * able.upright
        craft.aim(Target((x, y, z * (not vehicle.body.planar)), attitude))
        push = 0.15 * reach * inertias * felt * random.choice([-1.0, 1.0], 6)
        for share in (0.0, 1.0, 0.0):
            craft.plant.push(share * push[:3], share * push[3:])
            for _ in range(round(beat * vehicle.odometry.rate)):
                craft.step()
        flights.append(craft.recorder.flight())
    return flights


def tracking_error(flight: Flight) -> float:
    """Root mean square, in m, once the move is over. A radian counts as the vehicle's size."""
    rows, target = slice(len(flight.times) // 3, None), flight.legs[-1].target
    size = 2 * max(np.linalg.norm(thruster.position) for thruster in flight.vehicle.thrusters)
    wanted = Rotation(*target.orientation)
    turns = [Rotation(*q).turn_to(wanted) for q in flight.orientations[rows][::5].tolist()]
    offsets = flight.positions[rows] - target.position
    yaws = np.array(turns)[:, 2]
    return float(np.sqrt(np.mean(offsets**2) * 3 + size**2 * np.mean(yaws**2)))
