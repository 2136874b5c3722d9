"""A quadrotor loses a rotor: its tilt, its drift and its speed at the ground.

Each row has the worst of four flights, one for each rotor. Two begin in a hover, and two at 3 m/s.
The RotorPy rows need `pip install --no-deps rotorpy==3.0.0`.
"""

from collections import deque
from collections.abc import Callable, Mapping
from importlib import import_module
from math import acos, degrees
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from common import print_table

from pid_thrust import Autopilot, Plant, State, Vehicle
from pid_thrust.geometry import Rotation, Vector, clamp
from pid_thrust.signals import Array, Motion

NOISE = {
    "position_noise": 0.002,
    "attitude_noise": 0.002,
    "velocity_noise": 0.01,
    "rate_noise": 0.01,
}
_CAUGHT, _SETTLED, _LONGEST, _ON_GROUND = 1.5, 4.0, 60.0, 15.0
"""In s: the order to move, the loss, and the longest wait in the air and on the ground."""
_TOUCHING = 0.002
"""In m."""


class Landing(NamedTuple):
    noticed: float | None
    """In s from the loss to the failsafe."""
    most_tilt: float
    tilt: float
    """In degrees. This and the next four are as the vehicle meets the ground."""
    speed: float
    level_speed: float
    drift: float
    spin: float
    stopped: float | None
    """In s from then until it is disarmed."""
    step: float
    """The median processor time of a step in the failsafe, in s."""
    said: set[str]
    """Every reason and finding after the loss."""
    pilot: Autopilot


def lose(
    vehicle: Vehicle,
    health: Mapping[str, float],
    height: float,
    *,
    told: bool = True,
    moving: bool = False,
    plant: Any = None,
) -> Landing:
    """The vehicle is armed at the origin, and the ground is `height` below."""
    pilot, dt = Autopilot(vehicle.overlaid({"guidance.max_speed": 3.0})), 1 / vehicle.odometry.rate
    plant, costs = plant or Plant(vehicle.overlaid({"plant.floor": -height})), [0.0]

    def step() -> Motion:
        state, before = plant.receive(), process_time()
        command = pilot.step(plant.time, state)
        costs.extend([process_time() - before] * (pilot.mode == "failsafe"))
        plant.command(command.forces, command.angles)
        plant.step(dt)
        return Motion.of(plant.state)

    pilot.set_airborne(True)
    pilot.arm()
    for count in range(round(_SETTLED / dt)):
        if count == round(_CAUGHT / dt):
            pilot.set_airborne(False)
            pilot.set_target(position=[30 * moving, 10 * moving, 0])
        start = last = step()
    for name, share in health.items():
        plant.set_health(name, share)
        if told:
            pilot.set_health(name, share)
    began, most_tilt, said = plant.time, 0.0, set[str]()
    noticed = down = None
    while pilot.mode != "disarmed" and plant.time < (
        down + _ON_GROUND if down else began + _LONGEST
    ):
        time, now = plant.time, step()
        said |= {pilot.reason, *pilot.findings} - {""}
        if noticed is None and pilot.mode == "failsafe":
            noticed = time - began
        if down is None and now.position.z < _TOUCHING - height:
            down = plant.time
        elif down is None:
            last, most_tilt = now, max(most_tilt, tilt_of(now))
    swing = last.orientation @ last.rate_body.cross(pilot.dynamics.center_of_mass)
    velocity, drift = last.velocity_world + swing, (last.position - start.position).horizontal()
    arrival = -velocity.z, velocity.horizontal().norm(), drift.norm(), last.rate_body.norm()
    stopped = plant.time - down if down and pilot.mode == "disarmed" else None
    cost = float(np.median(costs))
    return Landing(noticed, most_tilt, tilt_of(last), *arrival, stopped, cost, said, pilot)


def tilt_of(motion: Motion) -> float:
    return degrees(acos(clamp(motion.vertical_body.z, -1.0, 1.0)))


