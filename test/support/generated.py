"""Seeded vehicles from 25 g to 2 t that nobody has tuned for."""

import numpy as np
from scipy.spatial.transform import Rotation

KINDS = ("multirotor", "rov", "free_flyer", "boat", "omnicopter")
G = 9.81


def log_uniform(random, low, high):
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def description(body, environment, thrusters):
    """A vehicle file as a mapping, from (position, direction, min, max, torque, lag) rows."""
    keys = ("position", "direction", "min_force", "max_force", "torque_per_force", "time_constant")
    named = {f"t{i}": dict(zip(keys, row, strict=True)) for i, row in enumerate(thrusters)}
    return {"body": body, "environment": environment, "thrusters": {"names": [*named], **named}}


def generate(kind, seed):
    random = np.random.default_rng([seed, KINDS.index(kind)])
    mass = {0: 0.025, 1: 2000.0}.get(seed) or log_uniform(random, 0.025, 2000.0)
    return globals()[kind](random, mass)


def rigid(random, mass, size):
    return {
        "mass": mass,
        "inertia": mass * size**2 * random.uniform(0.06, 0.12, 3),
        "center_of_mass": size * random.uniform(-0.03, 0.03, 3),
    }


def hydrodynamic(random, mass, size):
    body = rigid(random, mass, size)
    body["volume"] = mass / 1000.0 * random.uniform(0.99, 1.01)
    body["center_of_buoyancy"] = body["center_of_mass"] + [0, 0, size * random.uniform(0.01, 0.1)]
    body["added_mass"] = np.r_[[mass] * 3, body["inertia"]] * random.uniform(0.3, 1.2, 6)
    drag = 500.0 * size**2 * random.uniform(0.3, 1.2, 6) * np.repeat([1.0, size**3 / 16], 3)
    body["quadratic_damping"] = drag
    body["linear_damping"] = drag * random.uniform(0.0, 0.15, 6)
    return body


def every_way(random, size, force, lag, one_way):
    """Pairs along each axis of a turned cube, each thruster a little off its place."""
    turn = Rotation.from_rotvec(random.normal(size=3) * random.choice([0.0, 1.0]))
    rows = []
    for axis in range(3):
        for side in (-0.5, 0.5):
            place = turn.apply(np.eye(3)[(axis + 1) % 3] * side * size)
            place += size * random.uniform(-0.05, 0.05, 3)
            direction = turn.apply(np.eye(3)[axis]) + random.uniform(-0.1, 0.1, 3)
            if one_way:
                rows += [(place, sign * direction, 0.0, force, 0.0, lag) for sign in (-1, 1)]
            else:
                rows.append((place, direction, -0.8 * force, force, 0.0, lag))
    return rows


def multirotor(random, mass):
    count, arm = random.choice([4, 6, 8]), 0.2 * mass**0.36 * random.uniform(0.7, 1.3)
    force = mass * G * random.uniform(1.6, 3.5) / count
    lag, torque = log_uniform(random, 0.015, 0.06) * max(mass, 1) ** 0.2, random.uniform(0.03, 0.15)
    angles = 2 * np.pi * (np.arange(count) + random.choice([0.0, 0.5])) / count
    rotors = [
        (
            [arm * np.cos(a), arm * np.sin(a), 0.1 * arm],
            [0, 0, 1],
            0.0,
            force,
            (-1) ** i * torque * arm,
            lag,
        )
        for i, a in enumerate(angles)
    ]
    body = rigid(random, mass, 1.7 * arm)
    body["inertia"][2] *= 1.8
    return description(body, {"gravity": G, "fluid_density": 1.2}, rotors)


def rov(random, mass):
    size = (mass / 300.0) ** (1 / 3)
    body = hydrodynamic(random, mass, size)
    force = 600.0 * size**2 * log_uniform(random, 0.45, 1.2) ** 2 / 2 + 0.1 * mass
    thrusters = every_way(random, size, force, log_uniform(random, 0.03, 0.4), one_way=False)
    return description(body, {"gravity": G, "fluid_density": 1000.0}, thrusters)


def free_flyer(random, mass):
    size = (mass / 300.0) ** (1 / 3)
    force, lag = mass * log_uniform(random, 0.015, 2.0), log_uniform(random, 0.01, 0.3)
    thrusters = every_way(random, size, force, lag, one_way=True)
    return description(rigid(random, mass, size), {"gravity": 0.0, "fluid_density": 0.0}, thrusters)


def omnicopter(random, mass):
    size = 0.4 * mass**0.36
    force, lag = mass * G * random.uniform(1.1, 2.0), log_uniform(random, 0.02, 0.15)
    thrusters = every_way(random, size, force, lag, one_way=False)
    return description(rigid(random, mass, size), {"gravity": G, "fluid_density": 1.2}, thrusters)


def boat(random, mass):
    size = (mass / 150.0) ** (1 / 3)
    body = hydrodynamic(random, mass, size) | {"planar": True}
    for key in ("linear_damping", "quadratic_damping"):
        body[key] = 0.3 * body[key]
    force = 180.0 * size**2 * log_uniform(random, 0.5, 1.5) ** 2 / 2
    lag, angle = log_uniform(random, 0.05, 0.5), random.uniform(0.5, 1.0)
    thrusters = [
        (
            [x * size / 2, y * size / 3, 0],
            [np.cos(angle), -x * y * np.sin(angle), 0],
            -0.7 * force,
            force,
            0.0,
            lag,
        )
        for x in (-1, 1)
        for y in (-1, 1)
    ]
    return description(body, {"gravity": 0.0, "fluid_density": 1000.0}, thrusters)
