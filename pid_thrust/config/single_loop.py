"""The parameters of the `pid` node, which runs one loop and knows of no vehicle."""

from dataclasses import dataclass

from pid_thrust.config.declaration import Live, declare
from pid_thrust.config.hardware import NOT_NEGATIVE, POSITIVE
from pid_thrust.config.kinds import Flag, Real, Text
from pid_thrust.config.node_options import NodeOptions
from pid_thrust.config.rules import check_range
from pid_thrust.config.sheet import Sheet


@dataclass(frozen=True, kw_only=True)
class SingleLoop(NodeOptions, Live):
    kp: float = declare(Real(), "Proportional gain.", 0.0)
    ki: float = declare(Real(), "Integral gain.", 0.0)
    kd: float = declare(Real(), "Derivative gain.", 0.0)
    feed_forward: float = declare(Real(), "Added to the output.", 0.0)
    output_min: float | None = declare(Real(), "The least output.", None)
    output_max: float | None = declare(Real(), "The greatest output.", None)
    integral_limit: float | None = declare(
        NOT_NEGATIVE, "Bound on the stored integral of the error.", None
    )
    leak_time: float | None = declare(
        POSITIVE, "Time constant with which the integral fades, in s.", None
    )
    derivative_filter: float = declare(
        NOT_NEGATIVE, "Time constant of the derivative's filter, in s.", 0.0
    )
    derivative_on: str = declare(
        Text(("measurement", "error")), "What is differentiated.", "measurement"
    )
    relay_amplitude: float | None = declare(
        POSITIVE, "`autotune` steps the output by this much either way.", None
    )
    relay_hysteresis: float = declare(
        NOT_NEGATIVE, "Once the error has passed this. Set it above the noise.", 0.0
    )
    relay_max_error: float | None = declare(POSITIVE, "It is aborted at this error.", None)
    relay_time: float = declare(POSITIVE, "Or after this many s.", 600.0)
    angle: bool = declare(Flag(), "The values are angles in rad, and wrap.", False, live=False)
    timeout: float = declare(
        POSITIVE, "The output goes to zero after this many s without a measurement.", 1.0
    )

    @staticmethod
    def check(sheet: Sheet) -> None:
        check_range(sheet, "", "output_min", "output_max", "swap them")
