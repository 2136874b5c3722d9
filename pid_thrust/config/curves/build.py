"""From the `curve` sections of a vehicle file to a curve for each thruster."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from pid_thrust.config.curves.bench import read_bench
from pid_thrust.config.curves.fit import fit_curve
from pid_thrust.config.curves.options import CurveOptions
from pid_thrust.config.declaration import build
from pid_thrust.config.hardware import Thruster
from pid_thrust.config.sheet import Sheet
from pid_thrust.config.shipped import config_folder
from pid_thrust.errors import ConfigError
from pid_thrust.signals import Array
from pid_thrust.vehicle.curve import FORCE, POWER, SPEED, THROTTLE, Curve, Sweep

_FORMS = ("table", "polynomial", "rotor_constant")
_BELONGS_TO = {
    "force_unit": "table",
    "reverse_polynomial": "polynomial",
    "reverse_rotor_constant": "rotor_constant",
}
_THROTTLES = np.linspace(0.0, 1.0, 1001)


def curves_of(sheet: Sheet, thrusters: list[Thruster]) -> tuple[Curve, ...]:
    """One for each thruster, or none at all. Faults go to the sheet."""
    sections = sheet.sections
    prefixes = [f"thrusters.{t.name}.curve." if t.curve else "curve." for t in thrusters]
    if not sections & {*prefixes}:
        return ()
    made: dict[tuple[str, float, float], Curve | None] = {}
    curves = []
    for thruster, prefix in zip(thrusters, prefixes, strict=True):
        key = (prefix, thruster.min_force, thruster.max_force)
        if prefix not in sections:
            name = f"thrusters.{thruster.name}.curve"
            sheet.fault(name, f"{name} is missing, and others have one", "give all or none a curve")
        elif key not in made:
            made[key] = _curve(sheet, prefix, thruster)
        if curve := made.get(key):
            _check_fit(sheet, prefix, thruster, curve)
            curves.append(curve)
    return tuple(curves)


def _curve(sheet: Sheet, prefix: str, thruster: Thruster) -> Curve | None:
    options = build(CurveOptions, sheet.values, prefix)
    forms = [form for form in _FORMS if getattr(options, form) is not None]
    latest = max((sheet.layer[prefix + form] for form in forms), default=0)
    forms = [form for form in forms if sheet.layer[prefix + form] == latest]
    if len(forms) != 1:
        problem = f"{prefix[:-1]} has {' and '.join(forms) or 'no curve in it'}"
        sheet.fault(prefix[:-1], problem, f"give one of {', '.join(_FORMS)}")
        return None
    for key, form in _BELONGS_TO.items():
        if sheet.layer.get(prefix + key, -1) >= latest and form not in forms:
            sheet.fault(prefix + key, f"{prefix}{key} is given without {form}", "remove it")
    if (
        options.pwm_range
        and not options.pwm_range[0] <= options.pwm_range[1] < options.pwm_range[2]
    ):
        sheet.refuse(f"{prefix}pwm_range", "not rising", "give full reverse, rest, full forward")
        return None
    try:
        if forms == ["table"]:
            curve = _from_table(sheet, f"{prefix}table", options)
        elif forms == ["polynomial"]:
            curve = _from_polynomial(sheet, prefix, options, thruster)
        else:
            curve = _from_rotor_constant(options, thruster)
    except ConfigError as error:
        sheet.adopt(error.faults)
        return None
    curve = replace(
        curve, unit=options.unit or curve.unit, pwm_range=options.pwm_range or curve.pwm_range
    )
    return _with_power(curve, options.full_power) if options.full_power else curve


def _from_table(sheet: Sheet, key: str, options: CurveOptions) -> Curve:
    """Kept with the document that names it, so that tuning in flight reads no file."""
    name, entry, kept = str(options.table), sheet.entries[key], sheet.attachments(key)
    if options not in kept:
        path = Path(name).expanduser()
        if entry.line is not None:
            path = Path(entry.source).parent / path
        shipped = {file.stem: file for file in config_folder().glob("*.csv")}
        if name.lower() in shipped and not path.is_file():
            path = shipped[name.lower()]
        bench = read_bench(path, options.force_unit)
        kept[options] = fit_curve(bench, options.voltage, options.pwm_range)
    curve: Curve = kept[options]
    return curve


def _from_polynomial(sheet: Sheet, prefix: str, options: CurveOptions, thruster: Thruster) -> Curve:
    def way(key: str) -> Array:
        force = np.polynomial.polynomial.polyval(_THROTTLES, getattr(options, key) or [0.0])
        start = int(np.flatnonzero(np.append(0.0, force[1:]) <= 0.0)[-1])
        end = start + int(force[start:].argmax()) + 1
        if end < 0.9 * len(force) or force[-1] <= 0.0 or (np.diff(force[start:end]) <= 0.0).any():
            remedy = "give the constant first, for a throttle from 0 to 1"
            problem = f"{prefix}{key} does not rise steadily to a force above 0"
            raise ConfigError.at(sheet.entries[prefix + key].place, problem, remedy)
        unknown = np.full(len(force), np.nan)
        return np.array([_THROTTLES, np.maximum(force, 0.0), unknown, unknown])[:, start:end]

    forward = way("polynomial")
    reverse = way("reverse_polynomial") if options.reverse_polynomial is not None else forward
    return Curve(
        (Sweep(forward, reverse * (thruster.min_force < 0.0), options.voltage),), "normalized"
    )


def _from_rotor_constant(options: CurveOptions, thruster: Thruster) -> Curve:
    forward = options.rotor_constant or 1.0
    reverse = options.reverse_rotor_constant or forward
    speed = _THROTTLES * max(thruster.max_force / forward, -thruster.min_force / reverse) ** 0.5
    ahead, astern = (
        np.array([_THROTTLES, constant * speed**2, speed, speed * np.nan])
        for constant in (forward, reverse * (thruster.min_force < 0.0))
    )
    return Curve((Sweep(ahead, astern, options.voltage),), "speed")


def _with_power(curve: Curve, full_power: float) -> Curve:
    """By momentum theory. Reverse takes as much at the same throttle, for less force."""
    most = max(sweep.forward[FORCE, -1] for sweep in curve.sweeps)
    sweeps = []
    for sweep in curve.sweeps:
        forward, reverse = sweep.forward.copy(), sweep.reverse.copy()
        forward[POWER] = full_power * (forward[FORCE] / most) ** 1.5
        reverse[POWER] = np.interp(reverse[THROTTLE], forward[THROTTLE], forward[POWER])
        sweeps.append(Sweep(forward, reverse, sweep.voltage))
    return replace(curve, sweeps=tuple(sweeps))


def _check_fit(sheet: Sheet, prefix: str, thruster: Thruster, curve: Curve) -> None:
    """Whether the curve can give the commands that are asked of it, for this thruster."""
    own = f"thrusters.{thruster.name}."
    if curve.unit == "pwm" and curve.pwm_range is None:
        remedy = "give it, such as [1100, 1500, 1900], or [1000, 1000, 2000] for a one-way ESC"
        sheet.fault(f"{prefix}unit", f"{prefix}pwm_range is missing, and unit is pwm", remedy)
    if curve.unit == "speed" and not curve.knows(SPEED):
        remedy = "give rotor_constant, or a table with an RPM column"
        sheet.fault(
            f"{prefix}unit", f"{prefix}unit is speed, which the curve does not know", remedy
        )
    low, high = curve.at(sheet.values.get("battery.voltage")).reach
    one_way = curve.unit == "pwm" and curve.pwm_range and curve.pwm_range[0] == curve.pwm_range[1]
    if (one_way or not low) and thruster.min_force < 0.0:
        sheet.refuse(f"{own}min_force", "but its curve has no reverse", "make it 0.0")
    elif one_way and thruster.reversed:
        sheet.refuse(f"{own}reversed", "but its ESC is one-way", "swap two motor wires instead")
    elif high <= thruster.min_force:
        sheet.refuse(f"{own}min_force", f"but its curve ends at {high:.4g} N", "check the units")
    elif high < 0.95 * thruster.max_force or low > 0.95 * thruster.min_force:
        place = sheet.entries[f"{own}max_force"].place
        sheet.notes.append(
            f"{place}: the curve of {thruster.name} gives only {low:.4g} to {high:.4g} N, "
            "so its limits are cut to that"
        )
