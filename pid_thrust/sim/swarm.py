"""Random ships that circle a moving target while they are knocked about and lose thrusters."""

from collections.abc import Sequence
from math import cos, pi, sin, tau

import numpy as np

from pid_thrust.allocation.allocator import Allocator
from pid_thrust.config.sheet import Source
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.sim.events import Event, Loss, Push
from pid_thrust.sim.scenario import Scenario
from pid_thrust.written import CircleOrder, TargetOrder

RADIUS, DURATION, TARGET = 10.0, 40.0, "target"
FIRST_KNOCK = 10.0
"""Until then they find their circle."""

_SHIPS, _SPEED = 10, 1.2
_KNOCK, _KNOCK_TIME = 0.5, 0.2
"""A knock gives this many m/s and rad/s, within this many s."""
_LEAST_PUSH = 0.5
"""In m/s² and rad/s²: what a new ship must have in every way."""


def swarm(seed: int, overlays: Sequence[Source] = ()) -> Scenario:
    """The ships share one circle. The later a ship's name, the more thrusters it loses."""
    random = np.random.default_rng(seed)
    target = _ship(random, {})
    vehicles = {TARGET: (target, target)}
    drift = TargetOrder(position=(0.0, 0.0, 0.0), velocity=(0.4, 0.15, 0.0))
    events = [Event(at=0.0, vehicle=TARGET, target=drift)]
    for i in range(_SHIPS):
        name, angle = f"ship{i + 1}", tau * i / _SHIPS
        start = {"position": [RADIUS * cos(angle), RADIUS * sin(angle), 0.0], "yaw": angle + pi}
        noise = {"position_noise": 1e-3, "velocity_noise": 1e-3, "seed": i}
        ship = _ship(random, start | noise).overlaid(*overlays)
        vehicles[name] = (ship, ship)
        circle = CircleOrder(radius=RADIUS, speed=_SPEED)
        events.append(Event(at=0.0, vehicle=name, subject=TARGET, circle=circle))
        events += _mishaps(random, name, ship, losses=1 + i)
    return Scenario(DURATION, vehicles, sorted(events, key=lambda event: event.at))


def _ship(random: np.random.Generator, plant: dict[str, object]) -> Vehicle:
    """Drawn again and again, until one can push and turn every way."""
    while True:
        mass = random.uniform(100.0, 600.0)
        thrusters = {
            f"t{i}": {
                "position": random.uniform(-1.0, 1.0, 3) * [1.2, 0.7, 0.7],
                "direction": random.normal(size=3),
                "min_force": 0.0,
                "max_force": mass * random.uniform(0.8, 2.0),
                "time_constant": 0.05,
            }
            for i in range(random.integers(18, 25))
        }
        ship = Vehicle.load(
            {
                "body": {"mass": mass, "size": [2.4, 1.4, 1.4]},
                "environment": {"gravity": 0.0, "fluid_density": 0.0},
                "thrusters": {"names": list(thrusters), **thrusters},
                "odometry.rate": 50.0,
                "plant": plant,
            }
        )
        reach = (Allocator(ship).envelope() * [-1, 1]).min(axis=1)
        if (reach / [mass, mass, mass, *ship.body.inertia]).min() > _LEAST_PUSH:
            return ship


def _mishaps(random: np.random.Generator, name: str, ship: Vehicle, losses: int) -> list[Event]:
    def knock(inertia: float) -> tuple[float, float, float]:
        way = random.normal(size=3)
        x, y, z = (way / np.linalg.norm(way) * inertia * _KNOCK / _KNOCK_TIME).tolist()
        return (x, y, z)

    def moment() -> float:
        return random.uniform(FIRST_KNOCK, DURATION - 8.0)

    body = ship.body
    pushes = [
        Push(force=knock(body.mass), torque=knock(min(body.inertia)), duration=_KNOCK_TIME)
        for _ in range(3)
    ]
    lost = random.choice(ship.thruster_names, losses, replace=False).tolist()
    return [
        *(Event(at=moment(), vehicle=name, push=push) for push in pushes),
        *(Event(at=moment(), vehicle=name, lose=Loss(thruster=t, told=True)) for t in lost),
    ]
