"""What must hold in the `allocation` and `battery` sections."""

from collections.abc import Sequence

from pid_thrust.config.kinds import shown
from pid_thrust.config.rules import TOPIC_TOKEN
from pid_thrust.config.sheet import Sheet
from pid_thrust.signals import AXES
from pid_thrust.vehicle.curve import POWER, Curve


def priority_groups(priority: Sequence[str]) -> list[list[int]]:
    """The axes of each group, by index, and last a group of those that were not named."""
    groups = [[AXES.index(word) for word in _words(group)] for group in priority]
    return [*groups, [axis for axis in range(6) if not any(axis in group for group in groups)]]


def check_allocation(sheet: Sheet) -> None:
    values = sheet.values
    if "allocation.weights" in values and not any(values["allocation.weights"]):
        sheet.refuse("allocation.weights", "so nothing counts", "give an axis a positive weight")
    words = [word for group in values.get("allocation.priority", ()) for word in _words(group)]
    if wrong := [word for word in words if word not in AXES or words.count(word) > 1]:
        problem = f"and {shown(wrong[0])} is {'repeated' if wrong[0] in AXES else 'no axis'}"
        sheet.refuse("allocation.priority", problem, "give groups such as [fz tx ty, tz, fx fy]")
    goals = values.get("allocation.goals", ())
    for name in goals:
        if (
            not TOPIC_TOKEN.fullmatch(name)
            or name in ("requested", "achieved")
            or goals.count(name) > 1
        ):
            remedy = "give each a name of its own, of letters, digits and underscores"
            sheet.refuse("allocation.goals", f"and {shown(name)} cannot be its topic", remedy)
            break
    module, _, function = values.get("allocation.terms", "a:b").partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), function)):
        sheet.refuse("allocation.terms", "not a function's name", "give package.module:function")


def check_supply(sheet: Sheet, curves: Sequence[Curve]) -> None:
    values = sheet.values
    voltages = {sweep.voltage for curve in curves for sweep in curve.sweeps if sweep.voltage}
    if "battery.voltage" not in values and len(voltages) == 1:
        values["battery.voltage"] = voltages.pop()
    if "battery.voltage" not in values and (voltages or "allocation.max_current" in values):
        needs = "the curves depend on it" if voltages else "allocation.max_current needs it"
        place = "curve" if voltages else "allocation.max_current"
        sheet.fault(place, f"battery.voltage is missing, and {needs}", "give the usual voltage")
    for key in ("allocation.max_power", "allocation.max_current"):
        if key in values and not (curves and all(curve.knows(POWER) for curve in curves)):
            remedy = "give curve.full_power, or a curve.table with power, or current and voltage"
            sheet.refuse(key, "but what the thrusters draw is not known", remedy)


def _words(group: str) -> list[str]:
    return group.replace(",", " ").lower().split()
