"""Two moves beside spring-damper drives, a load, a wall, and an operator who turns round."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

from pid_thrust.cli.common import Shown
from pid_thrust.cli.demos.shown import figures_text, shown
from pid_thrust.mechanisms.arm import Arm
from pid_thrust.mechanisms.options import ArmOptions, Mechanisms
from pid_thrust.report.panels import Panel
from pid_thrust.sim.rigs import arm as rig
from pid_thrust.sim.rigs.operator import RELEASED, copy_operator

_LOAD = 50.0


def run(arguments: argparse.Namespace) -> Shown:
    everything = Mechanisms.load(arguments.params)
    options, panels = everything.arm, list[Panel]()
    moves = _moves(options, panels)
    lifts = {
        "told": rig.lifting(replace(options, payload=_LOAD), _LOAD),
        "not told": rig.lifting(options, _LOAD),
    }
    walls = {"leak": rig.against_wall(options, True), "none": rig.against_wall(options, False)}
    t, wanted, heading, *_ = copy_operator(everything).T
    data: dict[str, Any] = {
        "moves": moves,
        "lift": {
            name: {
                "rise": float(lift.hand[-1, 2] - lift.hand[lift.times < rig.START][-1, 2]),
                "error": float(lift.errors[-1]),
                "peak_torque": lift.peak_torque,
            }
            for name, lift in lifts.items()
        },
        "wall_overshoot": {
            name: float((w.hand - w.target)[w.times > rig.START + 1, 0].max())
            for name, w in walls.items()
        },
        "doubled_difference": _doubled(options),
        "heading_error": float(abs(wanted - heading)[-1]),
    }
    for title, axis, tracks in (
        (f"Lifting {_LOAD:g} kg", 2, lifts),
        ("A wall, gone at 6 s", 0, walls),
    ):
        curves = {name: (track.times, track.hand[:, axis]) for name, track in tracks.items()}
        any_track = next(iter(tracks.values()))
        curves["target"] = (any_track.times, any_track.target[:, axis])
        panels.append(Panel(title, f"the hand's {'xyz'[axis]} (m)", curves))
    turning = {"operator": (t, np.degrees(wanted)), "body": (t, np.degrees(heading))}
    panels.append(
        Panel("One arm released from {:g} to {:g} s".format(*RELEASED), "heading (°)", turning)
    )
    parts = [
        figures_text(moves, {"peak_error": "m", "overshoot": "m", "settling_time": "s"}),
        figures_text(
            {f"{_LOAD:g} kg, {name}": row for name, row in data["lift"].items()},
            {"rise": "m", "error": "m", "peak_torque": "N m"},
        ),
        "Released from a wall it overshoots {leak:.3f} m; with no leak, limit or anti-windup, "
        "{none:.3f} m.".format(**data["wall_overshoot"]),
        f"Twice the masses and the torque change the track by {data['doubled_difference']:.2%}.",
    ]
    return shown(
        f"A two-link arm with joints of {options.max_torque:g} N m",
        "\n\n".join(parts),
        data,
        panels,
    )


def _moves(options: ArmOptions, panels: list[Panel]) -> dict[str, dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {}
    for name, move in (("A", rig.move_a), ("B", rig.move_b)):
        ours = rig.with_pids(Arm(options), options, move)
        stiffness, damping, springs = rig.best_springs(options, move)
        rows[f"{name}, PIDs"] = ours.figures()
        rows[f"{name}, springs"] = springs.figures() | {"stiffness": stiffness, "damping": damping}
        curves = {"PIDs": (ours.times, ours.errors), "springs": (springs.times, springs.errors)}
        panels.append(Panel(f"Move {name}", "the hand's error (m)", curves))
    return rows


def _doubled(options: ArmOptions) -> float:
    """The largest difference between the two tracks of move B, over that track's largest error."""
    a, b, c = options.masses
    heavy = replace(options, masses=(2 * a, 2 * b, 2 * c), max_torque=2 * options.max_torque)
    one, two = (rig.with_pids(Arm(own), own, rig.move_b) for own in (options, heavy))
    return float(np.linalg.norm(one.hand - two.hand, axis=1).max() / one.errors.max())
