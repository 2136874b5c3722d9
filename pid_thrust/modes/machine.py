"""A state machine whose states are small classes."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar, Generic, TypeVar

Context = TypeVar("Context")


class Mode(Generic[Context]):
    """Each method is given the machine's context."""

    name: str
    obeys: Collection[str] = ()
    """The kinds of command that it takes."""
    leads_to: ClassVar[Mapping[str, str]] = {}
    """For the diagram: the modes that can follow it, and when."""

    def enter(self, context: Context) -> None:
        pass

    def exit(self, context: Context) -> None:
        """Runs exactly once for each `enter`."""

    def update(self, context: Context) -> Any:
        raise NotImplementedError


class Machine(Generic[Context]):
    """Starts in the first of its modes."""

    def __init__(self, context: Context, modes: Iterable[Mode[Context]]) -> None:
        self._context = context
        self.modes: dict[str, Mode[Context]] = {}
        for mode in modes:
            self.add(mode)
        self._next: deque[Mode[Context]] = deque()
        self.mode = next(iter(self.modes.values()))
        self._entered = True
        self.mode.enter(context)

    def add(self, mode: Mode[Context]) -> None:
        if mode.name in self.modes:
            raise ValueError(f"there is a mode {mode.name!r} already; give yours another name")
        self.modes[mode.name] = mode

    def switch(self, name: str) -> None:
        """A switch that `enter` or `exit` asks for waits until the one under way is complete.

        If `exit` raises, the next mode is still entered.
        """
        if name not in self.modes:
            raise ValueError(f"there is no mode {name!r}; name one of {', '.join(self.modes)}")
        self._next.append(self.modes[name])
        if len(self._next) > 1:
            return
        try:
            while self._next:
                if self._next[0] is not self.mode or not self._entered:
                    try:
                        self.close()
                    finally:
                        self.mode, self._entered = self._next[0], True
                        self.mode.enter(self._context)
                self._next.popleft()
        finally:
            self._next.clear()

    def update(self) -> Any:
        """What the mode returns. If it switches instead, the new mode answers in the same step."""
        for _ in self.modes:
            mode = self.mode
            result = mode.update(self._context)
            if self.mode is mode:
                break
        return result

    def close(self) -> None:
        """Leave the present mode, if that has not been done."""
        if self._entered:
            self._entered = False
            self.mode.exit(self._context)

    def diagram(self) -> str:
        """In Mermaid's notation."""
        lines = [f"[*] --> {next(iter(self.modes))}"]
        for mode in self.modes.values():
            lines += [f"{mode.name} --> {name}: {when}" for name, when in mode.leads_to.items()]
        return "\n    ".join(["stateDiagram-v2", *lines]) + "\n"
