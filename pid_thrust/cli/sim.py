"""Fly a vehicle to a target in simulation, without ROS, as fast as it can."""

import argparse
from dataclasses import asdict

from pid_thrust.cli.common import (
    Failure,
    Result,
    add_vehicle,
    load_vehicle,
    number,
    output_path,
    picture_path,
    positive,
)
from pid_thrust.cli.figures import figures_table
from pid_thrust.geometry import UP, about, compose
from pid_thrust.sim.flight import Target
from pid_thrust.sim.metrics import figures
from pid_thrust.vehicle.layout import upright


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    add = parser.add_argument
    add("--target", nargs=3, type=number, required=True, metavar=("X", "Y", "Z"), help="in m")
    add("--yaw", type=number, metavar="RAD", help="the heading to end at (default: as it starts)")
    add("--duration", type=positive, default=30.0, metavar="S", help="simulated seconds (30)")
    add("--plot", type=picture_path, metavar="PNG", help="draw the flight")
    add("--log", type=output_path, metavar="CSV", help="write every step")


def run(arguments: argparse.Namespace) -> Result:
    vehicle = load_vehicle(arguments)
    truth = load_vehicle(arguments, node="/plant")
    from pid_thrust.sim.loop import NotArmed, fly, hold

    yaw = truth.plant.yaw if arguments.yaw is None else arguments.yaw
    attitude = compose(about(UP, yaw), upright(vehicle))
    target = Target(tuple(arguments.target), attitude)
    try:
        flight = fly(vehicle, hold(target, arguments.duration), truth)
    except NotArmed as error:
        raise Failure(f"{arguments.file} cannot be armed: {error}") from None
    if arguments.log:
        flight.write_csv(arguments.log)
    if arguments.plot:
        from pid_thrust.report.plot import plot_flight

        plot_flight(flight, arguments.file, arguments.plot)
    results = figures(flight)
    data = asdict(results[0]) | {"position": flight.positions[-1].tolist()}
    return Result(figures_table(flight.legs, results), data)
