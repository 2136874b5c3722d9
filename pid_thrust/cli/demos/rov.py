"""Fly the BlueROV2 Heavy through a few targets, over ROS 2 where there is one."""

import argparse
import sys
from dataclasses import asdict
from functools import partial
from math import degrees, inf, pi

from pid_thrust.cli.common import Failure, Result, Shown, say
from pid_thrust.cli.figures import figures_table
from pid_thrust.config.shipped import shipped_vehicles
from pid_thrust.config.vehicle import Vehicle
from pid_thrust.geometry import UP, about
from pid_thrust.report.plot import plot_flight
from pid_thrust.sim.flight import Flight, Target
from pid_thrust.sim.metrics import figures
from pid_thrust.sim.tour import Tour

_VEHICLE = "bluerov2_heavy"
_TITLE = "BlueROV2 Heavy with no gains given: 10% over its file's mass, in a 0.2 m/s current"
_CONDITIONS = {
    "plant.model_error": 0.1,
    "plant.current": [0.12, 0.16, 0.0],
    "plant.position_noise": 0.001,
    "plant.velocity_noise": 0.001,
}
_TARGETS = (
    Target((2.0, 0.0, -1.0), about(UP, 0.0)),
    Target((2.0, 1.5, -1.5), about(UP, pi / 2)),
    Target((0.5, 1.0, -0.5), about(UP, 5 * pi / 6)),
)


def run(arguments: argparse.Namespace) -> Shown:
    vehicle = Vehicle.load(shipped_vehicles()[_VEHICLE], _CONDITIONS, *arguments.params)
    say(_TITLE)
    tour = Tour(_TARGETS, patience=30.0, progress=_Progress())
    flight = None if arguments.no_ros else _over_ros(tour, arguments.params)
    over_ros = flight is not None
    if flight is None:
        from pid_thrust.sim.loop import fly

        flight = fly(vehicle, tour)
    results = figures(flight)
    reached = all(result.settling_time is not None for result in results)
    data = {
        "vehicle": _VEHICLE,
        "ros": over_ros,
        "reached": reached,
        "position_error": results[-1].position_error,
        "legs": [asdict(result) for result in results],
    }
    result = Result("\n" + figures_table(flight.legs, results), data, 0 if reached else 1)
    return result, partial(plot_flight, flight, _TITLE)


def _over_ros(tour: Tour, params: list[str]) -> Flight | None:
    try:
        from pid_thrust.ros.rehearsal import NodeFailed, fly_over_ros
    except ImportError as error:
        say(f"rclpy cannot be used here ({error}), so the same loop runs in one process.")
        return None
    say("Starting the plant and controller nodes, on this machine only.")
    try:
        return fly_over_ros(shipped_vehicles()[_VEHICLE], _CONDITIONS, tour, params)
    except NodeFailed as error:
        raise Failure(f"{error}\n`pid-thrust demo --no-ros` runs without the nodes.") from None


class _Progress:
    """One line that is rewritten on a terminal; a line every two seconds in a file or a pipe."""

    def __init__(self) -> None:
        self._shown, self._live = -inf, sys.stderr.isatty()

    def __call__(self, leg: int, t: float, distance: float, angle: float) -> None:
        if t - self._shown >= (0.1 if self._live else 2.0):
            self._shown = t
            line = f"{t:5.1f} s  target {leg + 1} of {len(_TARGETS)}"
            line += f"  {distance:6.3f} m and {degrees(angle):5.1f}° to go"
            print(line, end="\r" if self._live else "\n", file=sys.stderr, flush=True)
