"""Read SDF: a model or a world, with includes, nested models and named frames."""

from collections.abc import Sequence
from math import inf
from pathlib import Path

import numpy as np

from pid_thrust.bridges.models.markup import Tag, parse, plain_text
from pid_thrust.bridges.models.model import INERTIA, Joint, Link, Model, transform, volume_of
from pid_thrust.bridges.models.search import resolve
from pid_thrust.config.kinds import shown
from pid_thrust.config.rules import inertia_tensor
from pid_thrust.geometry import UP
from pid_thrust.signals import Array

_ROOT = "__model__"
_MOST_MODELS, _DEEPEST = 500, 20
_ADDED = ("xx", "yy", "zz", "pp", "qq", "rr")


def read_sdf(root: Tag, path: Path, paths: Sequence[Path]) -> list[Model]:
    """Each model of a world comes with the world's plugins and gravity."""
    world, models = root.one("world"), []
    holder = root if world is None else world
    for tag in (*holder.all("model"), *holder.all("include")):
        model = _Reader(paths).read(tag, path)
        if world is not None:
            model.plugins += [("", plugin) for plugin in world.all("plugin")]
            model.gravity = float(np.linalg.norm(world.numbers("gravity", (0.0, 0.0, -9.8))))
        models.append(model)
    return models


def model_file(folder: Path) -> Path:
    config = folder / "model.config"
    listed = parse(plain_text(config), str(config)).all("sdf") if config.is_file() else []
    newest = max(listed, key=lambda tag: tag.word("@version").zfill(4), default=None)
    return folder / ("model.sdf" if newest is None else newest.word("."))


class _Reader:
    """Names are scoped as SDF scopes them: `outer::inner::link`."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths, self._model, self._count = paths, Model(""), 0
        self._frames: dict[str, tuple[str, Array, Tag]] = {}
        self._links: list[tuple[str, str, str, Tag]] = []
        self._joints: list[tuple[str, str, str, Tag]] = []

    def read(self, tag: Tag, path: Path) -> Model:
        model = self._model
        if found := self._opened(tag, path):
            model.name = tag.word("name") or found[0].word("@name")
            self._gather(*found, "", _ROOT, tag, depth=0)
        for name, scope, own, link in self._links:
            model.links[name] = self._link(name, scope, own, link)
        for name, scope, own, joint in self._joints:
            model.joints[name] = self._joint(name, scope, own, joint)
        return model

    def _opened(self, tag: Tag, path: Path) -> tuple[Tag, Path] | None:
        if tag.tag == "model":
            return tag, path
        found = resolve(uri := tag.word("uri"), path, self._paths)
        found = model_file(found) if found and found.is_dir() else found
        inner = parse(plain_text(found), str(found)).one("model") if found else None
        if found is None or inner is None:
            self._model.doubts.append(f"{shown(uri)} was not found, and is left out; give --path")
            return None
        if tag.word("placement_frame"):
            tag.refuse("has a placement_frame, which is not read", "give the model's own pose")
        return inner, found

    def _gather(self, tag: Tag, path: Path, scope: str, own: str, by: Tag, depth: int) -> None:
        """`own` names this model's frame, and `by` is the element that brought it in."""
        self._count += 1
        if depth > _DEEPEST or self._count > _MOST_MODELS:
            by.refuse("includes itself, or too many others", "break the circle")
        plugins = tag.all("plugin") + (by.all("plugin") if by is not tag else [])
        self._model.plugins += [(scope, plugin) for plugin in plugins]
        link_names = {link.word("@name") for link in tag.all("link")}
        for child in tag.all("*"):
            name = scope + child.word("@name")
            if child.tag in ("link", "frame", "joint"):
                usual = child.word("child" if child.tag == "joint" else "@attached_to")
                # Before SDF 1.7, a joint could have a link's name.
                if child.tag == "joint" and child.word("@name") in link_names:
                    name += " (joint)"
                self._place(name, child, scope, own, usual)
                if child.tag != "frame":
                    parts = self._links if child.tag == "link" else self._joints
                    parts.append((name, scope, own, child))
            elif child.tag in ("model", "include") and (found := self._opened(child, path)):
                name = scope + (child.word("name") or found[0].word("@name"))
                merged = child.flag("@merge")
                name += " (merged)" * merged
                self._place(name, child if child.one("pose") is not None else found[0], scope, own)
                self._gather(*found, scope if merged else f"{name}::", name, child, depth + 1)

    def _place(self, name: str, tag: Tag, scope: str, own: str, usual: str = "") -> None:
        base = _scoped(tag.word("pose@relative_to", usual), scope, own)
        self._frames[name] = (base, _pose(tag), tag)

    def _resolved(self, name: str, asker: Tag) -> Array:
        pose = np.eye(4)
        for _ in range(len(self._frames) + 1):
            if name in (_ROOT, "world"):
                return pose
            if name not in self._frames:
                remedy = next(iter(self._model.doubts), "correct the name")
                asker.refuse(f"refers to {shown(name)}, which there is not", remedy)
            name, step, asker = self._frames[name]
            pose = step @ pose
        asker.refuse("is placed relative to itself", "break the circle")

    def _link(self, name: str, scope: str, own: str, tag: Tag) -> Link:
        pose = self._resolved(name, tag)

        def within(part: Tag | None) -> Array:
            if part is None or not (base := part.word("pose@relative_to")):
                return _pose(part)
            return (
                np.linalg.inv(pose) @ self._resolved(_scoped(base, scope, own), part) @ _pose(part)
            )

        if not tag.word("inertial/mass") or tag.one("inertial/inertia") is None:
            self._model.doubts.append(f"{shown(name)} has no mass or inertia; SDF's 1.0 is assumed")
        entries = [tag.number(f"inertial/inertia/{key}", key[1] == key[2]) for key in INERTIA]
        return Link(
            pose,
            tag.number("inertial/mass", 1.0),
            within(tag.one("inertial")),
            inertia_tensor(entries),
            [(volume_of(c.one("geometry"), "/"), within(c)) for c in tag.all("collision")],
            [tag.number(f"inertial/fluid_added_mass/{key}") for key in _ADDED],
        )

    def _joint(self, name: str, scope: str, own: str, tag: Tag) -> Joint:
        base, kind = tag.word("axis/xyz@expressed_in"), tag.word("@type")
        base = (
            own if tag.flag("axis/use_parent_model_frame") else base and _scoped(base, scope, own)
        )
        axis = tag.unit(UP if kind == "fixed" else tag.numbers("axis/xyz", UP))
        return Joint(
            kind,
            scope + tag.word("parent"),
            scope + tag.word("child"),
            self._resolved(name, tag),
            self._resolved(base or name, tag)[:3, :3] @ axis,
            tag.limit("axis/limit/lower", -inf),
            tag.limit("axis/limit/upper", inf),
            tag.limit("axis/limit/velocity", inf),
        )


def _scoped(name: str, scope: str, own: str) -> str:
    return own if name in ("", _ROOT) else scope + name.removesuffix(f"::{_ROOT}")


def _pose(tag: Tag | None) -> Array:
    if tag is None:
        return np.eye(4)
    if tag.word("pose@rotation_format") == "quat_xyzw":
        values = tag.numbers("pose", (0, 0, 0, 0, 0, 0, 1))
        return transform(values[:3], tag.unit(values[3:]))
    values = tag.numbers("pose", [0.0] * 6)
    return transform(values[:3], values[3:], tag.flag("pose@degrees"))
