"""Parameters, each declared once, as a field of a record.

The loader, the ROS descriptors, live validation and the reference page all read that field.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import Any, TypeVar

from pid_thrust.config.kinds import Kind

Record = TypeVar("Record")


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    description: str
    default: Any
    live: bool = False
    """Whether a running node takes a new value."""
    optional_section: str = ""
    """Prefix of the optional section that it is in, without which it is not required."""

    @property
    def required(self) -> bool:
        return self.default is MISSING


class Live:
    """Base of a record whose parameters are all live, except those declared `live=False`."""


def declare(
    kind: Kind, description: str, default: Any = MISSING, *, live: bool | None = None
) -> Any:
    """A field that is a parameter. Without a default it is required."""
    return field(default=default, metadata={"declared": (kind, description, live)})


def section(record: type, *, optional: bool = False) -> Any:
    """A field that is a record of parameters. An optional one is None unless a file has it."""
    if optional:
        return field(default=None, metadata={"section": record})
    return field(default_factory=record, metadata={"section": record})


def parameters_of(record: type, prefix: str = "") -> Mapping[str, Parameter]:
    """A record's parameters by dotted key."""
    return _parameters_of(record, prefix, "")


@cache
def _parameters_of(record: type, prefix: str, optional: str) -> Mapping[str, Parameter]:
    found: dict[str, Parameter] = {}
    for member in fields(record):
        key = prefix + member.name
        if "declared" in member.metadata:
            kind, description, live = member.metadata["declared"]
            live = issubclass(record, Live) if live is None else live
            found[key] = Parameter(kind, description, member.default, live, optional)
        elif "section" in member.metadata:
            around = f"{key}." if member.default is None else optional
            found |= _parameters_of(member.metadata["section"], f"{key}.", around)
    return found


def build(record: type[Record], values: Mapping[str, Any], prefix: str = "", **rest: Any) -> Record:
    """A record filled from checked values by dotted key; `rest` gives its undeclared fields."""
    for member in fields(record):  # type: ignore[arg-type]
        key, inner = prefix + member.name, member.metadata.get("section")
        if key in values and "declared" in member.metadata:
            rest[member.name] = values[key]
        elif inner and not values.keys().isdisjoint(parameters_of(inner, f"{key}.")):
            rest[member.name] = build(inner, values, f"{key}.")
    return record(**rest)


def values_of(record: Any, prefix: str = "") -> dict[str, Any]:
    """The reverse of `build`: a record's values by dotted key."""
    found: dict[str, Any] = {}
    for member in fields(record):
        key, value = prefix + member.name, getattr(record, member.name)
        if "declared" in member.metadata:
            found[key] = value
        elif "section" in member.metadata and value is not None:
            found |= values_of(value, f"{key}.")
    return found
