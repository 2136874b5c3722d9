"""Small vehicles whose answers can be worked by hand, and a loop to fly them in."""

import numpy as np

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.geometry import yaw_of
from support.generated import description

SPACE = {"gravity": 0.0, "fluid_density": 0.0}

BOAT_FILE = """\
/**:
  ros__parameters:
    body:
      mass: 20.0
      inertia: [1.0, 2.0, 3.0]
      planar: true
    thrusters:
      names: [left, right]
      left:
        position: [0.0, 0.5, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -40.0
        max_force: 40.0
      right:
        position: [0.0, -0.5, 0.0]
        direction: [1.0, 0.0, 0.0]
        min_force: -40.0
        max_force: 40.0
"""


def boat(low=-40.0, high=40.0, *overlays):
    """Two thrusters along +x: t0 on the left at y = 0.5 m, t1 on the right."""
    rows = [([0, y, 0], [1, 0, 0], low, high, 0.0, 0.1) for y in (0.5, -0.5)]
    body = {"mass": 20.0, "inertia": [1.0, 2.0, 3.0], "planar": True}
    return Vehicle.load(description(body, SPACE, rows), *overlays)


def block(*overlays, lag=0.0):
    """2 kg in empty space, with one 10 N thruster along x through its centre."""
    rows = [([0, 0, 0], [1, 0, 0], -10.0, 10.0, 0.0, lag)]
    body = {"mass": 2.0, "inertia": [0.1, 0.2, 0.3]}
    return Vehicle.load(description(body, SPACE, rows), *overlays)


def each(vehicle, *overlays, **keys):
    """The vehicle with these keys given to every thruster."""
    return vehicle.overlaid(*overlays, {"thrusters": dict.fromkeys(vehicle.thruster_names, keys)})


def limits(vehicle):
    return np.array([(t.min_force, t.max_force) for t in vehicle.thrusters]).T


def matrix(vehicle):
    """The wrench matrix about the centre of mass, worked out apart from the package's."""
    arms = np.array([t.position for t in vehicle.thrusters]) - vehicle.body.center_of_mass
    directions = np.array([t.direction for t in vehicle.thrusters])
    reaction = directions * [[t.torque_per_force] for t in vehicle.thrusters]
    return np.hstack([directions, np.cross(arms, directions) + reaction]).T


class Loop:
    """An armed autopilot on a plant. `truth` overlays make the plant differ from the file."""

    def __init__(self, vehicle, *truth, start=None):
        vehicle = Vehicle.load(vehicle) if isinstance(vehicle, str) else vehicle
        self.pilot, self.plant = Autopilot(vehicle), Plant(vehicle.overlaid(*truth), start)
        self.dt = 1 / vehicle.odometry.rate
        assert self.pilot.arm().accepted

    def run(self, duration, each_step=None):
        """Returns the positions on the way."""
        positions = []
        for _ in range(round(duration / self.dt)):
            if each_step:
                each_step()
            self.command = self.pilot.step(self.plant.time, self.plant.odometry())
            self.plant.command(self.command.forces, self.command.angles)
            self.plant.step(self.dt)
            positions.append(self.position)
        return np.array(positions)

    @property
    def position(self):
        return np.array(self.plant.state.position)

    @property
    def yaw(self):
        return yaw_of(self.plant.state.orientation)


def ship(forward=600.0, backward=200.0, sideways=200.0, planar=False, lag=0.1):
    """400 kg in empty space, with pairs of side thrusters. With no `sideways` it has wheels."""
    x, y, z = np.eye(3)
    rows = [([0, 0, 0], x, -backward, forward, 0.0, lag)]
    if sideways:
        pairs = [(x, y)] if planar else [(x, y), (x, z), (y, z)]
        rows += [
            (side * arm, push, -sideways / 2, sideways / 2, 0.0, lag)
            for arm, push in pairs
            for side in (2, -2)
        ]
    else:
        rows += [
            ([0, 0, 0], axis, -1e-3, 1e-3, 2e5, lag) for axis in ([z] if planar else [x, y, z])
        ]
    body = {"mass": 400.0, "inertia": [200.0, 300.0, 300.0], "planar": planar}
    return Vehicle.load(description(body, SPACE, rows))


def settled(path, target, near=0.05):
    """When a path at 100 Hz was near the target for good."""
    return 0.01 * (np.flatnonzero(np.linalg.norm(path - target, axis=1) > near)[-1] + 1)


REAL = {"plant": {"model_error": 0.1, "position_noise": 1e-3, "velocity_noise": 1e-3}}
"""Conditions for a plant: heavier than its file, and noisy."""


def flying(name, *overlays, truth=()):
    """A loop that has held its place long enough to have learnt its trim."""
    loop = Loop(Vehicle.load(name, *overlays), REAL, *truth)
    loop.run(4)
    return loop
