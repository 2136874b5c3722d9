"""The vehicle files that come with the package."""

import os
from functools import cache
from pathlib import Path

from pid_thrust.config.kinds import did_you_mean, shown
from pid_thrust.errors import ConfigError


@cache
def config_folder() -> Path:
    """`config/` of a checkout, or `share/pid_thrust/config` of the prefix that we are under."""
    package = Path(__file__).resolve().parents[1]
    if not (package.parent / "package.xml").is_file():
        for prefix in package.parents:
            if (folder := prefix / "share" / "pid_thrust" / "config").is_dir():
                return folder
    return package.parent / "config"


def shipped_vehicles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(config_folder().glob("*.yaml"))}


def locate_overlay(name: str | os.PathLike[str]) -> Path:
    """A path, or the name of a ready file in config/outputs. A file of that name comes first."""
    path = Path(name).expanduser()
    if not (isinstance(name, str) and name.isidentifier()) or os.path.isfile(path):
        return path
    ready = {file.stem: file for file in sorted((config_folder() / "outputs").glob("*.yaml"))}
    if name not in ready:
        remedy = f"check the path, or name one of {', '.join(ready)}"
        raise ConfigError.at(shown(name), "is neither a file nor a ready one", remedy)
    return ready[name]


def locate(vehicle: str | os.PathLike[str]) -> Path:
    """The file for a path or a shipped vehicle's name. A file of that name comes first."""
    name, shipped = os.fspath(vehicle), shipped_vehicles()
    path = os.path.expanduser(name)
    if name in shipped and not os.path.isfile(path):
        return shipped[name]
    if os.path.exists(path):
        return Path(path)
    remedy = f"check the path, or name one of {', '.join(shipped)}"
    hint = did_you_mean(Path(name).stem, shipped, " ({})")
    place = name if name.isprintable() and name else shown(name)
    raise ConfigError.at(place, f"is neither a file nor a shipped vehicle{hint}", remedy)
