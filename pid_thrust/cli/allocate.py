"""Show the force that each thruster is given for one wrench."""

import argparse

from pid_thrust.cli.common import Result, add_vehicle, load_vehicle, number, table
from pid_thrust.signals import AXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    for axis in AXES:
        what = "force in N" if axis[0] == "f" else "torque in N m, about the centre of mass"
        parser.add_argument(axis, metavar=axis.upper(), type=number, help=f"body-frame {what}")
    parser.add_argument(
        "--objective", choices=["l2", "l1", "direction"], help="in place of the file's"
    )


def run(arguments: argparse.Namespace) -> Result:
    vehicle = load_vehicle(arguments)
    from pid_thrust.allocation.allocator import Allocator

    wrench = [getattr(arguments, axis) for axis in AXES]
    allocator = Allocator(vehicle, objective=arguments.objective)
    result = allocator.allocate(wrench)
    names = vehicle.thruster_names
    each = {"forces": result.forces, "angles": result.angles, "at_limit": result.at_limit}
    if vehicle.curves:
        each["commands"] = allocator.commands(result.forces)
    wrenches = {
        "requested": wrench,
        "achieved": result.achieved.tolist(),
        "shortfall": result.shortfall.tolist(),
    }
    noise = 1e-5 * max(thruster.strength for thruster in vehicle.thrusters)

    def cell(value: float) -> str:
        return f"{value:.5g}" if abs(value) > noise else "0"

    columns = [["thruster", *names], ["force (N)", *map(cell, result.forces)]]
    if any(thruster.steering for thruster in vehicle.thrusters):
        columns.append(
            ["angle (rad)", *(f"{round(angle, 4) + 0.0:.4f}" for angle in result.angles)]
        )
    if vehicle.curves:
        columns.append(["command", *(f"{command:.5g}" for command in each["commands"])])
    columns.append(["", *("at its limit" if at else "" for at in result.at_limit)])
    parts = [
        table(zip(*columns, strict=True)),
        table([("", *AXES), *((name, *map(cell, row)) for name, row in wrenches.items())]),
        *([] if result.optimal else ["No optimum was found; these forces are the fallback."]),
    ]
    data = {key: dict(zip(names, values.tolist(), strict=True)) for key, values in each.items()}
    return Result("\n\n".join(parts), {**data, **wrenches, "optimal": result.optimal})
