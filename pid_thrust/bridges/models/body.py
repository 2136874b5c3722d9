"""A model's links as one rigid body in a fluid."""

import re

import numpy as np

from pid_thrust.bridges.models.draft import DENSITIES, Draft, Hints
from pid_thrust.bridges.models.markup import Tag
from pid_thrust.bridges.models.model import Model
from pid_thrust.config.kinds import shown
from pid_thrust.config.rules import DENSE
from pid_thrust.signals import Array

_AXES = ("xU", "yV", "zW", "kP", "mQ", "nR")
_TERMS = {
    "added_mass": ("{0}Dot{1}",),
    "linear_damping": ("{0}{1}",),
    "quadratic_damping": ("{0}{1}abs{1}", "{0}{1}{1}"),
}
_ANY_TERM = re.compile(r"[xyzkmn](Dot)?[UVWPQR]((abs)?[UVWPQR])?")


def describe_body(model: Model, to_body: Array, hints: Hints, draft: Draft) -> None:
    """`to_body` takes the model's frame to the body's. The draft has its thrusters already."""
    _weigh(model, to_body, hints, draft)
    buoyancy = next((tag for _, tag in model.plugins_called("::Buoyancy")), None)
    density = _density(model, buoyancy, hints, draft)
    if (gravity := 0.0 if hints.medium == "space" else model.gravity) is not None:
        draft.values["environment.gravity"] = gravity
    draft.values["environment.fluid_density"] = density
    _add_hydrodynamics(model, to_body, draft)
    in_water = density > DENSE
    if in_water and "body.quadratic_damping" not in draft.values:
        draft.doubts.append("no drag was found; body.size would have it estimated")
    level = all(abs(keys["direction"][2]) < 0.1 for keys in draft.thrusters.values())
    if model.plugins_called("::Surface") or (in_water and level):
        draft.values["body.planar"] = True
        draft.doubts.append("it is taken for a boat, which moves in x, y and yaw only")
    elif in_water or buoyancy is not None or _is_airship(model, density):
        _displace(model, to_body, buoyancy, draft)


def _is_airship(model: Model, density: float) -> bool:
    links = model.links.values()
    volume = sum(volume or 0.0 for link in links for volume, _ in link.shapes)
    return volume * density > 0.5 * sum(link.mass for link in links) > 0.0


def _weigh(model: Model, to_body: Array, hints: Hints, draft: Draft) -> None:
    parts = [(link, to_body @ link.pose @ link.inertial) for link in model.links.values()]
    mass = sum(link.mass for link, _ in parts)
    if mass <= 0.0:
        draft.values["body.mass"], draft.values["body.size"] = hints.mass or 1.0, span_of(draft)
        draft.doubts.append("no link has a mass, so body.mass and body.size are placeholders")
        return
    center, inertia = sum(link.mass * pose[:3, 3] for link, pose in parts) / mass, np.zeros((3, 3))
    for link, pose in parts:
        turn, arm = pose[:3, :3], pose[:3, 3] - center
        inertia += turn @ link.inertia @ turn.T + link.mass * (
            arm @ arm * np.eye(3) - np.outer(arm, arm)
        )
    entries = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]] * (hints.mass or mass) / mass
    skewed = np.abs(entries[3:]).max() > 1e-6 * entries[:3].max()
    draft.values |= {
        "body.mass": hints.mass or mass,
        "body.inertia": entries if skewed else entries[:3],
        "body.center_of_mass": center,
    }


def span_of(draft: Draft) -> list[float]:
    """A size from where the thrusters are."""
    spans = np.ptp([keys["position"] for keys in draft.thrusters.values()], axis=0)
    return np.fmax(spans, max(0.3 * spans.max(), 0.05)).tolist()


def _density(model: Model, buoyancy: Tag | None, hints: Hints, draft: Draft) -> float:
    if buoyancy is not None and hints.medium in (None, "water"):
        graded = buoyancy.number("graded_buoyancy/default_density", DENSITIES["water"])
        return buoyancy.number("uniform_fluid_density", graded)
    medium = hints.medium
    if medium is None:
        reverses = any(keys["min_force"] < 0.0 for keys in draft.thrusters.values())
        wet = model.plugins_called("Hydrodynamics", "::Thruster", "::Surface") or reverses
        medium = "space" if model.gravity == 0.0 else "water" if wet else "air"
        draft.doubts.append(f"it is taken to be in {medium}; if not, give --medium")
    return DENSITIES[medium]


def _displace(model: Model, to_body: Array, buoyancy: Tag | None, draft: Draft) -> None:
    """As Gazebo's Buoyancy does it: by the collision shapes of the links that it is enabled for."""
    enabled = (
        [f"{tag.word('.')}::" for tag in buoyancy.all("enable")] if buoyancy is not None else []
    )
    shapes = [
        (volume, (to_body @ link.pose @ pose)[:3, 3])
        for name, link in model.links.items()
        for volume, pose in link.shapes
        if not enabled or f"{model.name}::{name}::".startswith(tuple(enabled))
    ]
    volumes = [volume for volume, _ in shapes if volume is not None]
    if len(volumes) < len(shapes) or sum(volumes) <= 0.0:
        draft.values["body.net_buoyancy"] = 0.0
        draft.doubts.append(
            "its collision shapes give no volume, or are meshes; it is taken as neutral"
        )
        return
    center = np.average([place for _, place in shapes], axis=0, weights=volumes)
    draft.values |= {"body.volume": sum(volumes), "body.center_of_buoyancy": center}
    floats = sum(volumes) * draft.values["environment.fluid_density"] / draft.values["body.mass"]
    if buoyancy is None or abs(floats - 1) > 0.1:
        draft.doubts.append(
            f"body.volume is that of its collision shapes, and bears {floats:.0%} of its weight"
        )


def _add_hydrodynamics(model: Model, to_body: Array, draft: Draft) -> None:
    """Gazebo writes them negative and VRX positive. All are taken at the centre of mass."""
    totals = {key: np.zeros(6) for key in _TERMS}

    def add(key: str, pose: Array, values: list[float]) -> None:
        shares = (to_body @ pose)[:3, :3] ** 2
        totals[key] += (np.abs(np.reshape(values, (2, 3))) @ shares.T).ravel()

    for link in model.links.values():
        add("added_mass", link.pose, list(link.added_mass))
    for scope, plugin in model.plugins_called("Hydrodynamics"):
        name, used = scope + plugin.word("link_name"), set()
        if name not in model.links:
            plugin.refuse(f"names the link {shown(name)}, which there is not", "correct link_name")
        for key, forms in _TERMS.items():
            for form in forms:
                names = [form.format(*axis) for axis in _AXES]
                add(key, model.links[name].pose, [plugin.number(name) for name in names])
                used |= {*names}
        crossed = [t.tag for t in plugin.all("*") if _ANY_TERM.fullmatch(t.tag) and t.number(".")]
        if left := sorted({*crossed} - used):
            draft.doubts.append(f"the cross terms {shown(left)} are left out")
    draft.values |= {f"body.{key}": total for key, total in totals.items() if total.any()}
