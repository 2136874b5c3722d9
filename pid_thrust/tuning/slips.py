"""Figures in a vehicle file that are valid, but are probably not what was meant."""

from collections.abc import Iterator
from itertools import combinations
from math import hypot

import numpy as np

from pid_thrust.config.rules import inertia_tensor
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.tuning.survey import Survey


def slips(vehicle: Vehicle, survey: Survey) -> list[str]:
    return [*_units(vehicle), *_directions(vehicle, survey), *_loops(survey), *vehicle.notes]


def _units(vehicle: Vehicle) -> Iterator[str]:
    body, gravity = vehicle.body, vehicle.environment.gravity
    arms = {t.name: hypot(*np.subtract(t.position, body.center_of_mass)) for t in vehicle.thrusters}
    gyration = float(np.sqrt(np.linalg.eigvalsh(inertia_tensor(body.inertia))[-1] / body.mass))
    roomy = 12 * (body.mass / 100) ** (1 / 3) + 1.5
    if far := [name for name, arm in arms.items() if arm > min(roomy, max(25 * gyration, 2.0))]:
        yield (
            f"{', '.join(far)}: up to {max(arms.values()):g} m from the centre of mass of "
            f"{body.mass:g} kg; are positions in millimetres or centimetres?"
        )
    if gyration > roomy:
        yield f"its inertia or size puts its mass {gyration:.3g} m out; are they in kg m² and m?"
    strongest = max(thruster.strength for thruster in vehicle.thrusters)
    if strongest > 300 * body.mass:
        yield f"a thruster gives {strongest:g} N to {body.mass:g} kg; are forces in grams?"
    if body.mass > 100 and body.mass > 1.1e4 * max(2 * max(arms.values()), 3 * gyration) ** 3:
        yield f"{body.mass:g} kg is denser than lead at that size; is the mass in grams?"
    if gravity and body.volume * vehicle.environment.fluid_density > 20 * body.mass:
        yield f"it displaces {body.volume:g} m³, far more than it weighs; is the volume in litres?"
    for thruster in vehicle.thrusters:
        if thruster.steering and thruster.steering.max_rate > 25:
            yield f"{thruster.name} steers at {thruster.steering.max_rate:g} rad/s; in degrees?"
        if thruster.time_constant > 10:
            yield f"{thruster.name} lags by {thruster.time_constant:g} s; is that milliseconds?"


def _directions(vehicle: Vehicle, survey: Survey) -> Iterator[str]:
    thrusters = vehicle.thrusters
    if survey.flies and (survey.lift_margin or 0.0) < 1.2:
        yield f"level, it can lift only {survey.lift_margin or 0.0:.0%} of its weight; aim for 150%"
    one_way = [t for t in thrusters if t.min_force >= 0.0 and not t.steering]
    if survey.flies and len(one_way) == len(thrusters):
        upward = [t for t in thrusters if t.direction[2] > 0.5]
        down = [t.name for t in thrusters if t.direction[2] < -0.5]
        if down and (len(down) < len(upward) or not upward):
            yield f"{', '.join(down)}: pushing down; `direction` is that of the force on the body"
        spins = [np.sign(t.torque_per_force) for t in upward]
        if len(upward) == len(thrusters) and (
            abs(sum(spins)) > len(spins) % 2 or "tz" in survey.undriven
        ):
            counts = f"{spins.count(1)} rotors turn clockwise and {spins.count(-1)} anticlockwise"
            yield f"{counts}, which gives no balanced yaw; alternate the signs of torque_per_force"
    yield from _unmirrored(vehicle)


def _unmirrored(vehicle: Vehicle) -> Iterator[str]:
    """In a layout that is otherwise its own mirror image, one pair that is not stands out."""
    mirror, odd, even = np.array([1, -1, 1]), [], 0
    for a, b in combinations(vehicle.thrusters, 2):
        if a.position[1] and np.allclose(mirror * a.position, b.position, rtol=0.02, atol=1e-6):
            matches = (mirror * a.direction) @ b.direction > 0.95
            even += matches
            odd += [] if matches else [f"{a.name} and {b.name}"]
    if 0 < len(odd) <= even:
        for pair in odd:
            yield f"{pair} are placed as mirror images but do not push so; is one flipped?"


def _loops(survey: Survey) -> Iterator[str]:
    for axis in survey.axes:
        if (margins := axis.margins()).phase < 30.0 or margins.gain < 3.0:
            figures = f"{margins.phase:.0f}° and {margins.gain:.1f} dB"
            yield f"the {axis.name} loops have margins of only {figures}; run `pid-thrust tune`"
