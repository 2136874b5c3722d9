"""Work beside the control path. Its failure is a warning, and never the end of the node."""

import time
import traceback
from collections.abc import Callable
from contextlib import ContextDecorator
from math import inf
from pathlib import Path
from types import TracebackType

_SHOWN_FOR = 5.0
"""In s: a failure that mends at once must still be seen on `/diagnostics`."""


class SideJob(ContextDecorator):
    """A `with` block or a decorator, for any thread, that turns an exception into a warning."""

    def __init__(self, what: str, warn: Callable[[str], None]) -> None:
        """`what` completes "cannot ...", as in "record the flight"."""
        self._what, self._warn = what, warn
        self._failure, self._failed_at, self._mended = "", -inf, True

    @property
    def failure(self) -> str:
        """Empty once the job has worked again."""
        over = self._mended and time.monotonic() - self._failed_at > _SHOWN_FOR
        return "" if over else self._failure

    def __enter__(self) -> "SideJob":
        return self

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        self._mended = error is None
        if not isinstance(error, Exception):
            return False
        text = f"cannot {self._what}: {_described(error, trace)}"
        # A path may hold bytes that are not text, which ROS would refuse.
        self._failure, self._failed_at = text.encode(errors="replace").decode(), time.monotonic()
        self._warn(self._failure)
        return True


def _described(error: Exception, trace: TracebackType | None) -> str:
    if isinstance(error, OSError | ValueError):
        return str(error)
    place = traceback.extract_tb(trace)[-1]
    return f"unexpected {error!r} at {Path(place.filename).name}:{place.lineno}"
