"""Will it fly? What a layout can do, the gains that it will get, and likely slips in its file."""

import argparse
from dataclasses import asdict
from math import isnan
from typing import TYPE_CHECKING

from pid_thrust.cli.common import Result, add_report, add_vehicle, load_vehicle, picture_path, table
from pid_thrust.cli.figures import Rows, gains_rows
from pid_thrust.files.ledger import declare_output
from pid_thrust.signals import AXES

if TYPE_CHECKING:
    from pid_thrust.tuning.survey import Survey

_SLOPES = {"level": "on the level", "sloping": "down a slope of 45°", "down": "straight down"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    parser.add_argument("--plot", type=picture_path, metavar="PNG", help="draw layout and envelope")
    add_report(parser)


def run(arguments: argparse.Namespace) -> Result:
    declare_output("--plot", arguments.plot)
    declare_output("--report", arguments.report)
    vehicle = load_vehicle(arguments)
    from pid_thrust.tuning.optimise import keyed
    from pid_thrust.tuning.slips import slips
    from pid_thrust.tuning.survey import survey

    found, values = survey(vehicle), vehicle.values()
    estimated, warnings = {key: values[key] for key in vehicle.estimated}, slips(vehicle, found)
    lines = [
        f"{arguments.file} is valid: {vehicle.body.mass:g} kg, {len(vehicle.thrusters)} thrusters.",
        *_verdicts(found),
        *(f"estimated: {key} = {_rounded(value)}" for key, value in estimated.items()),
    ]
    tables = [
        rows for rows in (_envelope(found), _losses(found), gains_rows(found.axes)) if rows[1:]
    ]
    cautions = [f"warning: {warning}" for warning in warnings]
    if arguments.plot:
        from pid_thrust.report.layout import plot_layout

        plot_layout(vehicle, found.envelope, arguments.file, arguments.plot)
    if arguments.report:
        from pid_thrust.report import charts
        from pid_thrust.report.page import Page

        page = Page(f"What {arguments.file} can do", lines + cautions)
        page.add_chart(charts.layout(vehicle))
        page.add_chart(charts.envelope(found.envelope))
        for rows in tables:
            page.add_table(rows)
        page.write(arguments.report)
    extents = [
        [None if isnan(end) else end + 0.0 for end in row] for row in found.envelope.tolist()
    ]
    data = {
        "thrusters": vehicle.thruster_names,
        "rank": len(found.driven),
        "undriven": found.undriven,
        "envelope": dict(zip(AXES, extents, strict=True)),
        "lift_margin": found.lift_margin,
        "top_speed": found.top_speeds,
        "speed_limit": {name: asdict(limit) for name, limit in found.speed_limits.items()},
        "obstacles": found.obstacles,
        "losses": {name: asdict(loss) for name, loss in found.losses.items()},
        "gains": {key: value for axis in found.axes for key, value in keyed(axis).items()},
        "margins": {axis.name: asdict(axis.margins()) for axis in found.axes},
        "estimated": estimated,
        "warnings": warnings,
    }
    parts = ["\n".join(lines), *map(table, tables), "\n".join(cautions)]
    return Result("\n\n".join(filter(None, parts)), data)


def _verdicts(found: "Survey") -> list[str]:
    rest = (
        f"It cannot drive {' '.join(found.undriven)} independently"
        if found.undriven
        else "It drives every axis"
    )
    lines = [f"Rank {len(found.driven)}. {rest}{', and tilts to move' * found.tilts}."]
    if found.lift_margin is not None:
        load = "net weight" if found.net_weight > 0.0 else "net buoyancy"
        size = abs(found.net_weight)
        lines.append(f"Its thrust is {found.lift_margin:.3g} times its {load} of {size:.3g} N.")
    lines += [
        f"Speed limit {_SLOPES[name]}: {limit.speed:.2f} m/s ({limit.cause})."
        for name, limit in found.speed_limits.items()
    ] or ["No speed limit: the file has neither drag nor guidance.max_speed."]
    return lines + [f"It may not reach a target: {why}." for why in found.obstacles]


def _envelope(found: "Survey") -> Rows:
    rows = [["axis", "least", "greatest", "", "top speed", ""]]
    for axis, ends in zip(AXES, found.envelope.tolist(), strict=True):
        if axis in found.driven or axis in found.top_speeds:
            speed, force = found.top_speeds.get(axis), axis[0] == "f"
            cells = ["none" if isnan(end) else f"{round(end, 9) + 0.0:.4g}" for end in ends]
            pace = (
                ["no drag", ""] if speed is None else [f"{speed:.2f}", "m/s" if force else "rad/s"]
            )
            rows.append([axis, *cells, "N" if force else "N m", *pace])
    return rows


def _losses(found: "Survey") -> Rows:
    rows = [["without", "rank", "other ways keep", "loses"]]
    for name, loss in found.losses.items():
        lost = " ".join(loss.lost) + ("" if loss.holds_height else ", and its height")
        rows.append([name, str(loss.rank), f"{loss.least_share:.0%}", lost or "nothing"])
    return rows


def _rounded(value: float | tuple[float, ...]) -> str:
    return f"[{', '.join(map(_rounded, value))}]" if isinstance(value, tuple) else f"{value:.4g}"
