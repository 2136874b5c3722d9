"""Write a vehicle file with optimised gains. Given a log, first learn the vehicle from it."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pid_thrust.cli.common import (
    Failure,
    Misuse,
    Result,
    add_log,
    add_report,
    add_vehicle,
    load_log,
    load_vehicle,
    output_path,
    table,
)
from pid_thrust.cli.figures import Rows, gains_rows
from pid_thrust.config.shipped import locate
from pid_thrust.config.vehicle import Vehicle

if TYPE_CHECKING:
    from pid_thrust.tuning.optimise import Tuned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    add = parser.add_argument
    add("-o", "--output", type=output_path, required=True, metavar="OUT", help="the file to write")
    add("--overwrite", action="store_true", help="let OUT be FILE itself")
    add_log(parser, required=False)
    add_report(parser)


def run(arguments: argparse.Namespace) -> Result:
    vehicle, source = load_vehicle(arguments), locate(arguments.file)
    _protect_inputs(arguments, source)
    from pid_thrust.autopilot import Autopilot
    from pid_thrust.tuning.margins import axes_of
    from pid_thrust.tuning.rewrite import rewrite
    from pid_thrust.tuning.trial import tracking_error

    lines, tables, data = list[str](), list[Rows](), dict[str, Any]()
    if arguments.log:
        vehicle = _learn(arguments, vehicle, lines, tables, data)
    tuned = _optimised(vehicle)
    vehicle = vehicle.overlaid(tuned.gains)
    rewrite(source, vehicle, arguments.output)
    axes = axes_of(Autopilot(vehicle))
    before, after = (
        sum(map(tracking_error, runs)) / len(runs) for runs in (tuned.before, tuned.after)
    )
    tables.append(gains_rows(axes))
    lines.append(
        f"Pushed about on a spread of plants, it strays {1000 * after:.1f} mm; "
        f"before tuning, {1000 * before:.1f} mm."
    )
    if arguments.report:
        _write_page(arguments, tuned, lines, tables)
    data |= {
        "gains": tuned.gains,
        "margins": {axis.name: asdict(axis.margins()) for axis in axes},
        "tracking_error": {"before": before, "after": after},
        "output": str(arguments.output),
    }
    return Result(
        "\n\n".join([*map(table, tables), "\n".join([*lines, f"Wrote {arguments.output}"])]), data
    )


def _protect_inputs(arguments: argparse.Namespace, source: Path) -> None:
    others = [Path(path).expanduser() for path in (*arguments.params, arguments.log) if path]
    for out, replaceable in ((arguments.output, arguments.overwrite), (arguments.report, False)):
        for path in others if replaceable else [source, *others]:
            if out and out.exists() and path.exists() and out.samefile(path):
                also = ", or pass --overwrite" if path is source and out is arguments.output else ""
                raise Misuse(f"{out} is one of the inputs; write to another file{also}")


def _learn(
    arguments: argparse.Namespace,
    vehicle: Vehicle,
    lines: list[str],
    tables: list[Rows],
    data: dict[str, Any],
) -> Vehicle:
    from pid_thrust.autopilot import Autopilot
    from pid_thrust.tuning.identify import changes_for, identify

    log = load_log(arguments, vehicle)
    found = identify(log)
    rows = [["", "file", "log", "", "", ""]]
    for name, e in found.estimates.items():
        remark = "" if e.taken else "left as it was"
        rows.append(
            [name, f"{e.was:.4g}", f"{e.value:.4g}", f"± {e.deviation:.2g}", e.unit, remark]
        )
    tables.append(rows)
    lines += [f"in the log: {loss}" for loss in log.losses()]
    if found.unexcited:
        lines.append(
            f"Not excited by the log, or not explained by the model, "
            f"and left as it was: {', '.join(found.unexcited)}."
        )
    estimates = {name: asdict(estimate) for name, estimate in found.estimates.items()}
    data |= {"estimates": estimates, "unexcited": found.unexcited, "dropped": log.losses()}
    return vehicle.overlaid(changes_for(Autopilot(vehicle), found))


def _optimised(vehicle: Vehicle) -> "Tuned":
    from tqdm import tqdm

    from pid_thrust.sim.loop import NotArmed
    from pid_thrust.tuning.optimise import STEPS, optimise

    try:
        with tqdm(
            total=STEPS, desc="tuning", bar_format="{l_bar}{bar:30}| {elapsed}", mininterval=1
        ) as bar:
            return optimise(vehicle, bar.update)
    except NotArmed as error:
        raise Failure(f"it cannot be flown, and so not tuned: {error}") from None


def _write_page(
    arguments: argparse.Namespace, tuned: "Tuned", lines: list[str], tables: list[Rows]
) -> None:
    from pid_thrust.report import charts
    from pid_thrust.report.page import Page

    page = Page(f"Tuning {arguments.file}", lines)
    both = {"before": tuned.before[0], "after": tuned.after[0]}
    for rows in tables:
        page.add_table(rows)
    page.add_heading("Before and after: a move, then a push that comes and goes")
    page.add_steps({name: flight.until(flight.times[-1] / 3) for name, flight in both.items()})
    page.add_chart(charts.tracking(both))
    page.add_flight("After", replace(both["after"], legs=()))
    page.write(arguments.report)
