"""A heated room and a rocket box."""

from dataclasses import asdict

import numpy as np
from scipy.signal import cont2discrete

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.control.on_off import OnOff
from pid_thrust.control.pid import PID
from pid_thrust.mechanisms.options import BoxOptions
from pid_thrust.plant.plant import Plant
from pid_thrust.signals import Array

COMFORT = 20.0
_OUTSIDE, _FULL_HEAT = 5.0, 25.0
_ROOM, _RADIATOR = 1800.0, 120.0
"""Time constants, in s."""


def heat_room(controller: PID | OnOff) -> Array:
    """Four hours from cold. Rows of time, temperature and the heater's share."""
    slopes = np.array([[-1 / _RADIATOR, 0.0], [1 / _ROOM, -1 / _ROOM]])
    system = (slopes, np.array([[_FULL_HEAT / _RADIATOR], [0.0]]), np.eye(2), np.zeros((2, 1)))
    (keep, add, *_), warmth, rows = cont2discrete(system, 5.0), np.zeros(2), []
    for t in np.arange(0.0, 4 * 3600.0, 5.0):
        heat = controller.update(5.0, _OUTSIDE + warmth[1], COMFORT)
        rows.append((t, _OUTSIDE + warmth[1], heat))
        warmth = keep @ warmth + add[:, 0] * heat
    return np.array(rows)


def box_pid(options: BoxOptions, **changes: object) -> PID:
    pid = PID(**asdict(options.gains), output_limits=(0.0, 1.0))
    pid.configure(**changes)
    return pid


def fly_box(pid: PID, height: float, duration: float = 20.0) -> Array:
    """1 kg on 15 N of thrust, whose target jumps from 0 to `height` after a second.

    Rows of time, height, output and the derivative term.
    """
    thruster = {"position": [0, 0, 0], "direction": [0, 0, 1], "min_force": 0, "max_force": 15}
    box = {
        "body": {"mass": 1.0, "inertia": [0.01] * 3},
        "thrusters": {"names": ["rocket"], "rocket": thruster | {"time_constant": 0}},
        "plant.floor": 0.0,
    }
    plant, dt, rows = Plant(Vehicle.load(box)), 0.005, []
    while plant.time < duration:
        z = plant.state.position[2]
        output = pid.update(dt, z, height * (plant.time >= 1.0))
        rows.append((plant.time, z, output, pid.terms.d))
        plant.command([15.0 * output])
        plant.step(dt)
    return np.array(rows)
