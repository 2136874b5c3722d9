"""What must hold in the `output` and `mavlink` sections, and what follows from them."""

import re
from collections.abc import Sequence

import numpy as np

from pid_thrust.config.hardware import Thruster
from pid_thrust.config.kinds import shown
from pid_thrust.config.outputs.options import ARRAYS, INTEGER_ARRAYS
from pid_thrust.config.rules import DENSE, TOPIC_TOKEN
from pid_thrust.config.sheet import Sheet
from pid_thrust.vehicle.curve import SPEED, Curve

CONNECTION = re.compile(
    r"(?P<way>udpin|udpout|udp|tcp):(?P<host>[\w.-]+):(?P<port>\d{1,5})"
    r"|(?P<device>/[^,]+|COM\d+)(, ?(?P<baud>[1-9]\d{2,7}))?"
)
_OURS = ("thrusters/forces", "thrusters/angles", "thrusters/commands")
_MOST_CHANNELS = 1024
_MOST_MOTORS = 16


def complete_outputs(sheet: Sheet, thrusters: Sequence[Thruster], curves: Sequence[Curve]) -> None:
    """Fills in each port's order, labels, channels and unit."""
    values, thrust, steering = sheet.values, "output.thrust.", "output.steering."
    if "mavlink.autopilot" in values:
        _check_mavlink(sheet, thrusters, curves)
    at_rates = values.get("output.level") == "rates"
    mixed = values.get("mavlink.autopilot") == "ardusub" and not values.get("mavlink.passthrough")
    if (at_rates or mixed) and values.get("health.detection", "act") == "act":
        values["health.detection"] = "report"  # Another's mixer decides what each thruster does.
    if f"{thrust}message" in values:
        if at_rates:
            sheet.refuse(f"{thrust}message", "but output.level is rates", "remove one of them")
            return
        usual = "speed" if values[f"{thrust}message"] == "actuators" else "newtons"
        _complete_port(sheet, thrust, [t.name for t in thrusters], usual)
        _check_curves(sheet, f"{thrust}unit", values[f"{thrust}unit"], thrusters, curves)
    if f"{steering}message" in values:
        _complete_port(sheet, steering, [t.name for t in thrusters if t.steering], "radians")
        if values[f"{steering}unit"] == "pwm" and f"{steering}pwm_range" not in values:
            remedy = "give the µs at min_angle and at max_angle, such as [1000, 2000]"
            sheet.fault(f"{steering}unit", f"{steering}pwm_range is missing", remedy)
        _check_sharing(sheet, thrust, steering)


def _complete_port(sheet: Sheet, prefix: str, able: list[str], usual_unit: str) -> None:
    values, message = sheet.values, sheet.values[f"{prefix}message"]
    order = values[f"{prefix}order"] = values.get(f"{prefix}order") or tuple(able)
    unit = values.setdefault(f"{prefix}unit", "pwm" if message in INTEGER_ARRAYS else usual_unit)
    if wrong := [name for name in order if name not in able or order.count(name) > 1]:
        problem = "repeated" if wrong[0] in able else f"not among {shown(able)}"
        sheet.refuse(f"{prefix}order", f"and {shown(wrong[0])} is {problem}", "list each once")
        return
    if left_out := [name for name in able if name not in order]:
        sheet.notes.append(f"{prefix}order leaves out {shown(left_out)}, so nothing drives that")
    for key, usual in (("labels", order), ("channels", range(1, len(order) + 1)), ("neutral", ())):
        given = values[prefix + key] = values.get(prefix + key) or tuple(usual)
        if given and len(given) != len(order):
            sheet.refuse(prefix + key, f"for {len(order)} thrusters", "give one for each")
        elif key != "neutral" and len({*given}) < len(given):
            sheet.refuse(prefix + key, "with one repeated", "give each thruster its own")
    for key in ("channels", "size"):
        if np.max(values.get(prefix + key, 0), initial=0) > _MOST_CHANNELS:
            sheet.refuse(prefix + key, "which no array has", f"give up to {_MOST_CHANNELS}")
    if message in INTEGER_ARRAYS:
        low, high = {"int16_array": (-32768, 32767), "uint16_array": (0, 65535)}.get(
            message, (-32768, 65535)
        )
        if not low <= values.get(f"{prefix}unused", 0) <= high:
            sheet.refuse(f"{prefix}unused", f"which no {message} holds", f"give {low} to {high}")
        if unit != "pwm":
            sheet.fault(f"{prefix}unit", f"{prefix}unit is {unit}, in integers", "give pwm")
    if unit != "pwm" and values.get(f"{prefix}neutral"):
        sheet.refuse(f"{prefix}neutral", f"but the unit is {unit}", "remove it, or give unit: pwm")
    _check_topic(sheet, f"{prefix}topic", message, values.get(f"{prefix}labels", ()))


