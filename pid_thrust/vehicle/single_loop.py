"""The parameters of the `pid` node, which runs one loop and knows of no vehicle."""

from collections.abc import Iterable
from dataclasses import dataclass

from pid_thrust.vehicle.declaration import build, declare, parameters_of
from pid_thrust.vehicle.hardware import NOT_NEGATIVE, POSITIVE
from pid_thrust.vehicle.kinds import Flag, Real, Text
from pid_thrust.vehicle.rules import check_range
from pid_thrust.vehicle.sheet import Sheet, Source


@dataclass(frozen=True, kw_only=True)
class SingleLoop:
    kp: float = declare(Real(), "Proportional gain.", 0.0, live=True)
    ki: float = declare(Real(), "Integral gain.", 0.0, live=True)
    kd: float = declare(Real(), "Derivative gain.", 0.0, live=True)
    feed_forward: float = declare(Real(), "Added to the output.", 0.0, live=True)
    output_min: float | None = declare(Real(), "The least output.", None, live=True)
    output_max: float | None = declare(Real(), "The greatest output.", None, live=True)
    integral_limit: float | None = declare(
        NOT_NEGATIVE, "Bound on the stored integral of the error.", None, live=True
    )
    leak_time: float | None = declare(
        POSITIVE, "Time constant with which the integral fades, in s.", None, live=True
    )
    derivative_filter: float = declare(
        NOT_NEGATIVE, "Time constant of the derivative's filter, in s.", 0.0, live=True
    )
    derivative_on: str = declare(
        Text(("measurement", "error")), "What is differentiated.", "measurement", live=True
    )
    relay_amplitude: float | None = declare(
        POSITIVE, "`autotune` steps the output by this much either way.", None, live=True
    )
    relay_hysteresis: float = declare(
        NOT_NEGATIVE, "Once the error has passed this. Set it above the noise.", 0.0, live=True
    )
    relay_max_error: float | None = declare(
        POSITIVE, "It is aborted at this error.", None, live=True
    )
    relay_time: float = declare(POSITIVE, "Or after this many s.", 600.0, live=True)
    angle: bool = declare(Flag(), "The values are angles in rad, and wrap.", False)
    timeout: float = declare(
        POSITIVE, "The output goes to zero after this many s without a measurement.", 1.0, live=True
    )
    use_sim_time: bool = declare(Flag(), "The node takes its time from `/clock`.", False)

    @classmethod
    def load(cls, sources: Iterable[Source], node: str) -> "SingleLoop":
        declared = parameters_of(cls)
        sheet = Sheet(sources, declared.keys() - {"use_sim_time"}, node)
        sheet.read(declared)
        check_range(sheet, "", "output_min", "output_max", "swap them")
        sheet.finish()
        return build(cls, sheet.values)
