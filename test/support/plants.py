"""Plants run open loop."""

import numpy as np

from pid_thrust import Plant


def trace(plant, duration, look, dt=0.01):
    """What `look` sees of the plant after each step."""
    seen = []
    for _ in range(round(duration / dt)):
        plant.step(dt)
        seen.append(look(plant))
    return np.array(seen)


def after(duration, vehicle, force=0.0, start=None, dt=0.01):
    """The plant, once every thruster has been told this force for so long."""
    plant = Plant(vehicle, start)
    plant.command([force] * len(vehicle.thrusters))
    trace(plant, duration, lambda _: 0, dt)
    return plant


def position(plant):
    return plant.state.position
