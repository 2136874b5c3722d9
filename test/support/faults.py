"""A closed loop whose odometry can be made to lie."""

from dataclasses import replace

import numpy as np

from pid_thrust import Vehicle
from pid_thrust.estimation.conventions import Conventions
from pid_thrust.geometry import UP, ZERO, Rotation, Vector, about
from support.vehicles import REAL, Loop


class FaultyLoop(Loop):
    """`fault` changes each state on its way to the autopilot. It has hovered for `settle` s."""

    def __init__(self, name, *truth, told=(), settle=3.0):
        super().__init__(Vehicle.load(name, *told), *(truth or [REAL]))
        self.fault, self.modes = None, set()
        self.plant.odometry = self._odometry
        self.run(settle)
        self.modes.clear()

    def _odometry(self):
        self.modes.add(self.pilot.mode)
        state = self.plant.receive()
        return self.fault(state) if self.fault and state else state

    def suffer(self, fault, duration):
        """Returns the positions while the fault lasts."""
        self.fault = fault
        path = self.run(duration)
        self.fault = None
        return path

    def until(self, condition, longest, each_step=None):
        """Whether the condition came true within so many s."""
        end = self.plant.time + longest
        while not condition() and self.plant.time < end:
            self.run(self.dt, each_step)
        return condition()

    @property
    def tilt(self):
        return np.arccos(min(Rotation(*self.plant.state.orientation).vertical().z, 1.0))


def silent(_):
    return None


def offset(field, by):
    return lambda state: replace(state, **{field: np.add(getattr(state, field), by)})


def reframed(by=ZERO, yaw=0.0):
    """The world frame is turned, and then moved."""
    turn = about(UP, yaw)
    return lambda state: replace(
        state,
        position=turn @ Vector(*state.position) + by,
        orientation=turn * Rotation(*state.orientation),
    )


def misturned(angle, axis=UP, twist="body"):
    """The attitude alone is wrong. Velocity is measured in the `body`, as by a DVL, or in the
    `world`, as by a GPS, and then brought into the body frame by that wrong attitude."""

    def fault(state):
        true = Rotation(*state.orientation)
        wrong, velocity = about(axis, angle) * true, Vector(*state.linear_velocity)
        if twist == "world":
            velocity = wrong.inverse() @ (true @ velocity)
        return replace(state, orientation=wrong, linear_velocity=velocity)

    return fault


def mirrored(part):
    """North-east-down is given as east-north-up: in the `position` alone, in the position and the
    `velocity` that a GPS gives, or in `all` of the state, which has a forward-right-down body."""
    ned = Conventions(ned=True, frd=True)

    def fault(state):
        if part == "all":
            return ned.write(state)
        attitude, velocity = Rotation(*state.orientation), Vector(*state.linear_velocity)
        if part == "velocity":
            velocity = attitude.inverse() @ ned.world(attitude @ velocity)
        return replace(state, position=ned.world(state.position), linear_velocity=velocity)

    return fault


def knowing(position="", velocity=""):
    """Only these axes, such as "z", are measured, besides attitude and rate."""
    known = [tuple(axis in axes for axis in "xyz") for axes in (position, velocity)]
    return lambda state: replace(state, position_known=known[0], velocity_known=known[1])
