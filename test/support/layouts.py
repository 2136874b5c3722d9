"""Seeded vehicles of every layout, from 25 g to 5,000 t, each under a rough preset."""

import numpy as np

from support import generated
from support.generated import G, description, every_way, hydrodynamic, log_uniform, rigid

X, Y, Z = np.eye(3)
AIR, WATER = {"gravity": G, "fluid_density": 1.2}, {"gravity": G, "fluid_density": 1000.0}
SPACE = {"gravity": 0.0, "fluid_density": 0.0}


def steer(vehicle, names, axis, angle, rate):
    for name in names:
        limits = {"min_angle": -angle, "max_angle": angle, "max_rate": rate}
        vehicle["thrusters"][name]["steering"] = {"axis": axis, **limits}
    return vehicle


def steering_rate(random, size):
    """From a servo's 3 rad/s on a model to a ship's half turn in 15 s."""
    return float(np.clip(1.2 * random.uniform(0.7, 1.4) / size**0.5, 0.2, 3.0))


def multirotor(random, mass):
    vehicle = generated.multirotor(random, mass)
    thrusters, ratio = vehicle["thrusters"], log_uniform(random, 1.2, 20.0)
    for name in thrusters["names"]:
        thrusters[name]["max_force"] = ratio * mass * G / len(thrusters["names"])
    return vehicle


def tricopter(random, mass):
    """Its tail rotor tilts sideways, for yaw."""
    arm, force = 0.22 * mass**0.36, mass * G * log_uniform(random, 1.5, 6.0) / 3
    lag = log_uniform(random, 0.015, 0.06) * max(mass, 1) ** 0.2
    rotors = [
        (arm * np.array([np.cos(a), np.sin(a), 0.0]), Z, 0.0, force, sense * 0.06 * arm, lag)
        for a, sense in ((np.pi, 1), (np.pi / 3, 1), (-np.pi / 3, -1))
    ]
    vehicle = description(rigid(random, mass, 1.7 * arm), AIR, rotors)
    return steer(vehicle, ["t0"], X, 0.7, 2 * steering_rate(random, arm))


def diver(random, mass):
    """The body, its size, and a row of the thrusters' table from a place in sizes and a direction."""
    size = (mass / 300.0) ** (1 / 3)
    body, lag = hydrodynamic(random, mass, size), log_uniform(random, 0.03, 0.4)
    force = 300.0 * size**2 * log_uniform(random, 0.45, 1.2) ** 2 + 0.1 * mass
    return (
        body,
        size,
        lambda place, way: (size * np.array(place), way, -0.8 * force, force, 0.0, lag),
    )


def vectored_rov(random, mass):
    """Four level thrusters at 45°, and two vertical ones: no pitch."""
    body, _, row = diver(random, mass)
    rows = [row([x * 0.4, y * 0.3, 0], [1, -x * y, 0]) for x in (-1, 1) for y in (-1, 1)]
    return description(body, WATER, rows + [row([0, y, 0.2], Z) for y in (-0.3, 0.3)])


def three_thruster_rov(random, mass):
    body, _, row = diver(random, mass)
    rows = [row([-0.4, y, 0], X) for y in (-0.3, 0.3)]
    return description(body, WATER, [*rows, row([0, 0, 0], Z)])


def podded_rov(random, mass):
    """Two pods that swing from level to vertical, a tail thruster for pitch, and one for sway."""
    body, size, row = diver(random, mass)
    rows = [row([0.1, y, 0], X) for y in (-0.4, 0.4)] + [row([-0.5, 0, 0], Z), row([0, 0, 0], Y)]
    return steer(
        description(body, WATER, rows), ["t0", "t1"], Y, np.pi, steering_rate(random, size)
    )


