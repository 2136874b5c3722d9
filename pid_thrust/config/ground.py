"""The section of a vehicle file on taking off and landing."""

from dataclasses import dataclass

from pid_thrust.config.declaration import Live, declare
from pid_thrust.config.hardware import NOT_NEGATIVE
from pid_thrust.config.kinds import Real


@dataclass(frozen=True, kw_only=True)
class GroundOptions(Live):
    idle: float = declare(
        Real(0.0, 0.5), "The share of its weight that thrust bears while landed.", 0.1
    )
    clearance: float = declare(NOT_NEGATIVE, "It takes off straight up to this height, in m.", 0.3)
    landing_speed: float = declare(Real(at_least=0.1), "In m/s.", 0.5)
