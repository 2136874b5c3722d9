"""A circle and a figure of eight on RotorPy's quadrotors, beside RotorPy's SE3Control.

Needs `pip install --no-deps rotorpy==3.0.0`. Ours is given no gains, and `guidance.max_tilt: 1.2`.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import wind
from common import print_table
from rotorpy.controllers.quadrotor_control import SE3Control
from rotorpy.vehicles.crazyflie_params import quad_params as CRAZYFLIE
from rotorpy.vehicles.hummingbird_params import quad_params as HUMMINGBIRD
from rotorpy.vehicles.multirotor import Multirotor

from pid_thrust import Autopilot, State, Vehicle
from pid_thrust.geometry import Rotation, Vector
from pid_thrust.signals import Array

QUADS = {"Crazyflie": CRAZYFLIE, "Hummingbird": HUMMINGBIRD}
_PERIOD, _RADIUS, _RAMP, _AT_SPEED = 0.01, 3.0, 3.0, 8.0
_LOST = 0.5
"""In m. With a larger RMS error, a controller has lost the path."""


@dataclass(frozen=True)
class Case:
    quad: str = "Crazyflie"
    shape: str = "circle"
    speed: float = 5.0
    """The greatest along the shape."""
    ramp: bool = True
    """If not, the vehicle starts level and at speed."""
    drag: bool = False
    """Whether our file has it."""
    declared: float = 0.0
    delay: float = 0.0
    noisy: bool = False
    spacing: float = 0.05
    velocities: bool = True
    mass_error: float = 0.0

    @property
    def duration(self) -> float:
        return _RAMP * self.ramp + _AT_SPEED

    def position(self, t: Any) -> Array:
        if self.ramp:  # The speed rises as a smoothstep.
            u = np.clip(t / _RAMP, 0.0, 1.0)
            t = _RAMP * (u**3 - u**4 / 2) + np.maximum(t - _RAMP, 0.0)
        if self.shape == "circle":
            angle = t * self.speed / _RADIUS
            return _RADIUS * np.stack([np.sin(angle), 1 - np.cos(angle), 0 * angle], axis=-1)
        angle = t * self.speed / (_RADIUS * np.sqrt(2))  # Gerono's lemniscate.
        return _RADIUS * np.stack([np.sin(angle), np.sin(2 * angle) / 2, 0 * angle], axis=-1)

    def velocity(self, t: Any) -> Array:
        return (self.position(t + 1e-4) - self.position(t - 1e-4)) / 2e-4

    def acceleration(self, t: Any) -> Array:
        return (self.velocity(t + 1e-3) - self.velocity(t - 1e-3)) / 2e-3


def hover_speed(quad: dict[str, Any]) -> float:
    return float(np.sqrt(quad["mass"] * 9.81 / 4 / quad["k_eta"]))


def vehicle(case: Case) -> Vehicle:
    quad = QUADS[case.quad]
    told = {"guidance.max_tilt": 1.2, "body.mass": quad["mass"] * (1 + case.mass_error)}
    if case.drag:
        rotors = 4 * hover_speed(quad) * np.array([quad["k_d"], quad["k_d"], quad["k_z"]])
        told["body.linear_damping"] = [*rotors, 0, 0, 0]
        told["body.quadratic_damping"] = [quad["c_Dx"], quad["c_Dy"], quad["c_Dz"], 0, 0, 0]
    return Vehicle.load(wind.description(case.declared, quad), told)


def ours(case: Case, notes: set[str]) -> wind.Control:
    """`notes` gets whatever the autopilot has to say: a report, a failsafe or a finding."""
    pilot = Autopilot(vehicle(case))
    times = np.arange(0.0, case.duration + case.spacing, case.spacing)
    pilot.arm()
    answer = pilot.track(
        times, case.position(times), case.velocity(times) if case.velocities else None
    )
    notes.add("slowed down" * bool(answer.infeasible))

    def control(t: float, seen: dict[str, Array]) -> Array:
        velocity = Rotation(*seen["q"]).inverse() @ Vector(*seen["v"])
        command = pilot.step(t, State(seen["x"], seen["q"], velocity, seen["w"]))
        notes.update([pilot.reason, pilot.dropped, *pilot.findings])
        return command.forces

    return control


def theirs(case: Case) -> wind.Control:
    quad = QUADS[case.quad]
    peer = SE3Control(quad | {"mass": quad["mass"] * (1 + case.mass_error)})

    def control(t: float, seen: dict[str, Array]) -> Array:
        goal = {"x": case.position(t), "x_dot": case.velocity(t), "x_ddot": case.acceleration(t)}
        return peer.update(t, seen, goal | {"yaw": 0.0, "yaw_dot": 0.0})["cmd_motor_thrusts"]

    return control


def errors(case: Case, control: wind.Control) -> Array:
    """From where the trajectory is to where the vehicle is, at each step."""
    quad, random = QUADS[case.quad], np.random.default_rng(0)
    state = {name: np.zeros(3) for name in ("x", "w", "wind")}
    state |= {"v": case.velocity(0.0), "q": np.eye(4)[3]}
    state["rotor_speeds"] = np.full(4, hover_speed(quad))
    plant = Multirotor(quad, state, control_abstraction="cmd_motor_thrusts")
    late = round(case.delay / _PERIOD)
    before = (state | {"x": state["v"] * k * _PERIOD} for k in range(-late, 1))
    history, path = deque(before, late + 1), []
    for t in (times := np.arange(0.0, case.duration, _PERIOD)):
        path.append(state["x"])
        thrusts = control(t, wind.with_noise(history[0], random) if case.noisy else history[0])
        history.append(state := plant.step(state, {"cmd_motor_thrusts": thrusts}, _PERIOD))
    return path - case.position(times)


def rms(case: Case, control: wind.Control) -> float:
    """Over the time at speed."""
    at_speed = errors(case, control)[-round(_AT_SPEED / _PERIOD) :]
    return float(np.sqrt((at_speed**2).sum(axis=1).mean()))


def compared(case: Case) -> str:
    notes: set[str] = set()
    figures = f"{rms(case, ours(case, notes)):.3f} / {rms(case, theirs(case)):.3f}"
    return "; ".join([figures, *filter(None, notes)])


def lost_at(case: Case, controller: Callable[[Case], wind.Control]) -> float:
    cases = (replace(case, speed=speed) for speed in count(5.0, 0.5))
    return next(one.speed for one in cases if not rms(one, controller(one)) < _LOST)


FLIGHTS = [Case(quad, shape) for quad in QUADS for shape in ("circle", "eight")]
SETUPS: dict[str, dict[str, Any]] = {
    "No drag in the file": {},
    "Drag in the file": {"drag": True},
    "A point every 0.4 s, no velocities": {"spacing": 0.4, "velocities": False},
    "Level and at speed at the start": {"ramp": False},
    "The same, a point every 0.01 s, no velocities": {
        "ramp": False,
        "spacing": 0.01,
        "velocities": False,
    },
    "20 ms of delay declared, and none there": {"declared": 0.02},
    "The same, level and at speed": {"declared": 0.02, "ramp": False},
    "Noisy, 20 ms late": {"declared": 0.02, "delay": 0.02, "noisy": True},
    "Noisy, 40 ms late": {"declared": 0.04, "delay": 0.04, "noisy": True},
    "Mass 10% too low in both controllers": {"mass_error": -0.1},
}

if __name__ == "__main__":
    names = [f"{case.quad}, {case.shape}" for case in FLIGHTS]
    print("RMS error in m at 5 m/s: ours / SE3Control's.\n")
    print_table(
        ["Set-up", *names],
        (
            [name, *(compared(replace(case, **setup)) for case in FLIGHTS)]
            for name, setup in SETUPS.items()
        ),
    )
    print(f"The least speed, in steps of 0.5 m/s, with an RMS error over {_LOST} m.\n")
    controllers = {"Ours": lambda case: ours(case, set()), "SE3Control": theirs}
    print_table(
        ["Controller", *names],
        ([name, *(lost_at(case, one) for case in FLIGHTS)] for name, one in controllers.items()),
    )
