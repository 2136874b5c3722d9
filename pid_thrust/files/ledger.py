"""The files that one command reads and will write, so that no file is both, or is written twice.

A command cannot list its inputs beforehand, since files name other files. So it declares its
outputs, and every reader declares what it opens. Whichever comes second is refused.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from pid_thrust.errors import ConfigError


class _Use(NamedTuple):
    path: Path
    option: str = ""
    """The option that makes it an output. Empty for an input."""


_LEDGER: ContextVar[dict[object, _Use] | None] = ContextVar("ledger", default=None)


@contextmanager
def one_command() -> Iterator[None]:
    """Outside this block, nothing is recorded or refused."""
    token = _LEDGER.set({})
    try:
        yield
    finally:
        _LEDGER.reset(token)


def declare_input(path: Path) -> None:
    """Raises ConfigError if it is an output."""
    _enter(_Use(path))


def declare_output(option: str, path: Path | None) -> None:
    """Raises ConfigError if it is an input, or another output."""
    if path is not None:
        _enter(_Use(path, option))


def is_declared(path: Path) -> bool:
    return _identity(path) in (_LEDGER.get() or ())


def _enter(use: _Use) -> None:
    if (ledger := _LEDGER.get()) is None or (identity := _identity(use.path)) is None:
        return
    earlier = ledger.setdefault(identity, use)
    output, other = (use, earlier) if use.option else (earlier, use)
    if output.option and earlier is not use:
        what = f"the output of {other.option}" if other.option else f"the input {other.path}"
        problem = f"{output.option} would overwrite {what}"
        raise ConfigError.at(output.path, problem, "write to another file")


def _identity(path: Path) -> object:
    """The same for every name of a file. None for a device or a pipe, which holds nothing."""
    if os.path.isfile(path):
        return path.stat().st_dev, path.stat().st_ino
    return None if os.path.exists(path) else os.path.normcase(os.path.realpath(path))
