"""The files that the controller writes: logs, saved gains, and what autotune proposes."""

import csv
import io
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

from std_srvs.srv import Trigger

from pid_thrust.autopilot import Autopilot
from pid_thrust.records import DISARMED
from pid_thrust.ros.node import BaseNode
from pid_thrust.signals import STATE_COLUMNS, Array, Command, State
from pid_thrust.sim.flight import DISTURBANCE, ESTIMATE, estimate_cells, extra_columns, state_cells
from pid_thrust.tuning.rewrite import parameter_file

_OF_THIS_RUN = (
    "use_sim_time",
    "plant.publish_clock",
    "plant.lockstep",
    "plant.pause_at",
    "tuning.record",
    "guidance.cautious",
)


class Records:
    """Each is a new file in `tuning.folder`, written by a worker so that no disk stops control."""

    def __init__(self, node: BaseNode, pilot: Autopilot) -> None:
        self._node, self._pilot, self._worker = node, pilot, node.worker()
        self._rows: list[list[float]] = []
        self._flight: Path | None = None
        self._tuner: tuple[subprocess.Popen[bytes], Path] | None = None
        self._worker.serve(node.create_service(Trigger, "save_gains", self._on_save))

    def stepped(self, state: State, command: Command) -> None:
        if self._pilot.vehicle.tuning.record and self._pilot.mode != DISARMED:
            each = command.forces.tolist() + command.angles.tolist()
            estimate = estimate_cells(self._pilot.estimate)
            self._rows.append([self._node.now(), *state_cells(state), *each, *estimate])

    def attend(self) -> None:
        rows, self._rows = self._rows, []
        if rows:
            self._worker.run(self._try, self._log_flight, rows)
        if (excited := self._pilot.take_autotune_log()) is not None:
            self._worker.run(self._try, self._propose, excited)
        if self._tuner and (status := self._tuner[0].poll()) is not None:
            proposal, self._tuner = self._tuner[1], None
            said = f"see {proposal.with_suffix('.txt')}"
            proposes = f"proposes {proposal}; {said}, and restart with it"
            self._node.get_logger().info(f"autotune {f'failed; {said}' if status else proposes}")

    def _try(self, write: Callable[[Any], None], rows: Any) -> None:
        try:
            write(rows)
        except OSError as error:
            self._node.warn("records", f"could not write in tuning.folder: {error}", every=60.0)

    def _new(self, what: str, ending: str) -> Path:
        folder = Path(self._pilot.vehicle.tuning.folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        words = [*self._node.get_namespace().split("/"), what, time.strftime("%Y%m%d_%H%M%S")]
        stem = "_".join(filter(None, words))
        paths = (folder / f"{stem}{f'_{i}' if i else ''}{ending}" for i in count())
        return next(path for path in paths if not path.exists())

    def _new_log(self, what: str, *groups: str) -> Path:
        (path := self._new(what, ".csv")).touch(exist_ok=False)
        names = self._pilot.vehicle.thruster_names
        angles = [f"{name}.angle" for name in names]
        _append(path, [[*STATE_COLUMNS, *names, *angles, *extra_columns(groups)]])
        self._node.get_logger().info(f"writing {path}")
        return path

    def _log_flight(self, rows: list[list[float]]) -> None:
        self._flight = self._flight or self._new_log("flight", ESTIMATE, DISTURBANCE)
        _append(self._flight, rows)

    def _propose(self, rows: Array) -> None:
        """The fit runs in a process of its own, behind the control loop."""
        log, vehicle = self._new_log("autotune"), self._pilot.vehicle
        _append(log, (row.tolist() for row in rows))
        file = vehicle.given["body.mass"].source
        own = self._lasting(key for key, entry in vehicle.given.items() if entry.source != file)
        proposal, flown = log.with_suffix(".yaml"), log.with_suffix(".flown.yaml")
        flown.write_text(parameter_file(own), "utf-8")
        files = [file, "--params", str(flown)] if Path(file).is_file() else [str(flown)]
        tune = ["nice", sys.executable, "-m", "pid_thrust", "tune", *files]
        with log.with_suffix(".txt").open("w") as said:
            command = [*tune, "--log", str(log), "-o", str(proposal)]
            self._tuner = subprocess.Popen(command, stdout=said, stderr=said), proposal

    def _lasting(self, keys: Iterable[str]) -> dict[str, Any]:
        """The values worth keeping for another run. A file cannot say that a key was cleared."""
        values = self._pilot.vehicle.values()
        return {k: values[k] for k in keys if k not in _OF_THIS_RUN and values[k] is not None}

    def _on_save(self, _: Any, response: Trigger.Response) -> Trigger.Response:
        gains = [key for key in self._pilot.vehicle.given if key.startswith("gains.")]
        changed = [key for key in self._pilot.changes if not key.endswith(".health")]
        if not (saved := self._lasting(gains + changed)):
            return Trigger.Response(message="nothing has been changed")
        try:
            (path := self._new("gains", ".yaml")).write_text(parameter_file(saved), "utf-8")
        except OSError as error:
            return Trigger.Response(message=f"could not write in tuning.folder: {error}")
        return Trigger.Response(success=True, message=str(path))


def _append(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """Format row by row, and write once, so that the control thread keeps getting its turn.

    One `writerows` would hold the interpreter to the end. Many short writes starve the control
    thread as well, because each restarts its wait for the interpreter.
    """
    writer = csv.writer(text := io.StringIO())
    for row in rows:
        writer.writerow(row)
    with path.open("a", newline="") as file:
        file.write(text.getvalue())
