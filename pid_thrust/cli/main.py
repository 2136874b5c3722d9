"""Parse the command line, run a subcommand and print its result."""

import argparse
import json
import re
import sys
from collections.abc import Sequence

from pid_thrust.cli import allocate, check, demo, importing, report, sim, tune
from pid_thrust.cli.common import Failure, Misuse, Result
from pid_thrust.errors import ConfigError, Diverged
from pid_thrust.files.ledger import one_command

_COMMANDS = {
    "demo": demo,
    "sim": sim,
    "allocate": allocate,
    "check": check,
    "tune": tune,
    "report": report,
    "import": importing,
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")  # A console that has no ° must not end the program.
    try:
        with one_command():
            result = _COMMANDS[arguments.command].run(arguments)
    except ConfigError as error:
        result = _failed([str(fault) for fault in error.faults], status=2)
    except (Misuse, argparse.ArgumentTypeError) as error:
        result = _failed([str(error)], status=2)
    except (Failure, Diverged, OSError) as error:
        result = _failed([str(error)], status=1)
    except KeyboardInterrupt:
        result = _failed(["interrupted"], status=130)
    if arguments.json:
        print(json.dumps(result.data))
    elif result.text:
        print(result.text)
    return result.status


def _failed(errors: list[str], status: int) -> Result:
    print(*errors, sep="\n", file=sys.stderr)
    return Result("", {"errors": errors}, status)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pid-thrust", description="Describe a vehicle's thrusters in one file, and it flies."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        # Before Python 3.13, argparse takes -1e-3 for an option.
        command._negative_number_matcher = re.compile(r"-(\.?\d|inf$|nan$)")
        module.add_arguments(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
    return parser
