"""Run a demo, print its figures and draw it."""

import argparse
import signal
from importlib import import_module

from pid_thrust.cli.common import PICTURES, Failure, Result, add_params, picture_path, positive, say
from pid_thrust.files.ledger import declare_output

_DEMOS = {
    "rov": "a BlueROV2 Heavy visits three targets, over ROS 2 where there is one (the default)",
    "swarm": "ten random ships circle a moving target, are knocked about and lose thrusters",
    "thermostat": "on-off beside PID",
    "box": "a rocket box: P, PD and PID, derivative kick and windup",
    "turret": "a turret tracks a circling target (needs MuJoCo, as do the next three)",
    "arm": "a two-link arm beside spring-damper drives, and an operator",
    "ball": "a walker on a ball, under four drives",
    "hopper": "a player and an AI drive two hoppers",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = "demos:\n" + "\n".join(f"  {name:<11}{text}" for name, text in _DEMOS.items())
    add = parser.add_argument
    add("name", nargs="?", default="rov", choices=list(_DEMOS), metavar="NAME", help="see below")
    add("--plot", metavar="FILE", help="where to draw it; an animation is a .gif")
    add_params(parser)
    add("--no-ros", action="store_true", help="rov: run in one process even if rclpy is there")
    add("--seed", type=_count, default=0, metavar="N", help="swarm: draw other ships")
    add("--max-spin", type=positive, metavar="RAD_S", help="ball: the cap on its spin (25)")


def run(arguments: argparse.Namespace) -> Result:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        demo = import_module(f"pid_thrust.cli.demos.{arguments.name}")
    except ModuleNotFoundError as error:
        if error.name != "mujoco":
            raise
        raise Failure(f"the {arguments.name} demo needs MuJoCo; run `pip install mujoco`") from None
    stem = "pid_thrust_demo" if arguments.name == "rov" else f"pid_thrust_{arguments.name}"
    endings = (".gif",) if arguments.name == "swarm" else PICTURES
    path = picture_path(arguments.plot or stem + endings[0], endings)
    declare_output("--plot", path)
    result, draw = demo.run(arguments)
    try:
        draw(path)
    except OSError as error:
        say(f"The picture could not be written ({error}); choose another place with --plot.")
        return Result(result.text, result.data | {"plot": None}, result.status)
    text = f"{result.text}\n\nThe picture is in {path.resolve()}"
    return Result(text, result.data | {"plot": str(path.resolve())}, result.status)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number at least 0")
    return int(text)
