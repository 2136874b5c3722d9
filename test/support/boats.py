"""Boats of any length, similar in Froude's sense to one of 3 m and 150 kg, and a voyage in one."""

from dataclasses import dataclass
from math import pi

import numpy as np

from pid_thrust import Vehicle
from pid_thrust.geometry import wrap
from support.generated import description
from support.vehicles import Loop

WATER = {"gravity": 0.0, "fluid_density": 1025.0}


def hull(length, coefficients):
    scale = length / 3
    body = {"mass": 150.0 * scale**3, "planar": True}
    if not coefficients:
        return body | {"size": [length, 1.2 * scale, 0.3 * scale]}
    turning = np.array([1, 1, 1, *[scale**2] * 3])
    return body | {
        "inertia": np.array([20.0, 100.0, 110.0]) * scale**5,
        "added_mass": np.array([15, 100, 0, 0, 0, 60]) * scale**3 * turning,
        "linear_damping": np.array([15, 80, 0, 0, 0, 60]) * scale**2.5 * turning,
        "quadratic_damping": np.array([30, 300, 0, 0, 0, 200 * scale]) * scale**2 * turning,
    }


def _boat(length, coefficients, thrusters, *overlays):
    """`thrusters` are the 3 m boat's: x, y, least and most force. A ship has less for its mass."""
    scale = length / 3
    force, lag = min(scale**3, scale**2.3), 0.2 * scale**0.5
    rows = [
        ([x * scale, y * scale, 0], [1, 0, 0], low * force, high * force, 0.0, lag)
        for x, y, low, high in thrusters
    ]
    rate = {"odometry.rate": float(np.clip(round(20 / scale**0.5), 5, 100))}
    return Vehicle.load(description(hull(length, coefficients), WATER, rows), rate, *overlays)


def outboard(length=3.0, limit=pi / 4, reverse=0.5, coefficients=False):
    rate = (3 / length) ** 0.5
    steering = {"axis": [0, 0, 1], "min_angle": -limit, "max_angle": limit, "max_rate": rate}
    motor = [(-1.4, 0.0, -300.0 * reverse, 300.0)]
    return _boat(length, coefficients, motor, {"thrusters.t0.steering": steering})


def twin(length=3.0, reverse=0.0, coefficients=False, astern=False):
    """Two fixed propellers. With `astern` there is a third, t2, which only pushes backward."""
    propellers = [(-1.3, y, -150.0 * reverse, 150.0) for y in (0.45, -0.45)]
    return _boat(length, coefficients, propellers + [(1.0, 0.0, -150.0, 0.0)] * astern)


@dataclass
class Voyage:
    loop: Loop
    times: np.ndarray
    positions: np.ndarray
    yaws: np.ndarray
    """Unwrapped."""

    @classmethod
    def of(cls, loop, duration):
        yaws = []
        positions = loop.run(duration, lambda: yaws.append(loop.yaw))
        return cls(loop, loop.dt * np.arange(1, len(yaws) + 1), positions, np.unwrap(yaws))

    def furthest(self, goal, since):
        return np.linalg.norm(self.positions[self.times >= since] - goal, axis=1).max()

    @property
    def turns(self):
        """Between the headings furthest to port and to starboard."""
        return np.ptp(self.yaws) / (2 * pi)

    def off_head_to(self, current, since):
        """The greatest angle between the bow and where the current comes from."""
        upstream = np.arctan2(-current[1], -current[0])
        return max(abs(wrap(yaw - upstream)) for yaw in self.yaws[self.times >= since])
