"""The rocket box: P, PD and PID, derivative kick, and windup."""

import argparse

from pid_thrust.cli.common import Shown
from pid_thrust.cli.demos.shown import figures_text, shown
from pid_thrust.mechanisms.options import Mechanisms
from pid_thrust.report.panels import Panel
from pid_thrust.sim.rigs.teaching import box_pid, fly_box

_FAR = 20.0
_CASES: dict[str, tuple[float, dict[str, object]]] = {
    "P": (2.0, {"ki": 0.0, "kd": 0.0}),
    "PD": (2.0, {"ki": 0.0}),
    "PID": (2.0, {}),
    "D on the error": (2.0, {"derivative_on": "error"}),
    "far, no limit": (_FAR, {"integral_limit": None, "anti_windup": False}),
    "far, integral limit": (_FAR, {"anti_windup": False}),
}


def run(arguments: argparse.Namespace) -> Shown:
    options = Mechanisms.load(arguments.params).box
    runs = {name: fly_box(box_pid(options, **own), to).T for name, (to, own) in _CASES.items()}
    figures = {
        name: {
            "low_by": float(to - z[t > 15].mean()),
            "still_swings": float(z[t > 15].max() - z[t > 15].min()),
            "overshoot": max(float(z.max() - to), 0.0),
            "largest_d_term": float(abs(d).max()),
        }
        for (name, (t, z, _, d)), (to, _) in zip(runs.items(), _CASES.values(), strict=True)
    }
    t, early = runs["P"][0], slice(180, 400)
    heights = {name: (t, run[1]) for name, run in runs.items()}
    kicks = {name: (t[early], runs[name][3, early]) for name in ("D on the error", "PID")}
    near = {name: heights[name] for name in ("P", "PD", "PID")}
    far = {name: heights[name] for name in [*runs][4:]}
    panels = [
        Panel("P, PD and PID", "height (m)", near | {"target": (t, 2.0 * (t >= 1))}),
        Panel("Derivative kick", "D term", kicks),
        Panel("Windup", "height (m)", far | {"target": (t, _FAR * (t >= 1))}),
    ]
    units = {"low_by": "m", "still_swings": "m", "overshoot": "m", "largest_d_term": ""}
    return shown("A box of 1 kg on 15 N of thrust", figures_text(figures, units), figures, panels)
