"""A walker on a ball, under each of the four drives."""

import argparse
from dataclasses import replace

import numpy as np

from pid_thrust.cli.common import Shown
from pid_thrust.cli.demos.shown import figures_text, shown
from pid_thrust.mechanisms.options import DRIVES, Mechanisms
from pid_thrust.report.panels import Panel
from pid_thrust.sim.rigs.ball import roll

_PUBLISHED = """\
A published game study began to slow at 3 m/s with its spin capped at 7 rad/s, and barely passed
9.1 m/s at 20 rad/s. Rolling at {:g} rad/s is {:.2f} m/s."""


def run(arguments: argparse.Namespace) -> Shown:
    capped = [{"ball.max_spin": arguments.max_spin}] if arguments.max_spin else []
    options = Mechanisms.load([*arguments.params, *capped]).ball
    runs = {drive: roll(replace(options, drive=drive)).T for drive in DRIVES}
    figures = {
        name: {
            "rms_error": float(np.sqrt(np.mean((speed - wanted) ** 2))),
            "top_speed": float(np.abs(speed).max()),
            "top_spin": float(spin.max()),
            "most_tilt": float(np.degrees(tilt.max())),
        }
        for name, (_, wanted, speed, spin, tilt) in runs.items()
    }
    t, wanted = runs["torque"][:2]
    panels = [
        Panel(
            "Speed", "m/s", {name: (t, r[2]) for name, r in runs.items()} | {"target": (t, wanted)}
        ),
        Panel("Behind the target", "m/s", {name: (t, wanted - r[2]) for name, r in runs.items()}),
        Panel("The walker's tilt", "°", {name: (t, np.degrees(r[4])) for name, r in runs.items()}),
    ]
    units = {"rms_error": "m/s", "top_speed": "m/s", "top_spin": "rad/s", "most_tilt": "°"}
    published = _PUBLISHED.format(options.max_spin, options.max_spin * options.radius)
    data = {
        "drives": figures,
        "max_spin": options.max_spin,
        "top_speed": figures["torque"]["top_speed"],
    }
    text = f"{figures_text(figures, units)}\n\n{published}"
    return shown("185 kg on a ball, asked for 10 sin(0.5 t) m/s", text, data, panels)
