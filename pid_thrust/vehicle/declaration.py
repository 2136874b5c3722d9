"""Parameters, each declared once, as a field of a record.

The loader, the ROS descriptors, live validation and the reference page all read that field.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, TypeVar

from pid_thrust.vehicle.kinds import Kind

Record = TypeVar("Record")


@dataclass(frozen=True)
class Parameter:
    kind: Kind
    description: str
    default: Any
    live: bool
    """Whether a running node takes a new value."""

    @property
    def required(self) -> bool:
        return self.default is MISSING


def declare(kind: Kind, description: str, default: Any = MISSING, *, live: bool = False) -> Any:
    """A field that is a parameter. Without a default it is required."""
    return field(
        default=default, metadata={"declared": Parameter(kind, description, default, live)}
    )


def section(record: type, *, optional: bool = False) -> Any:
    """A field that is a record of parameters. An optional one is None unless a file has it."""
    if optional:
        return field(default=None, metadata={"section": record, "optional": True})
    return field(default_factory=record, metadata={"section": record})


def parameters_of(
    record: type, prefix: str = "", sections: set[str] | None = None
) -> dict[str, Parameter]:
    """A record's parameters by dotted key.

    With `sections`, the prefixes that a file uses, optional sections not among them are left out.
    """
    found: dict[str, Parameter] = {}
    for member in fields(record):
        key = prefix + member.name
        if "declared" in member.metadata:
            found[key] = member.metadata["declared"]
        elif "section" in member.metadata:
            used = sections is None or f"{key}." in sections
            if used or "optional" not in member.metadata:
                found |= parameters_of(member.metadata["section"], f"{key}.", sections)
    return found


def build(record: type[Record], values: Mapping[str, Any], prefix: str = "", **rest: Any) -> Record:
    """A record filled from checked values by dotted key; `rest` gives its undeclared fields."""
    for member in fields(record):  # type: ignore[arg-type]
        key = prefix + member.name
        if "declared" in member.metadata and key in values:
            rest[member.name] = values[key]
        elif "section" in member.metadata:
            inner = member.metadata["section"]
            if any(name in values for name in parameters_of(inner, f"{key}.")):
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
