"""Where the models and packages that a file refers to are. Nothing is downloaded."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

_VARIABLES = {"GZ_SIM_RESOURCE_PATH": "", "SDF_PATH": "", "AMENT_PREFIX_PATH": "share"}
_LEVELS_UP = 5


def folder_called(name: str, near: Path, paths: Sequence[Path]) -> Path | None:
    return next((f / name for f in _folders(near, paths) if os.path.isdir(f / name)), None)


def resolve(uri: str, near: Path, paths: Sequence[Path]) -> Path | None:
    """`near` is the file that has the URI. One on a server is looked for under its last name."""
    scheme, _, rest = uri.rpartition("://")
    if scheme in ("", "file") and os.path.exists(near.parent / rest):
        return near.parent / rest
    if "http" in scheme:
        rest = rest.rstrip("/").rpartition("/")[2]
    name, _, inner = rest.partition("/")
    folder = folder_called(name, near, paths) if name else None
    return folder / inner if folder and os.path.exists(folder / inner) else None


def _folders(near: Path, paths: Sequence[Path]) -> Iterator[Path]:
    yield from paths
    for parent in list(near.resolve().parents)[:_LEVELS_UP]:
        yield from (parent, parent / "models")
    for variable, inner in _VARIABLES.items():
        yield from (Path(p) / inner for p in os.environ.get(variable, "").split(os.pathsep) if p)
