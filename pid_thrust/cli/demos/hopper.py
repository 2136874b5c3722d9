"""A recorded player and a simple AI drive two hoppers, and swap in mid-run."""

import argparse

import numpy as np

from pid_thrust.cli.common import Shown
from pid_thrust.cli.demos.shown import figures_text, shown
from pid_thrust.mechanisms.hopper import Controls, Phase
from pid_thrust.mechanisms.options import Mechanisms
from pid_thrust.report.panels import Panel
from pid_thrust.sim.rigs.hopper import DT, Playground, recording, seeker

_SWAP, _END, _GOAL = 6.0, 13.0, (11.0, 2.0)
_PLAYER = [
    (0.0, Controls()),
    (0.5, Controls(jump=True)),
    (0.6, Controls()),
    (2.0, Controls(jump=True)),
    (2.5, Controls()),
    (2.6, Controls(jump=True)),
    (3.0, Controls()),
    (4.5, Controls(left=-0.5)),
    (5.5, Controls()),
    (6.5, Controls(forward=1.0, turn=0.3)),
    (7.5, Controls(forward=1.0, turn=0.3, jump=True)),
    (9.5, Controls()),
]


def run(arguments: argparse.Namespace) -> Shown:
    options = Mechanisms.load([{"hopper.air_jumps": 1}, *arguments.params]).hopper
    ground = Playground(options, [(0, -2, 0), (0, 2, 0)])
    drivers = [recording(_PLAYER), seeker(_GOAL)]
    times, places, jumps = np.arange(0.0, _END, DT), [], np.zeros(2)
    for t in times:
        senses, before = [ground.senses(i) for i in (0, 1)], [h.phase for h in ground.hoppers]
        ground.step([drivers[i ^ int(t >= _SWAP)](t, own) for i, own in enumerate(senses)])
        jumps += [
            was != h.phase == Phase.JUMP for was, h in zip(before, ground.hoppers, strict=True)
        ]
        places.append([own.position for own in senses])
    paths = dict(
        zip(("player, then AI", "AI, then player"), np.transpose(places, (1, 2, 0)), strict=True)
    )
    figures = {
        name: {
            "jumps": int(count),
            "highest": float(z.max()),
            "nearest_to_goal": float(np.hypot(x - _GOAL[0], y - _GOAL[1]).min()),
        }
        for (name, (x, y, z)), count in zip(paths.items(), jumps, strict=True)
    }
    panels = [
        Panel("Height", "z (m)", {name: (times, path[2]) for name, path in paths.items()}),
        Panel("From the side", "z (m)", {name: (p[0], p[2]) for name, p in paths.items()}, "x (m)"),
        Panel("From above", "y (m)", {name: (p[0], p[1]) for name, p in paths.items()}, "x (m)"),
    ]
    text = figures_text(figures, {"jumps": "", "highest": "m", "nearest_to_goal": "m"})
    return shown(
        f"Two hoppers and a platform; their drivers swap at {_SWAP:g} s", text, figures, panels
    )
