"""The latest changes of mode, each with its cause."""

from collections import deque
from dataclasses import dataclass

from pid_thrust.records import Event

_KEPT = 100

_CAUSES = {
    Event.ARM: "it was armed",
    Event.ARM_ON_GROUND: "it was armed at rest",
    Event.CLIMB: "it was given a goal above it, or the stick is up",
    Event.GIVE_UP: "its take-off was called off",
    Event.FALL: "it is falling",
    Event.PUSH: "it was given a wrench",
    Event.DONE: "its {mode} is done",
}
"""Of the events that come with no account of their own."""


@dataclass(frozen=True)
class ModeChange:
    number: int
    """Counts from 1, so that a reader can tell which changes it has seen."""
    time: float
    """In s since the first step."""
    before: str
    after: str
    cause: str


class History:
    """A mode may come and go between two looks at it, so the changes are kept."""

    def __init__(self) -> None:
        self.changes = deque[ModeChange](maxlen=_KEPT)

    def note(self, time: float, before: str, after: str, event: Event, cause: str) -> None:
        # One failsafe that takes over from another is news; any other stay in a mode is not.
        if after != before or event is Event.ALARM:
            number = self.changes[-1].number + 1 if self.changes else 1
            cause = cause or _CAUSES.get(event, event.value).format(mode=before.replace("_", "-"))
            self.changes.append(ModeChange(number, time, before, after, cause))
