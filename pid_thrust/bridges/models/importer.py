"""From a file in any of the formats to a draft of a vehicle file."""

from pathlib import Path

import numpy as np

from pid_thrust.bridges.models.body import describe_body
from pid_thrust.bridges.models.draft import Draft, Hints
from pid_thrust.bridges.models.macros import expand
from pid_thrust.bridges.models.markup import parse, plain_text
from pid_thrust.bridges.models.model import Model
from pid_thrust.bridges.models.px4 import read_px4
from pid_thrust.bridges.models.sdf import model_file, read_sdf
from pid_thrust.bridges.models.thrusters import PLUGINS, describe_thrusters
from pid_thrust.bridges.models.urdf import read_urdf
from pid_thrust.config.kinds import shown
from pid_thrust.errors import ConfigError


def import_model(path: Path, hints: Hints) -> Draft:
    """The format is told from the content. Raises ConfigError."""
    path = model_file(path) if path.is_dir() else path
    text = plain_text(path)
    if not text.lstrip().startswith("<"):
        return read_px4(path, hints)
    root = parse(text, str(path))
    if "xmlns:xacro" in root.attrib:
        root = expand(path, hints.arguments, hints.paths)
    if root.tag not in ("robot", "sdf"):
        root.refuse("is its root", "give SDF, URDF or xacro, which start with <sdf> or <robot>")
    models = [read_urdf(root)] if root.tag == "robot" else read_sdf(root, path, hints.paths)
    model = _chosen(models, hints, path)
    draft, frame = Draft(doubts=model.doubts), _body_link(model, hints, path)
    pose = model.links[frame].pose
    if not np.allclose(pose, np.eye(4), atol=1e-6):
        draft.doubts.append(
            f"the body frame is {shown(frame)}, not the model's own; odometry must be of that"
        )
    to_body = np.asarray(np.linalg.inv(pose), dtype=float)
    describe_thrusters(model, to_body, hints, draft)
    if not draft.thrusters:
        problem = f"has no thruster plugins, and no link fits; it has {shown([*model.links])}"
        raise ConfigError.at(path, problem, "give a pattern, as --thrusters 'motor_*'")
    describe_body(model, to_body, hints, draft)
    return draft


def _chosen(models: list[Model], hints: Hints, path: Path) -> Model:
    real = [model for model in models if model.links]
    driven = [model for model in real if model.plugins_called(*PLUGINS)]
    fitting = (
        [model for model in real if model.name == hints.model] if hints.model else driven or real
    )
    if len(fitting) == 1:
        return fitting[0]
    if not real:
        missing = [doubt for model in models for doubt in model.doubts]
        raise ConfigError.at(path, "has no links", (missing or ["give a whole model"])[0])
    names = shown([model.name for model in fitting or real])
    raise ConfigError.at(path, f"has the models {names}", "name one with --model")


def _body_link(model: Model, hints: Hints, path: Path) -> str:
    wanted = hints.frame or "base_link"
    for name in sorted(model.links, key=len):
        if name == wanted or name.endswith((f"/{wanted}", f"::{wanted}")):
            return name
    if hints.frame:
        problem = f"has no link {shown(wanted)}, but {shown([*model.links])}"
        raise ConfigError.at(path, problem, "name one of those with --frame")
    roots = [name for name in model.links if name != "world" and not model.joint_above(name)]
    return (roots or [*model.links])[0]
