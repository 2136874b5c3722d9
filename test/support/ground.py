"""A flyer near the ground, and what it may meet there: a deck, a slung load, a snag."""

from dataclasses import replace
from itertools import groupby
from math import acos, cos, degrees, sin, tau
from typing import NamedTuple

import numpy as np

from pid_thrust import Autopilot, Plant, Vehicle
from pid_thrust.geometry import UP, ZERO, Rotation, Vector, clamp
from support.generated import description

G = 9.81
NOISY = {"position_noise": 0.002, "velocity_noise": 0.01, "attitude_noise": 0.002, "rate_noise": 0.01}  # fmt: skip
"""Keys of `plant` for a good estimator."""
BAROMETER = {"depth": {"rate": 25.0, "noise": 0.1}, "attitude_noise": 0.002, "rate_noise": 0.01}


class Moment(NamedTuple):
    time: float
    mode: str
    position: Vector
    """True, and from where the origin stands on level ground."""
    tilt: float
    """In degrees."""
    thrust: float
    """Over the file's weight."""


class Airfield:
    """A flyer on legs of its own size. `plant` has keys of that section, and `truth` any others.

    Set `seen` to change what the autopilot is told, and `each_step` to act on the way.
    """

    def __init__(self, vehicle="x500", *overlays, truth=(), legs=(), start=None, **plant):
        self.vehicle = vehicle = Vehicle.load(vehicle, *overlays)
        arm = max(np.hypot(*thruster.position[:2]) for thruster in vehicle.thrusters)
        usual = {"span": arm, "height": 0.6 * arm, "sag": 0.04 * arm}
        self.legs = legs = None if legs is None else usual | dict(legs)
        ground = {"floor": -legs["height"], "legs": legs} if legs else {"floor": 0.0}
        true = vehicle.overlaid({"plant": ground | plant}, dict(truth))
        self.pilot, self.plant = Autopilot(vehicle), Plant(true, start)
        self.mass = true.body.mass * (1 + true.plant.model_error)
        self.dt, self.log = 1 / vehicle.odometry.rate, []
        self.seen, self.each_step = lambda state: state, []

    def run(self, duration, until=None):
        """Returns the moments on the way. It ends early in the mode `until`."""
        start, plant = len(self.log), self.plant
        for _ in range(round(duration / self.dt)):
            for act in self.each_step:
                act()
            state = plant.receive()
            command = self.pilot.step(plant.time, state and self.seen(state))
            plant.command(command.forces, command.angles)
            plant.step(self.dt)
            up = Rotation(*plant.state.orientation) @ self.pilot.capability.up_body
            thrust = np.linalg.norm(command.achieved[:3]) / (self.vehicle.body.mass * G)
            place, tilt = Vector(*plant.state.position), degrees(acos(clamp(up.z, -1.0, 1.0)))
            self.log.append(Moment(plant.time, self.pilot.mode, place, tilt, thrust))
            if self.pilot.mode == until:
                break
        return self.log[start:]

    def armed(self, after=0.5):
        self.run(after)
        answer = self.pilot.arm()
        assert answer.accepted, answer.reason
        return self

    def aloft(self, height):
        self.armed().pilot.set_target(position=[0, 0, height])
        self.run(3 + height)
        return self

    @property
    def now(self):
        return self.log[-1]

    @property
    def modes(self):
        return [mode for mode, _ in groupby(moment.mode for moment in self.log)]

    def highest_on_the_ground(self):
        """The greatest true height in a mode that says that the vehicle is down."""
        return max(
            (m.position.z for m in self.log if m.mode in ("landed", "disarmed")), default=0.0
        )

    def snag(self, slack, foot=True):
        """Keys of `plant` for a cord from the ground to a foot, or to the body's origin."""
        half, height = self.legs["span"] / 2, self.legs["height"]
        end = [half, half, -height] if foot else [0.0, 0.0, 0.0]
        cord = {"length": slack, "anchor": end, "attachment": end}
        return {"tether": cord | {"stiffness": self.mass * G / self.legs["sag"]}}

    def on_deck(self, velocity=ZERO, heave=0.0, period=6.0):
        """The plant runs in the deck's frame, and odometry is in the world's."""
        velocity, w = Vector(*velocity), tau / period

        def seen(state):
            t, to_body = state.stamp, Rotation(*state.orientation).inverse()
            position = velocity * t + UP * (heave * sin(w * t)) + state.position
            twist = to_body @ (velocity + UP * (heave * w * cos(w * t))) + state.linear_velocity
            return replace(state, position=position, linear_velocity=twist)

        self.seen = seen
        self.each_step.append(
            lambda: self.plant.push(UP * (self.mass * heave * w**2 * sin(w * self.plant.time)))
        )
        return self

    def sling(self, mass, length):
        """Hang a load on a springy rope. It moves straight up and down, and rests on the ground."""
        stiffness = mass * G / 0.05
        height, climb = max(self.plant.state.position[2] - length - 0.05, 0.0), 0.0

        def pull():
            nonlocal height, climb
            state = self.plant.state
            stretch = state.position[2] - height - length
            rate = (Rotation(*state.orientation) @ state.linear_velocity).z - climb
            tension = max(stiffness * (stretch + 0.03 * rate), 0.0) if stretch > 0.0 else 0.0
            climb += (tension / mass - G) * self.dt
            height += climb * self.dt
            if height < 0.0:
                height = climb = 0.0
            self.plant.push(UP * -tension)

        self.each_step.append(pull)
        return self


def strayed(moments):
    """The furthest that the vehicle went sideways from where it was at first."""
    return max((m.position - moments[0].position).horizontal().norm() for m in moments)


def crazyflie():
    """A 30 g quadrotor of about the size and thrust of a Crazyflie."""
    half, signs = 0.043 / 2**0.5, [(1, 1), (1, -1), (-1, -1), (-1, 1)]
    rotors = [((x * half, y * half, 0), UP, 0.0, 0.144, 0.034 * x * y, 0.072) for x, y in signs]
    return description({"mass": 0.03, "inertia": [1.43e-5, 1.43e-5, 2.89e-5]}, {}, rotors)