class RotorPy:
    """One of its quadrotors, as a `Plant`. Odometry is noisy and 20 ms late, and the floor sticks.

    A dead rotor runs down with its motor's lag. The `vehicle` knows nothing of drag.
    """

    def __init__(self, name: str, height: float) -> None:
        from rotorpy.vehicles.multirotor import Multirotor

        quad = import_module(f"rotorpy.vehicles.{name}_params").quad_params
        hover = np.sqrt(quad["mass"] * 9.81 / 4 / quad["k_eta"])
        self._state = {key: np.zeros(3) for key in ("x", "v", "w", "wind")}
        self._state |= {"q": np.eye(4)[3], "rotor_speeds": np.full(4, hover)}
        self._plant = Multirotor(quad, self._state, control_abstraction="cmd_motor_thrusts")
        self._health, self._floor = dict.fromkeys(quad["rotor_pos"], 1.0), -height
        self._history, self._random = deque([self.state], 3), np.random.default_rng(0)
        self.time = 0.0
        common = {"direction": [0, 0, 1], "min_force": 0.0, "time_constant": quad["tau_m"]}
        common["max_force"] = quad["k_eta"] * quad["rotor_speed_max"] ** 2
        rotors = {
            name: common | {"position": at, "torque_per_force": sense * quad["k_m"] / quad["k_eta"]}
            for (name, at), sense in zip(
                quad["rotor_pos"].items(), quad["rotor_directions"], strict=True
            )
        }
        body = {"mass": quad["mass"], "inertia": [quad["Ixx"], quad["Iyy"], quad["Izz"]]}
        self.vehicle = Vehicle.load({"body": body, "thrusters": {"names": [*rotors], **rotors}})

    @property
    def state(self) -> State:
        now = self._state
        return State(now["x"], now["q"], Rotation(*now["q"]).inverse() @ now["v"], now["w"])

    def receive(self) -> State:
        old = Motion.of(self._history[0])
        place, turn, speed, rate = (Vector(*self._random.normal(0, s, 3)) for s in NOISE.values())
        pose = old.position + place, old.orientation.turned(turn)
        return State(*pose, old.velocity_body + speed, old.rate_body + rate)

    def set_health(self, name: str, health: float) -> None:
        self._health[name] = health

    def command(self, forces: Array, _: Array) -> None:
        self._thrusts = forces * [*self._health.values()]

    def step(self, dt: float) -> None:
        if self._state["x"][2] > self._floor:
            self._state = self._plant.step(self._state, {"cmd_motor_thrusts": self._thrusts}, dt)
        else:
            self._state |= {"v": np.zeros(3), "w": np.zeros(3)}
        self.time += dt
        self._history.append(self.state)


Setting = Callable[[float, int], tuple[Vehicle, Any]]
"""From the height and a seed to the vehicle, and its plant if that is not ours."""


def ours(vehicle: Vehicle, plant: Mapping[str, Any] = NOISE) -> Setting:
    return lambda _, seed: (vehicle.overlaid({"plant": {**plant, "seed": seed}}), None)


def theirs(name: str) -> Setting:
    return lambda height, _: ((plant := RotorPy(name, height)).vehicle, plant)


def row(name: str, setting: Setting, height: float, told: bool) -> list[str]:
    landings = []
    for rotor in range(4):
        vehicle, plant = setting(height, rotor)
        dead = {vehicle.thruster_names[rotor]: 0.0}
        landings.append(lose(vehicle, dead, height, told=told, moving=rotor % 2 == 1, plant=plant))
    figures = np.array([landing[:9] for landing in landings], float)
    noticed, most, tilt, speed, level, drift, spin, stopped, step = figures.max(axis=0)
    found = "told" if told else f"{noticed:.2f} s"
    tilts, speeds = (f"{most:.0f}°", f"{tilt:.0f}°"), (f"{speed:.1f}", f"{level:.1f}")
    rest = f"{drift:.0f} m", f"{spin:.0f}", f"{stopped:.1f} s", f"{1e3 * step:.1f}"
    return [name, f"{height:g} m", found, *tilts, *speeds, *rest]


if __name__ == "__main__":
    outdoors = {"preset": "outdoors"}
    x500 = Vehicle.load("x500")
    stronger = x500.overlaid({f"thrusters.{n}.max_force": 14.0 for n in x500.thruster_names})
    settings = {
        "RotorPy's Hummingbird": theirs("hummingbird"),
        "RotorPy's Crazyflie": theirs("crazyflie"),
        "X500": ours(x500),
        "X500, outdoors": ours(x500, outdoors),
        "X500 with 14 N rotors, outdoors": ours(stronger, outdoors),
    }
    header = ["Vehicle", "From", "Found in", "Most tilt", "Tilt at the ground", "Down (m/s)"]
    header += ["Sideways (m/s)", "Drift", "Spin (rad/s)", "Disarmed after", "Step (ms)"]
    cases = [(height, told) for height in (2.0, 30.0) for told in (True, False)]
    print_table(header, (row(*each, *case) for each in settings.items() for case in cases))
