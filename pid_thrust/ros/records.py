"""The files that the controller writes: logs, saved gains, and what autotune proposes."""

import csv
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from std_srvs.srv import Trigger

from pid_thrust.autopilot import Autopilot, Command
from pid_thrust.modes.helm import DISARMED
from pid_thrust.ros.node import BaseNode
from pid_thrust.signals import STATE_COLUMNS, State
from pid_thrust.tuning.rewrite import parameter_file

_OF_THIS_RUN = ("use_sim_time", "plant.publish_clock", "tuning.record", "guidance.cautious")


class Records:
    """Each gets a new file in `tuning.folder`. One that cannot be written never stops control."""

    def __init__(self, node: BaseNode, pilot: Autopilot) -> None:
        self._node, self._pilot = node, pilot
        names = pilot.vehicle.thruster_names
        self._header = [*STATE_COLUMNS, *names, *(f"{name}.angle" for name in names)]
        self._rows: list[list[float]] = []
        self._log: TextIO | None = None
        self._tuner: tuple[subprocess.Popen[bytes], Path] | None = None
        node.create_service(Trigger, "save_gains", self._on_save)

    def stepped(self, state: State, command: Command) -> None:
        if self._pilot.vehicle.tuning.record and self._pilot.mode != DISARMED:
            twist = (*state.linear_velocity, *state.angular_velocity)
            each = command.forces.tolist() + command.angles.tolist()
            self._rows.append(
                [self._node.now(), *state.position, *state.orientation, *twist, *each]
            )

    def attend(self) -> None:
        rows, self._rows = self._rows, []
        try:
            if rows:
                self._log = self._log or self._new_log("flight")
                csv.writer(self._log).writerows(rows)
                self._log.flush()
            if (excited := self._pilot.take_autotune_log()) is not None:
                self._propose(excited.tolist())
        except OSError as error:
            self._node.warn("records", f"could not write in tuning.folder: {error}", every=60.0)
        if self._tuner and (status := self._tuner[0].poll()) is not None:
            proposal, self._tuner = self._tuner[1], None
            said = f"see {proposal.with_suffix('.txt')}"
            outcome = (
                f"failed; {said}" if status else f"proposes {proposal}; {said}, and restart with it"
            )
            self._node.get_logger().info(f"autotune {outcome}")

    def close(self) -> None:
        self.attend()
        if self._log:
            self._log.close()

    def _new(self, what: str, ending: str) -> Path:
        folder = Path(self._pilot.vehicle.tuning.folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        stem = "_".join(
            filter(
                None, [*self._node.get_namespace().split("/"), what, time.strftime("%Y%m%d_%H%M%S")]
            )
        )
        paths = (folder / f"{stem}{f'_{i}' if i else ''}{ending}" for i in count())
        return next(path for path in paths if not path.exists())

    def _new_log(self, what: str) -> TextIO:
        file = self._new(what, ".csv").open("x", newline="")
        csv.writer(file).writerow(self._header)
        self._node.get_logger().info(f"writing {file.name}")
        return file

    def _propose(self, rows: Iterable[list[float]]) -> None:
        """The fit runs in a process of its own, behind the control loop."""
        with self._new_log("autotune") as log:
            csv.writer(log).writerows(rows)
        vehicle, path = self._pilot.vehicle, Path(log.name)
        values, proposal, flown = (
            vehicle.values(),
            path.with_suffix(".yaml"),
            path.with_suffix(".flown.yaml"),
        )
        file = vehicle.given["body.mass"].source
        own = {
            k: values[k]
            for k, entry in vehicle.given.items()
            if entry.source != file and k not in _OF_THIS_RUN
        }
        flown.write_text(parameter_file({k: v for k, v in own.items() if v is not None}), "utf-8")
        files = [file, "--params", str(flown)] if Path(file).is_file() else [str(flown)]
        words = [
            "nice",
            sys.executable,
            "-m",
            "pid_thrust",
            "tune",
            *files,
            "--log",
            str(path),
            "-o",
            str(proposal),
        ]
        with path.with_suffix(".txt").open("w") as said:
            self._tuner = subprocess.Popen(words, stdout=said, stderr=said), proposal

    def _on_save(self, _: Any, response: Trigger.Response) -> Trigger.Response:
        values, changed = self._pilot.vehicle.values(), self._pilot.changes
        given = [key for key in self._pilot.vehicle.given if key.startswith("gains.")]
        saved = {
            key: values[key]
            for key in (*given, *changed)
            if key not in _OF_THIS_RUN and not key.endswith(".health")
        }
        try:
            if saved:
                (path := self._new("gains", ".yaml")).write_text(parameter_file(saved), "utf-8")
            response.success, response.message = (
                bool(saved),
                str(path) if saved else "nothing has been changed",
            )
        except OSError as error:
            response.message = f"could not write in tuning.folder: {error}"
        return response
