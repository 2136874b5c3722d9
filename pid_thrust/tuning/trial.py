"""The flights by which gains are judged."""

import numpy as np

from pid_thrust.autopilot import Autopilot
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import UP, Rotation, about
from pid_thrust.signals import Array
from pid_thrust.sim.flight import Flight, Recorder, Target
from pid_thrust.sim.loop import Craft
from pid_thrust.tuning.margins import travel_loops

_PLANTS = ((0.15, 1.3, 1.5), (-0.15, 1.0, 1.0))
"""The error in mass, and the lag and the delay over the file's."""
_START = {"position": [0, 0, 0], "yaw": 0, "floor": None}
_RESTING_STEPS = 900
"""Enough to measure activity to about 5%, even if only every fifth has a new velocity."""


def trial(vehicle: Vehicle, truth: Vehicle, seed: int = 0, detailed: bool = False) -> list[Flight]:
    """On each of a few plants it makes a move, and is then pushed and twisted on its target."""
    random, vehicle = np.random.default_rng(seed), vehicle.overlaid({"health.detection": "off"})
    pilot, flights = Autopilot(truth), []
    able, inertias = pilot.capability, pilot.dynamics.per_axis
    reach = np.array([loop.acceleration for loop in (*pilot.design.travel, *pilot.design.turning)])
    felt = [axis in able.driven or (able.tilts and axis < 3) for axis in range(6)]
    moves = [any(felt[axis] for axis in able.level_axes)] * 2 + [felt[able.up_axis]]
    if able.nose and able.nose.needed:
        felt[:3] = [False] * 3  # It could not push back at once.
    for error, lag, delay in _PLANTS:
        lags = {t.name: {"time_constant": min(lag * t.time_constant, 60)} for t in truth.thrusters}
        plant = {
            "model_error": error,
            "delay": min(delay * vehicle.odometry.delay, 5),
            "seed": seed,
        }
        changes = {"thrusters": lags, "plant": plant | _START}
        craft = Craft(vehicle, truth.overlaid(changes), detailed)
        x, y, z = vehicle.fence.nearest(tuple((random.uniform(-1.0, 1.0, 3) * moves).tolist()))
        attitude = about(UP, random.uniform(-1.0, 1.0) * felt[3 + able.up_axis]) * able.upright
        craft.aim(Target((x, y, z * (not vehicle.body.planar)), attitude))
        push = 0.15 * reach * inertias * felt * random.choice([-1.0, 1.0], 6)
        for share in (0.0, 1.0, 0.0):
            craft.plant.push(share * push[:3], share * push[3:])
            for _ in range(_beat(pilot)):
                craft.step()
        flights.append(craft.recorder.flight())
    return flights


def at_rest(vehicle: Vehicle, truth: Vehicle) -> Flight:
    """It holds its place. The flight begins once the vehicle has settled."""
    vehicle = vehicle.overlaid({"health.detection": "off"})
    craft = Craft(vehicle, truth.overlaid({"plant": _START}), detailed=True)
    for _ in range(_beat(craft.pilot)):
        craft.step()
    craft.recorder = Recorder(vehicle)
    for _ in range(_RESTING_STEPS):
        craft.step()
    return craft.recorder.flight()


def thrust_activity(flight: Flight) -> Array:
    """For each thruster, the RMS change of its force from step to step, as a share of its limit."""
    changes = np.sqrt(np.mean(np.diff(flight.forces, axis=0) ** 2, axis=0))
    return np.divide(changes, [thruster.strength for thruster in flight.vehicle.thrusters])


def tracking_error(flight: Flight) -> float:
    """Root mean square, in m, once the move is over. A radian counts as the vehicle's size."""
    rows, target = slice(len(flight.times) // 3, None), flight.legs[-1].target
    size = 2 * max(np.linalg.norm(thruster.position) for thruster in flight.vehicle.thrusters)
    wanted = Rotation(*target.orientation)
    turns = [Rotation(*q).turn_to(wanted) for q in flight.orientations[rows][::5].tolist()]
    offsets = flight.positions[rows] - target.position
    yaws = np.array(turns)[:, 2]
    return float(np.sqrt(np.mean(offsets**2) * 3 + size**2 * np.mean(yaws**2)))


def _beat(pilot: Autopilot) -> int:
    """The steps that a move or a push takes to die away."""
    times = [max(12 / loop.bandwidth, 4 / loop.acceleration**0.5) for loop in travel_loops(pilot)]
    return round(float(np.clip(max(times, default=0.0), 5, 40)) * pilot.vehicle.odometry.rate)
