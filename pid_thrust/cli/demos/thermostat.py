"""On-off beside PID, in a heated room."""

import argparse
from dataclasses import asdict

import numpy as np

from pid_thrust.cli.common import Shown
from pid_thrust.cli.demos.shown import figures_text, shown
from pid_thrust.control.on_off import OnOff
from pid_thrust.control.pid import PID
from pid_thrust.mechanisms.options import Mechanisms
from pid_thrust.report.panels import Panel
from pid_thrust.sim.rigs.teaching import COMFORT, heat_room


def run(arguments: argparse.Namespace) -> Shown:
    options = Mechanisms.load(arguments.params).thermostat
    pid = PID(**asdict(options.gains), output_limits=(0.0, 1.0))
    runs = {"on-off": heat_room(OnOff(options.hysteresis)).T, "PID": heat_room(pid).T}
    figures = {
        name: {
            "lowest": float(late.min()),
            "highest": float(late.max()),
            "swing": float(np.ptp(late)),
        }
        for name, (t, temperature, _) in runs.items()
        for late in [temperature[t > t[-1] / 2]]
    }
    hours = runs["PID"][0] / 3600
    warmth, heat = ({name: (hours, run[i]) for name, run in runs.items()} for i in (1, 2))
    panels = [
        Panel("The room", "°C", warmth | {"target": (hours, 0 * hours + COMFORT)}, "time (h)"),
        Panel("The heater", "share of its power", heat, "time (h)"),
    ]
    text = figures_text(figures, dict.fromkeys(("lowest", "highest", "swing"), "°C"))
    return shown(
        f"A room kept at {COMFORT:g} °C; figures of the last two hours", text, figures, panels
    )
