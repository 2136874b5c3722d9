"""Check a vehicle file, and list everything that is wrong with it."""

import argparse

from pid_thrust.cli.common import Result, add_vehicle, load_vehicle

add_arguments = add_vehicle


def run(arguments: argparse.Namespace) -> Result:
    vehicle = load_vehicle(arguments)
    values = vehicle.values()
    estimated = {key: values[key] for key in vehicle.estimated}
    lines = [
        f"{arguments.file} is valid: {vehicle.body.mass:g} kg, {len(vehicle.thrusters)} thrusters.",
        *(f"estimated: {key} = {_rounded(value)}" for key, value in estimated.items()),
        *(f"warning: {note}" for note in vehicle.notes),
    ]
    data = {"thrusters": vehicle.thruster_names, "estimated": estimated, "warnings": vehicle.notes}
    return Result("\n".join(lines), data)


def _rounded(value: float | tuple[float, ...]) -> str:
    return f"[{', '.join(map(_rounded, value))}]" if isinstance(value, tuple) else f"{value:.4g}"
