"""Users' own cvxpy constraints and costs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

import cvxpy as cp
import numpy as np

from pid_thrust.allocation.problem import Extra
from pid_thrust.allocation.stages import Stages
from pid_thrust.errors import ConfigError

Terms = Callable[[Mapping[str, Any], Any], Iterable[Any]]
"""Is given each thruster's force by name, and the wrench, as cvxpy expressions in N and N m.
Returns or yields constraints, and costs that are added to the effort, the sum of force²."""


def named_terms(name: str) -> Terms:
    """The function that `package.module:function` names."""
    module, _, function = name.partition(":")
    try:
        terms: Terms = getattr(import_module(module), function)
    except Exception as error:  # A user's module can raise anything.
        raise _refusal(name, f"cannot be imported ({error})", "check it, and PYTHONPATH") from error
    return terms


def as_extra(terms: Terms, names: Sequence[str]) -> Extra:
    label = getattr(terms, "__name__", repr(terms))

    def extra(forces: cp.Expression, wrench: cp.Expression) -> tuple[list[Any], cp.Expression]:
        try:
            given = terms({name: forces[i] for i, name in enumerate(names)}, wrench)
            parts = [given] if isinstance(given, cp.Expression | cp.Constraint) else list(given)
        except Exception as error:
            remedy = f"take (force, wrench) and return a list; force has {', '.join(names[:20])}"
            raise _refusal(label, f"raised {error!r}", remedy) from error
        for part in parts:
            _check(label, part)
        costs = [part for part in parts if isinstance(part, cp.Expression)]
        return [p for p in parts if isinstance(p, cp.Constraint)], sum(costs, cp.Constant(0.0))

    return extra


class UsersParameters:
    """Passes on the values of the `cp.Parameter`s in users' terms, when they change."""

    def __init__(self, stages: Stages) -> None:
        self._stages = stages
        self._seen: dict[int, Any] = {}
        self._sources = stages.problem.of_users

    def follow(self) -> None:
        for parameter in self._sources:
            value = parameter.value
            if value is not self._seen.get(parameter.id):
                self._seen[parameter.id] = value
                if value is not None and np.isfinite(value).all():
                    self._stages.set(parameter, value)


def _check(label: str, part: Any) -> None:
    if not isinstance(part, cp.Constraint) and not (
        isinstance(part, cp.Expression) and part.is_scalar()
    ):
        remedy = "give cvxpy constraints, and costs that are one number each"
        raise _refusal(label, f"gave a {type(part).__name__}", remedy)
    convex = part.is_dcp() if isinstance(part, cp.Constraint) else part.is_convex()
    if not convex or any(
        v.attributes["boolean"] or v.attributes["integer"] for v in part.variables()
    ):
        raise _refusal(label, "gave a term that is not convex", "keep to cvxpy's DCP rules")
    for parameter in part.parameters():
        if parameter.value is None and parameter.name() != "matrix":
            raise _refusal(
                label, f"has a Parameter {parameter.name()} with no value", "give it one"
            )


def _refusal(label: str, problem: str, remedy: str) -> ConfigError:
    return ConfigError.at("allocation.terms", f"{label} {problem}", remedy)