def hull(random, mass):
    """Half of the boats are known by their size alone, and so have no linear drag."""
    size = (mass / 150.0) ** (1 / 3)
    body = {"mass": mass, "size": size * np.array([2.5, 0.8, 0.15]), "net_buoyancy": 0.0}
    if random.random() < 0.5:
        body = hydrodynamic(random, mass, 2 * size)
        del body["center_of_buoyancy"]
        body["added_mass"][0] *= 0.2
        for key in ("linear_damping", "quadratic_damping"):
            body[key] = body[key] * [0.03, 0.15, 0.15, 0.15, 0.15, 0.15]
    force, lag = 90.0 * size**2 * log_uniform(random, 0.7, 2.0) ** 2, log_uniform(random, 0.05, 0.5)

    def row(x, y, reverse):
        return size * np.array([x, y, 0.0]), X, -reverse * force, force, 0.0, lag

    return body | {"planar": True}, size, row


def twin_screw(random, mass, reverse=0.6):
    body, _, row = hull(random, mass)
    return description(body, WATER, [row(-1, y, reverse) for y in (-0.35, 0.35)])


def one_way_twin(random, mass):
    return twin_screw(random, mass, 0.0)


def outboard(random, mass):
    body, size, row = hull(random, mass)
    vehicle = description(body, WATER, [row(-1.2, 0, 0.6)])
    return steer(vehicle, ["t0"], Z, random.uniform(0.5, 1.0), steering_rate(random, size))


def azimuths(random, mass):
    body, size, row = hull(random, mass)
    vehicle = description(body, WATER, [row(x, 0, 0.0) for x in (-0.9, 0.9)])
    return steer(vehicle, ["t0", "t1"], Z, np.pi, steering_rate(random, size))


def spacecraft(random, mass):
    size = (mass / 300.0) ** (1 / 3)
    force, lag = mass * log_uniform(random, 0.05, 2.0), log_uniform(random, 0.01, 0.3)
    return rigid(random, mass, size), size, force, lag


def fans(random, mass):
    body, size, force, lag = spacecraft(random, mass)
    return description(body, SPACE, every_way(random, size, force, lag, one_way=False))


def rocket(random, mass):
    """One engine that only pushes, and wheels to turn with."""
    body, size, force, lag = spacecraft(random, mass)
    body["center_of_mass"] = np.zeros(3)
    wheels = [(0 * X, axis, -1e-6 * force, 1e-6 * force, 2e5 * size, lag) for axis in (X, Y, Z)]
    return description(body, SPACE, [(-size / 2 * X, X, 0.0, force, 0.0, lag), *wheels])


def gimballed(random, mass):
    """One engine that steers, on a plane."""
    body, size, force, lag = spacecraft(random, mass)
    body |= {"planar": True, "center_of_mass": np.zeros(3)}
    vehicle = description(body, SPACE, [(-size / 2 * X, X, 0.0, force, 0.0, lag)])
    return steer(vehicle, ["t0"], Z, 0.3, steering_rate(random, size))


FAMILIES = {
    "flyer": (2e3, ["outdoors", "motion_capture"], [multirotor, tricopter, multirotor, generated.omnicopter]),
    "ROV": (5e6, ["pool", "sea"], [generated.rov, vectored_rov, three_thruster_rov, podded_rov]),
    "boat": (5e6, ["sea"], [generated.boat, twin_screw, one_way_twin, outboard, azimuths]),
    "free-flyer": (5e6, ["motion_capture"], [generated.free_flyer, fans, rocket, gimballed]),
}  # fmt: skip
"""The greatest mass, the presets, and the layouts."""


def any_vehicle(seed):
    """Its family, its layout, and its file. Each layout comes first at 25 g, then at its greatest mass."""
    random, (number, kind) = np.random.default_rng([14, seed]), divmod(seed, len(FAMILIES))
    family, (heaviest, presets, layouts) = [*FAMILIES.items()][kind]
    lap, layout = number // len(layouts), layouts[number % len(layouts)]
    mass = {0: 0.025, 1: heaviest}.get(lap) or log_uniform(random, 0.025, heaviest)
    vehicle, preset = layout(random, mass), str(random.choice(presets))
    rate = 100.0 if family.endswith("flyer") or mass < 1 else 30.0 if mass < 1e4 else 10.0
    vehicle |= {"odometry": {"rate": rate}, "plant": {"preset": preset, "seed": seed}}
    if (family, preset) == ("ROV", "sea"):
        vehicle["plant"]["position"] = [0.0, 0.0, -10.0 - 5 * (mass / 300) ** (1 / 3)]
    return family, layout.__name__, vehicle
