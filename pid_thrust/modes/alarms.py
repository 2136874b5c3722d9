"""The failsafes that have tripped, and which reaction is due."""

from dataclasses import dataclass

from pid_thrust.vehicle.dynamics import Dynamics
from pid_thrust.vehicle.safety import FailsafeOptions

CAUSES = STOP, ODOMETRY, BATTERY, FENCE, JUMP, SOURCE = (
    "stop", "odometry", "battery", "fence", "jump", "source",
)  # fmt: skip
"""The gravest first. Each is a key of the section `failsafe`."""


@dataclass(frozen=True)
class Alarm:
    cause: str
    reason: str
    reaction: str


class Alarms:
    def __init__(self) -> None:
        self.standing: dict[str, Alarm] = {}
        self.overruled: set[str] = set()
        """Causes that the operator has seen, and chosen to go on in spite of."""

    def configure(self, options: FailsafeOptions, dynamics: Dynamics) -> None:
        dives = dynamics.weight > 0.0 and not dynamics.flies
        suited = {
            ODOMETRY: "descend" if dynamics.flies else "zero",
            BATTERY: "descend" if dynamics.flies else "surface" if dives else "hold",
        }
        self.reactions = {cause: getattr(options, cause) or suited[cause] for cause in CAUSES}

    def trip(self, cause: str, reason: str) -> None:
        if self.reactions[cause] != "off" and cause not in self.overruled:
            self.standing.setdefault(cause, Alarm(cause, reason, self.reactions[cause]))

    def clear(self, *causes: str) -> None:
        for cause in causes:
            self.standing.pop(cause, None)

    @property
    def reaction(self) -> str:
        return self.gravest.reaction if self.standing else ""

    @property
    def gravest(self) -> Alarm:
        return next(self.standing[cause] for cause in CAUSES if cause in self.standing)
