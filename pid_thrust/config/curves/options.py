"""The `curve` section of a vehicle file."""

from dataclasses import dataclass

from pid_thrust.config.curves.bench import FORCE_UNITS
from pid_thrust.config.declaration import declare
from pid_thrust.config.kinds import Real, Reals, Text

_POSITIVE = Real(above=0.0)


@dataclass(frozen=True, kw_only=True)
class CurveOptions:
    table: str | None = declare(
        Text(), "`t200`, or a CSV file of bench measurements, relative to this file.", None
    )
    force_unit: str | None = declare(
        Text(tuple(FORCE_UNITS)), "Of the table's forces, if its header does not say.", None
    )
    polynomial: tuple[float, ...] | None = declare(
        Reals(()),
        "c0 c1 c2 ...: force in N = c0 + c1 u + c2 u² ..., for a throttle u from 0 to 1.",
        None,
    )
    reverse_polynomial: tuple[float, ...] | None = declare(
        Reals(()), "Likewise for the sizes of force and throttle in reverse, if they differ.", None
    )
    rotor_constant: float | None = declare(
        _POSITIVE, "k in force = k ω², in N s². Full throttle is the speed of the most force.", None
    )
    reverse_rotor_constant: float | None = declare(
        _POSITIVE, "Likewise in reverse, if it differs.", None
    )
    unit: str | None = declare(
        Text(("pwm", "normalized", "speed")),
        "Of the commands: µs, -1 to 1, or rad/s. By default what the curve is given in.",
        None,
    )
    pwm_range: tuple[float, ...] | None = declare(
        Reals((3,), Real(50.0, 3000.0)),
        "µs at full reverse, at rest and at full forward; for a one-way ESC the first two are "
        "equal. By default from a table in µs.",
        None,
    )
    voltage: float | None = declare(
        _POSITIVE,
        "In V: where the curve holds, if no table says. Without it, voltage is ignored.",
        None,
    )
    full_power: float | None = declare(
        _POSITIVE, "In W at the most force, if no table says. Power goes as force to the 1.5.", None
    )
