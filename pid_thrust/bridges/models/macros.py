"""Expand xacro, with its own library, in a checkout that need not be built or sourced."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from pid_thrust.bridges.models.markup import Tag, parse, plain_text
from pid_thrust.bridges.models.search import folder_called
from pid_thrust.errors import ConfigError
from pid_thrust.files.ledger import declare_input


def expand(path: Path, arguments: Mapping[str, str], paths: Sequence[Path]) -> Tag:
    try:
        import xacro
        from xacro import substitution_args
    except ImportError:
        problem = "is xacro, which is not installed"
        raise ConfigError.at(path, problem, "pip install xacro") from None
    theirs, refusals = xacro.parse, list[ConfigError]()

    def checked(given: Any, filename: str = "") -> Any:
        if given is None:
            try:
                given = plain_text(Path(filename))
                parse(given, filename)
            except ConfigError as error:  # xacro would wrap it.
                refusals.append(error)
                raise
        return theirs(given)

    def find(package: str) -> str:
        """One that is missing only matters if something is included from it."""
        return str(folder_called(package, path, paths) or f"/{package} (not found; give --path)")

    try:
        with (
            patch.object(xacro, "parse", checked),
            patch.object(xacro, "all_includes", includes := list[str]()),
            patch.object(substitution_args, "_eval_find", find),
        ):
            text = xacro.process_file(str(path.resolve()), mappings=dict(arguments)).toxml()
    except Exception as error:  # Its expressions can raise anything.
        if refusals:
            raise refusals[-1] from None
        problem = f"cannot be expanded ({' '.join(str(error).split())[:300]})"
        raise ConfigError.at(path, problem, "mend it, or give --arg NAME:=VALUE") from None
    for included in includes:  # It has opened those of `load_yaml` by itself.
        declare_input(Path(included))
    return parse(text, f"{path} (expanded)")
