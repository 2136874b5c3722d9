"""The Otter on a line in a cross current, and boats that cannot hold a point, loitering."""

import sys
from collections.abc import Iterator
from math import degrees
from pathlib import Path

import numpy as np
from common import print_table

sys.path.append(str(Path(__file__).parent.parent / "test"))
from support.boats import Voyage, outboard, twin  # type: ignore[import-not-found]
from support.vehicles import REAL, Loop  # type: ignore[import-not-found]

_LENGTH, _CROSS = 40.0, 0.3


def off_line(order: str, waited: float) -> tuple[float, float]:
    """The furthest that the Otter is from its line: at all, and from 10 m on. It is put in the
    water with the current abeam, and is ordered after it has `waited` on station."""
    loop = Loop("otter", REAL, {"plant.current": [0, _CROSS, 0]})
    loop.run(waited)
    line = np.outer(np.linspace(0, _LENGTH, 41), [1, 0, 0])
    if order == "target":
        loop.pilot.set_target(position=line[-1])
    elif order == "path":
        loop.pilot.follow_path(line[[0, -1]], speed=1.0)
    else:
        loop.pilot.track(line[:, 0], line)
    along, across, _ = np.abs(loop.run(1.5 * _LENGTH)).T
    assert along[-1] > _LENGTH - 1
    return float(across.max()), float(across[along > 10].max())


def loitering() -> Iterator[list[str]]:
    waters = {
        "calm": REAL,
        "0.3 m/s from astern": {"plant": REAL["plant"] | {"current": [0.3, 0, 0]}},
        "`sea`": {"plant.preset": "sea"},
    }
    for name, boat in {"One outboard": outboard(), "Two one-way propellers": twin()}.items():
        for water, truth in waters.items():
            loop = Loop(boat, truth)
            loop.pilot.set_target(position=[10, 0, 0])
            voyage, current = Voyage.of(loop, 240), boat.overlaid(truth).plant.current
            off = f"{degrees(voyage.off_head_to(current, 90)):.0f}" if any(current) else ""
            yield [
                name,
                water,
                f"{voyage.furthest([10, 0, 0], 90):.1f}",
                off,
                f"{voyage.turns:.2f}",
            ]


if __name__ == "__main__":
    print_table(
        ["Order", "From its station", "from 10 m on", "Put in abeam", "from 10 m on"],
        (
            [order, *(f"{off:.2f}" for waited in (40.0, 0.0) for off in off_line(order, waited))]
            for order in ("target", "path", "trajectory")
        ),
    )
    print_table(["Boat", "Water", "Within (m)", "Off head to current (°)", "Turns"], loitering())
