"""What must hold between a vehicle's parameters, and what follows from them when left out."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import MISSING
from math import inf, prod

import numpy as np

from pid_thrust.config import estimates
from pid_thrust.config.declaration import Parameter
from pid_thrust.config.hardware import Environment
from pid_thrust.config.kinds import Texts, did_you_mean, shown
from pid_thrust.config.sheet import Sheet
from pid_thrust.signals import STATE_COLUMNS, Array

MAX_THRUSTERS = 256
NAMES_KEY = "thrusters.names"
NAMES = Parameter(
    Texts(),
    "The thrusters, in the order of every array of forces. Each has a section below.",
    MISSING,
)

RESERVED = ("names", "forces", "angles", *STATE_COLUMNS)
TOPIC_TOKEN = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
WATER = 1000.0
DENSE = 35.0  # kg/m³: halfway between air and water, by ratio.


def inertia_tensor(inertia: Sequence[float]) -> Array:
    xx, yy, zz, xy, xz, yz = (*inertia, 0.0, 0.0, 0.0)[:6]
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])


def thruster_names(sheet: Sheet) -> list[str]:
    """The thrusters whose sections are to be read."""
    keys = (key.split(".") for key in sheet.entries if key.startswith("thrusters."))
    described = dict.fromkeys(parts[1] for parts in keys if len(parts) > 2)
    if NAMES_KEY in sheet.entries:
        sheet.read_one(NAMES_KEY, NAMES)
    listed = sheet.values.get(NAMES_KEY)
    if listed is None:
        return list(described)[:MAX_THRUSTERS]
    if not 1 <= len(listed) <= MAX_THRUSTERS:
        sheet.refuse(NAMES_KEY, f"{len(listed)} thrusters", f"list 1 to {MAX_THRUSTERS}")
        if listed:
            sheet.finish()
        return list(described)[:MAX_THRUSTERS]

    counts = Counter(listed)
    unlisted = [name for name in described if name not in counts][:MAX_THRUSTERS]
    for name, count in counts.items():
        _check_name(sheet, name, count)
        if name not in described:
            remedy = did_you_mean(name, unlisted) or "add its section or remove the name"
            sheet.fault(NAMES_KEY, f"{NAMES_KEY} lists {shown(name)}, which has no section", remedy)
    for name in unlisted:
        prefix = f"thrusters.{name}."
        # An overlay may take a thruster off the list; within one file it is a slip.
        if any(
            k.startswith(prefix) and n >= sheet.layer[NAMES_KEY] for k, n in sheet.layer.items()
        ):
            hint = did_you_mean(name, listed, " ({})")
            problem = f"thrusters.{shown(name)} is not in {NAMES_KEY}{hint}"
            sheet.fault(prefix[:-1], problem, "list it or remove its section")
        sheet.drop(prefix)
    return [name for name in counts if name in described]


def _check_name(sheet: Sheet, name: str, count: int) -> None:
    listing = f"{NAMES_KEY} lists {shown(name)}"
    if count > 1:
        sheet.fault(NAMES_KEY, f"{listing} {count} times", "give each thruster its own name")
    if name in RESERVED:
        sheet.fault(NAMES_KEY, f"{listing}, which a topic or a log column has", "rename it")
    elif not TOPIC_TOKEN.fullmatch(name):
        remedy = "use up to 100 letters, digits and underscores, with no digit first"
        sheet.fault(NAMES_KEY, f"{listing}, which cannot be part of a ROS topic", remedy)


def check_thruster(sheet: Sheet, name: str) -> None:
    prefix = f"thrusters.{name}."
    check_range(sheet, prefix, "min_force", "max_force", "swap them or reverse the direction")
    check_range(sheet, f"{prefix}steering.", "min_angle", "max_angle", "swap them")
    values = sheet.values
    strength = max(abs(values.get(prefix + key, inf)) for key in ("min_force", "max_force"))
    if values.get(f"{prefix}deadband", 0.0) >= strength:
        sheet.refuse(f"{prefix}deadband", "more than it can give", "give it in N")


def check_range(sheet: Sheet, prefix: str, low_key: str, high_key: str, remedy: str) -> None:
    low, high = sheet.values.get(prefix + low_key), sheet.values.get(prefix + high_key)
    if low is None or high is None:
        return
    if high < low:
        sheet.refuse(prefix + high_key, f"below {low_key} {low}", remedy)
    elif high - low < 1e-12:
        sheet.refuse(prefix + high_key, f"the same as {low_key}", "leave a range between them")


def complete_body(sheet: Sheet) -> tuple[str, ...]:
    """Check the body and fill in what follows from the rest. Returns the keys that are guesses."""
    given = set(sheet.values)
    _check_inertia(sheet)
    if "body.mass" in sheet.values:
        _choose_fluid(sheet)
        _settle_volume(sheet)
        if "body.size" in sheet.values:
            _estimate_from_size(sheet)
    return tuple(key for key in sheet.values if key not in given and key != "body.volume")


def _check_inertia(sheet: Sheet) -> None:
    if "body.inertia" in sheet.values:
        moments = np.linalg.eigvalsh(inertia_tensor(sheet.values["body.inertia"]))
        if moments[0] <= max(1e-12 * moments[2], 1e-18):
            remedy = "give positive Ixx Iyy Izz first, and any smaller Ixy Ixz Iyz after them"
            sheet.refuse("body.inertia", "not positive definite", remedy)
    elif not sheet.entries.keys() & {"body.inertia", "body.size"}:
        remedy = "give it, or body.size (length, width, height) to have it estimated"
        sheet.fault("body.inertia", "body.inertia is missing", remedy)


def _choose_fluid(sheet: Sheet) -> None:
    """A body that states its buoyancy is in water, unless it is as light as an airship."""
    values = sheet.values
    if "environment.fluid_density" in sheet.entries:
        return
    if values.get("body.volume") or "body.net_buoyancy" in values:
        room = values.get("body.volume") or prod(values.get("body.size", [0.0]))
        in_water = values["body.mass"] > DENSE * room
        values["environment.fluid_density"] = WATER if in_water else Environment.fluid_density


def _settle_volume(sheet: Sheet) -> None:
    values, key = sheet.values, "body.net_buoyancy"
    mass = values["body.mass"]
    gravity = values.get("environment.gravity", Environment.gravity)
    density = values.get("environment.fluid_density", Environment.fluid_density)
    if key in values and sheet.layer.get("body.volume", -1) > sheet.layer[key]:
        del values[key]
    if key not in values:
        afloat = density > DENSE and gravity > 0.0 and not values.get("body.planar")
        if afloat and not sheet.entries.keys() & {key, "body.volume"}:
            problem = f"body.volume is missing, in a fluid of {density:g} kg/m³"
            sheet.fault("body.volume", problem, f"give it, or {key} in N (0.0 if neutral)")
        return
    weight = mass * gravity
    if not density or (not gravity and values[key]):
        sheet.refuse(key, "but nothing floats without fluid and gravity", "remove it")
    elif values[key] < -weight:
        sheet.refuse(key, f"more than the whole weight of {weight:.4g} N", "give it in N")
    else:
        volume = (mass + (values[key] / gravity if gravity else 0.0)) / density
        stated = values.get("body.volume", volume)
        in_one_file = sheet.layer.get("body.volume") == sheet.layer[key]
        if in_one_file and not np.isclose(stated, volume, 1e-3, 0):
            follows = stated * density * gravity - weight
            sheet.refuse(key, f"but body.volume makes it {follows:.4g}", "keep one of the two")
        values["body.volume"] = volume


def _estimate_from_size(sheet: Sheet) -> None:
    values = sheet.values
    mass, size = values["body.mass"], values["body.size"]
    density = values.get("environment.fluid_density", Environment.fluid_density)
    displaced = density * values["body.volume"] if "body.volume" in values else None
    if displaced is None:
        displaced = min(mass, density * prod(size) / 2)
    values.setdefault("body.inertia", estimates.box_inertia(mass, size))
    values.setdefault("body.added_mass", estimates.ellipsoid_added_mass(displaced, size))
    if "body.linear_damping" not in values:
        values.setdefault("body.quadratic_damping", estimates.box_drag(density, size))
