"""Which parts of a ROS parameter file are meant for us.

ROS skips a section whose node name does not match, without a word, and the node then runs on
defaults. Here a section that can only be meant for us is read whatever it is called.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from pid_thrust.config.document import Document, Table
from pid_thrust.errors import ConfigError

NODES = ("controller", "allocator", "plant", "pid", "teleop", "turret", "arm", "ball")

_WRAPPER = re.compile(r"(?:(.*?)\.)?ros__parameters(?:\.(.+))?")
_KEPT_BY_ROS = ("qos_overrides", "start_type_description_service")


def addressed(
    document: Document, roots: Collection[str], node: str | None, first: bool
) -> Document:
    """The document without its wrappers, and without what is for other nodes.

    `roots` are our top-level keys, `node` the reader's full name if it is a node, and `first`
    says that this file describes the vehicle, so that it cannot be skipped.
    """
    sections: dict[str, Table] = {}
    for key, entry in document.entries.items():
        wrapped = _WRAPPER.fullmatch(key)
        name, inner = ((wrapped[1] or "").replace(".", "/"), wrapped[2]) if wrapped else ("", key)
        if inner and inner.partition(".")[0] not in _KEPT_BY_ROS:
            sections.setdefault(name, {})[inner] = entry

    chosen = {name for name in sections if _matches(name, node or "/controller")}
    others = [
        name
        for name, table in sections.items()
        if name not in chosen and any(key.partition(".")[0] in roots for key in table)
    ]
    if chosen or not first:
        others = [name for name in others if _is_ours(name, node)]
    notes = list(document.notes)
    if node and chosen:
        notes += [
            f"{document.source}: `{name}` is not {node}, so it was skipped" for name in others
        ]
    elif len(others) > 1:
        problem = f"has sections for {', '.join(others)}, and none for {node or 'the controller'}"
        raise ConfigError.at(document.source, problem, "name the one that is meant `/**`")
    else:
        chosen.update(others)

    entries = {k: v for name, table in sections.items() if name in chosen for k, v in table.items()}
    return replace(document, entries=entries, notes=notes)


def _is_ours(name: str, node: str | None) -> bool:
    """False for a section that is named for another kind of node in this package."""
    last = name.rpartition("/")[2]
    return last not in NODES or last == (node or "controller").rpartition("/")[2]


def _matches(name: str, node: str) -> bool:
    if not name or name == node.rpartition("/")[2]:
        return True
    wildcards = {"**": "(/[^/]+)*", "*": "/[^/]+"}
    tokens = re.sub(r"(/\*\*)+", "/**", "/" + name.strip("/")).split("/")[1:]
    pattern = "".join(wildcards.get(token, re.escape(f"/{token}")) for token in tokens)
    return re.fullmatch(pattern, node) is not None
