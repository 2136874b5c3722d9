"""Write a page with plots and a replay of a recorded flight."""

import argparse

from pid_thrust.cli.common import (
    Result,
    add_log,
    add_vehicle,
    load_log,
    load_vehicle,
    log_remarks,
    output_path,
)
from pid_thrust.files.ledger import declare_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_vehicle(parser)
    add_log(parser, required=True)
    parser.add_argument("--report", "-o", type=output_path, required=True, metavar="HTML")


def run(arguments: argparse.Namespace) -> Result:
    declare_output("--report", arguments.report)
    log = load_log(arguments, load_vehicle(arguments))
    from pid_thrust.report.page import Page

    lines, data = log_remarks(log)
    page = Page(f"A flight of {arguments.file}", lines)
    page.add_flight(arguments.log.name, log.flight)
    page.write(arguments.report)
    data |= {"rows": len(log.flight.times), "report": str(arguments.report)}
    return Result("\n".join([*lines, f"The page is in {arguments.report}"]), data)
