"""A turret tracks a circling target across the seam of its encoder."""

import argparse
from dataclasses import replace

import numpy as np

from pid_thrust.cli.common import Shown
from pid_thrust.cli.demos.shown import figures_text, shown
from pid_thrust.mechanisms.options import Mechanisms
from pid_thrust.report.panels import Panel
from pid_thrust.sim.rigs.turret import TARGET_RATE, track


def run(arguments: argparse.Namespace) -> Shown:
    options = Mechanisms.load(arguments.params).turret
    gains = options.gains
    cases = {
        f"P {gains.kp:g}": replace(gains, ki=0.0, kd=0.0),
        f"D {10 * gains.kd:g}": replace(gains, ki=0.0, kd=10 * gains.kd),
        f"D {gains.kd:g}": replace(gains, ki=0.0),
        f"I {gains.ki:g}": gains,
    }
    runs = {name: track(replace(options, gains=own)).T for name, own in cases.items()}
    figures = {
        name: {
            "lag": float(np.degrees(lag[t > 8].mean())),
            "ringing": float(np.degrees(np.ptp(lag[t > 8]))),
            "largest_torque_step": float(np.abs(np.diff(torque[t > 8])).max()),
        }
        for name, (t, _, lag, torque) in runs.items()
    }
    t, angle, _, torque = [*runs.values()][-1]
    panels = [
        Panel("Behind the target", "°", {name: (t, np.degrees(r[2])) for name, r in runs.items()}),
        Panel(
            "Across the seam",
            "",
            {"angle (°)": (t, np.degrees(angle)), "torque (N m)": (t, torque)},
        ),
    ]
    text = figures_text(figures, {"lag": "°", "ringing": "°", "largest_torque_step": "N m"})
    return shown(
        f"A turret and a target that circles at {TARGET_RATE} rad/s", text, figures, panels
    )