def _check_topic(sheet: Sheet, key: str, message: str, labels: Sequence[str]) -> None:
    pattern = sheet.values[key]
    if message != "float64":
        topics = [pattern]
    elif "{name}" in pattern or len(labels) < 2:
        topics = [pattern.replace("{name}", label) for label in labels]
    else:
        sheet.refuse(key, "one topic for all", 'give a pattern such as "thrusters/{name}/thrust"')
        return
    for topic in topics:
        if topic in _OURS or not all(
            map(TOPIC_TOKEN.fullmatch, topic.removeprefix("/").split("/"))
        ):
            remedy = "give a name of its own, of letters, digits and underscores between slashes"
            sheet.refuse(key, f"and {shown(topic)} cannot be its topic", remedy)
            return


def _check_curves(
    sheet: Sheet, key: str, unit: str, thrusters: Sequence[Thruster], curves: Sequence[Curve]
) -> None:
    needs = f"{key} calls for {unit} commands"
    if unit in ("newtons", "speed_share"):
        return
    if not curves:
        sheet.fault(key, f"{needs}, and there is no curve", "give one: see docs/thrusters.md")
    elif unit == "speed" and not all(curve.knows(SPEED) for curve in curves):
        remedy = "give curve.rotor_constant, or a table with an RPM column"
        sheet.fault(key, f"{needs}, which the curve does not know", remedy)
    elif unit == "pwm":
        for thruster, curve in zip(thrusters, curves, strict=True):
            if curve.pwm_range is None:
                remedy = "give it, such as [1100, 1500, 1900]"
                sheet.fault(key, f"{needs}, and curve.pwm_range is missing", remedy)
            elif curve.pwm_range[0] == curve.pwm_range[1] and (
                thruster.min_force < 0.0 or thruster.reversed
            ):
                problem = f"{needs}, and {thruster.name} reverses on a one-way pwm_range"
                sheet.fault(key, problem, "give the µs at full reverse")


def _check_sharing(sheet: Sheet, thrust: str, steering: str) -> None:
    """One array may carry both, as to a board that has the ESCs and the servos."""
    values = sheet.values
    if values.get(f"{thrust}topic", 0) != values.get(f"{steering}topic"):
        return
    message = values[f"{steering}message"]
    apart = "channels" if message in ARRAYS else "labels"
    if message != values[f"{thrust}message"] or message in ("joint_state", "actuators"):
        sheet.refuse(f"{steering}topic", "as for thrust", "give it another, or one kind of array")
    elif taken := {*values.get(thrust + apart, ())} & {*values.get(steering + apart, ())}:
        problem = f"thrust and steering share a topic, and both have {min(taken)}"
        sheet.fault(steering + apart, problem, f"give {steering}{apart} that are free")


def _check_mavlink(sheet: Sheet, thrusters: Sequence[Thruster], curves: Sequence[Curve]) -> None:
    values = sheet.values
    submerged = values["mavlink.autopilot"] == "ardusub"
    level = "thrusters" if submerged else "rates"
    if values.setdefault("output.level", level) != level:
        sheet.refuse(
            "output.level", f"which {values['mavlink.autopilot']} cannot take", "remove it"
        )
    found = CONNECTION.fullmatch(values["mavlink.connection"])
    if not found or int(found["port"] or 0) > 65535:
        remedy = "give one such as udpin:0.0.0.0:14550, tcp:127.0.0.1:5760 or /dev/ttyACM0,921600"
        sheet.refuse("mavlink.connection", "which is no address or port", remedy)
    for key in ("mavlink.system", "mavlink.own_system"):
        if values.get(key, 1) > 255:
            sheet.refuse(key, "which is no system id", "give 1 to 255")
    for key, usual in (("source", "odom"), ("world", "enu"), ("body", "flu"), ("twist", "body")):
        if values.get(f"odometry.{key}", usual) != usual:
            sheet.refuse(f"odometry.{key}", "but the bridge converts already", "remove it")
    afloat = values.get("body.planar") or values.get("environment.fluid_density", 0.0) > DENSE
    if afloat and not submerged:
        sheet.refuse("mavlink.autopilot", "but this is no drone", "use ardusub, or output.thrust")
    elif any(thruster.steering for thruster in thrusters):
        sheet.refuse("mavlink.autopilot", "but a thruster steers", "use output.steering instead")
    if not values.get("mavlink.passthrough"):
        return
    if not submerged or len(thrusters) > _MOST_MOTORS:
        remedy = f"it is for ArduSub, and up to {_MOST_MOTORS} motors"
        sheet.refuse("mavlink.passthrough", "which cannot be done here", remedy)
    else:
        _check_curves(sheet, "mavlink.passthrough", "pwm", thrusters, curves)
