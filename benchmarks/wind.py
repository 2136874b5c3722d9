"""A 5 m/s wind step on RotorPy's Crazyflie, beside RotorPy's SE3Control and the first release.

Needs `pip install --no-deps rotorpy==3.0.0`. Ours is told of mass, inertia and rotors, not drag.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from common import print_table
from released import Build, released, today
from rotorpy.controllers.quadrotor_control import SE3Control
from rotorpy.vehicles.crazyflie_params import quad_params as CRAZYFLIE
from rotorpy.vehicles.multirotor import Multirotor

from pid_thrust import State
from pid_thrust.geometry import Rotation, Vector
from pid_thrust.signals import Array

_PERIOD, _CALM, _WINDY = 0.01, 4.0, 5.0
_NOISE = {"x": 0.002, "v": 0.01, "w": 0.01}
_ATTITUDE_NOISE = 0.002
Control = Callable[[float, dict[str, Array]], Array]
"""From the time and RotorPy's state to each rotor's thrust."""


def description(delay: float, quad: dict[str, Any] = CRAZYFLIE) -> dict[str, Any]:
    rotors = {
        name: {
            "position": position,
            "direction": [0, 0, 1],
            "min_force": 0.0,
            "max_force": quad["k_eta"] * quad["rotor_speed_max"] ** 2,
            "torque_per_force": sense * quad["k_m"] / quad["k_eta"],
            "time_constant": quad["tau_m"],
        }
        for (name, position), sense in zip(
            quad["rotor_pos"].items(), quad["rotor_directions"], strict=True
        )
    }
    return {
        "body": {"mass": quad["mass"], "inertia": [quad["Ixx"], quad["Iyy"], quad["Izz"]]},
        "odometry": {"rate": 1 / _PERIOD, "delay": delay},
        "thrusters": {"names": [*rotors], **rotors},
    }


def ours(build: Build, delay: float) -> Control:
    pilot = build(description(delay))
    pilot.arm()
    pilot.set_target(position=[0, 0, 1], yaw=0.0)

    def control(t: float, seen: dict[str, Array]) -> Array:
        velocity = Rotation(*seen["q"]).inverse() @ Vector(*seen["v"])
        return pilot.step(t, State(seen["x"], seen["q"], velocity, seen["w"])).forces

    return control


def theirs() -> Control:
    peer, still = SE3Control(CRAZYFLIE), np.zeros(3)
    goal = {"x": np.array([0, 0, 1.0]), "x_dot": still, "x_ddot": still, "yaw": 0.0, "yaw_dot": 0.0}
    return lambda t, seen: peer.update(t, seen, goal)["cmd_motor_thrusts"]


def with_noise(state: dict[str, Array], random: np.random.Generator) -> dict[str, Array]:
    seen = state | {key: random.normal(state[key], size) for key, size in _NOISE.items()}
    turn = Vector(*random.normal(0.0, _ATTITUDE_NOISE, 3))
    return seen | {"q": np.array(Rotation(*seen["q"]).turned(turn))}


def blown(control: Control, delay: float, noisy: bool) -> float:
    """How far the wind moves the vehicle from where it hovered."""
    hover = np.sqrt(CRAZYFLIE["mass"] * 9.81 / 4 / CRAZYFLIE["k_eta"])
    state = {name: np.zeros(3) for name in ("v", "w", "wind")}
    state |= {"x": np.array([0, 0, 1.0]), "q": np.eye(4)[3], "rotor_speeds": np.full(4, hover)}
    plant = Multirotor(CRAZYFLIE, state, control_abstraction="cmd_motor_thrusts")
    history, path = deque([state], round(delay / _PERIOD) + 1), []
    random, calm = np.random.default_rng(0), round(_CALM / _PERIOD)
    for step in range(calm + round(_WINDY / _PERIOD)):
        thrusts = control(step * _PERIOD, with_noise(history[0], random) if noisy else history[0])
        state["wind"] = np.array([5.0 * (step >= calm), 0.0, 0.0])
        history.append(state := plant.step(state, {"cmd_motor_thrusts": thrusts}, _PERIOD))
        path.append(state["x"])
    return float(np.linalg.norm(np.subtract(path[calm:], path[calm]), axis=1).max())


def row(name: str, declared: float, delay: float, noisy: bool) -> list[str]:
    controls = ours(today, declared), ours(released, declared), theirs()
    return [name, *(f"{blown(control, delay, noisy):.3f}" for control in controls)]


if __name__ == "__main__":
    cases = [
        ("clean", 0.0, 0.0, False),
        ("clean, with the default 20 ms declared", 0.02, 0.0, False),
        ("noisy, 20 ms late", 0.02, 0.02, True),
        ("noisy, 40 ms late", 0.04, 0.04, True),
    ]
    header = ["Odometry", "Moved (m): today", "released", "SE3Control"]
    print_table(header, (row(*case) for case in cases))
