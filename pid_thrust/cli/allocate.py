"""Show the force that each thruster is given for one wrench."""

import argparse

from pid_thrust.cli.common import Result, add_vehicle, load_vehicle, number, table
from pid_thrust.signals import AXES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    for axis in AXES:
        what = "force in N" if axis[0] == "f" else "torque in N m, about the centre of mass"
        parser.add_argument(axis, metavar=axis.upper(), type=number, help=f"body-frame {what}")


def run(arguments: argparse.Namespace) -> Result:
    vehicle = load_vehicle(arguments)
    from pid_thrust.allocation.allocator import Allocator

    wrench = [getattr(arguments, axis) for axis in AXES]
    result = Allocator(vehicle).allocate(wrench)
    names = vehicle.thruster_names
    forces = dict(zip(names, result.forces.tolist(), strict=True))
    wrenches = {
        "requested": wrench,
        "achieved": result.achieved.tolist(),
        "shortfall": result.shortfall.tolist(),
    }
    noise = 1e-7 * max(thruster.strength for thruster in vehicle.thrusters)

    def cell(value: float) -> str:
        return f"{value:.5g}" if abs(value) > noise else "0"

    tables = [
        table(
            [("thruster", "force (N)"), *((name, cell(force)) for name, force in forces.items())]
        ),
        table([("", *AXES), *((name, *map(cell, row)) for name, row in wrenches.items())]),
    ]
    angles = dict(zip(names, result.angles.tolist(), strict=True))
    return Result("\n\n".join(tables), {"forces": forces, "angles": angles, **wrenches})
