"""Ten random ships circle a moving target, are knocked about and lose thrusters."""

import argparse
from functools import partial
from math import degrees
from typing import Any

import numpy as np

from pid_thrust.cli.common import Result, Shown, say, table
from pid_thrust.report.swarm import animate_swarm
from pid_thrust.sim.play import play
from pid_thrust.sim.swarm import FIRST_KNOCK, RADIUS, TARGET, swarm
from pid_thrust.sim.verdicts import series

_TITLE = "Random one-way thrusters, no gains given, knocked and failing"
_HELD = 0.05


def run(arguments: argparse.Namespace) -> Shown:
    say(_TITLE)
    cast = play(swarm(arguments.seed, arguments.params))
    flights = {name: player.recorder.flight() for name, player in cast.items()}
    target = flights.pop(TARGET)
    ships: dict[str, dict[str, Any]] = {}
    for name, flight in flights.items():
        pilot, late = cast[name].pilot, flight.times >= FIRST_KNOCK
        center = target.positions[[target.row_at(t) for t in flight.times]]
        radii = np.linalg.norm(flight.positions - center, axis=1)[late]
        ships[name] = {
            "thrusters": len(pilot.health),
            "dead": sum(not share for share in pilot.health.values()),
            "radius_error": float(np.abs(radii / RADIUS - 1).max()),
            "facing_error": float(series("yaw_error", name, flights)[late].max()),
            "lost": pilot.lost,
        }
    whole = [ship["radius_error"] for ship in ships.values() if not ship["lost"]]
    rows = [("ship", "thrusters", "dead", "worst radius", "worst facing", "has lost")]
    rows += [
        (
            name,
            str(ship["thrusters"]),
            str(ship["dead"]),
            f"{ship['radius_error']:.1%}",
            f"{degrees(ship['facing_error']):.0f}°",
            " ".join(ship["lost"]) or "nothing",
        )
        for name, ship in ships.items()
    ]
    worst = max(whole, default=0.0)
    text = f"{table(rows)}\n\n{len(whole)} kept full control, and the radius within {worst:.1%}."
    result = Result(text, {"ships": ships, "radius_error": worst}, int(worst > _HELD))
    return result, partial(animate_swarm, target, flights, RADIUS, _TITLE)
