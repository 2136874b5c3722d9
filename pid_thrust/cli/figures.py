"""A flight's figures and a vehicle's gains, as tables."""

from collections.abc import Sequence
from math import degrees, inf
from typing import TYPE_CHECKING

from pid_thrust.cli.common import table
from pid_thrust.geometry import yaw_of
from pid_thrust.sim.flight import Leg
from pid_thrust.sim.metrics import Figures

if TYPE_CHECKING:
    from pid_thrust.tuning.margins import Axis
    from pid_thrust.tuning.noise import Sensors

Rows = list[list[str]]


def figures_table(legs: Sequence[Leg], figures: Sequence[Figures]) -> str:
    rows = [("target", "settled in", "overshoot", "error", "yaw error", "peak thrust")]
    for leg, figure in zip(legs, figures, strict=False):
        x, y, z = leg.target.position
        target = f"({x:g}, {y:g}, {z:g}) m, {degrees(yaw_of(leg.target.orientation)):.0f}°"
        _, overshoot, settling, error, yaw_error, thrust = figure.cells(decimals=1)
        rows.append((target, settling, overshoot, error, yaw_error, thrust))
    return table(rows)


def gains_rows(axes: Sequence["Axis"]) -> Rows:
    rows = [["loop", "outer kp", "inner kp", "ki", "kd", "phase margin", "gain margin"]]
    for axis in axes:
        gains = (f"{k:.3g}" for k in (axis.outer.kp, axis.inner.kp, axis.inner.ki, axis.inner.kd))
        margins = axis.margins()
        rows.append([axis.name, *gains, f"{margins.phase:.0f}°", f"{margins.gain:.1f} dB"])
    return rows


def sensor_rows(sensors: "Sensors") -> Rows:
    rows, units = [["sensor", "noise", "readings"]], ("m", "m", "rad", "m/s", "rad/s")
    for name, (noise, period), unit in zip(sensors._fields, sensors, units, strict=True):
        if noise < inf:
            rows.append([name, f"{noise:.2g} {unit}", f"{1 / period:.3g} Hz"])
    return rows
