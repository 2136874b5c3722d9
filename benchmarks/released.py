"""The first release's autopilot, loaded from git beside today's, so that both fly one plant."""

import importlib
import subprocess
import sys
import tarfile
from collections.abc import Callable
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from pid_thrust import Autopilot, Vehicle

RELEASE = "6bf1cd1"
Build = Callable[..., Autopilot]
"""Makes an autopilot from what `Vehicle.load` takes."""


def today(*sources: Any) -> Autopilot:
    return Autopilot(Vehicle.load(*sources))


def released(*sources: Any) -> Autopilot:
    package, _ = _unpacked()
    return package.Autopilot(package.Vehicle.load(*sources))


@cache
def _unpacked() -> tuple[ModuleType, TemporaryDirectory[str]]:
    folder, root = TemporaryDirectory(), Path(__file__).parent.parent
    command = ["git", "-C", str(root), "archive", RELEASE, "pid_thrust", "config"]
    with tarfile.open(fileobj=BytesIO(subprocess.check_output(command))) as archive:
        archive.extractall(folder.name)
    ours = _set_aside()
    sys.path.insert(0, folder.name)
    package = importlib.import_module("pid_thrust")
    package.__dict__["Autopilot"] = package.Autopilot  # It is imported on demand, so ask now.
    sys.path.remove(folder.name)
    _set_aside()
    sys.modules.update(ours)
    return package, folder


def _set_aside() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "pid_thrust"]
    return {name: sys.modules.pop(name) for name in names}
