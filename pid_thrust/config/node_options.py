"""The parameters of a node that knows of no vehicle."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, TypeVar

from pid_thrust.config.declaration import build, declare, parameters_of
from pid_thrust.config.kinds import Flag
from pid_thrust.config.sheet import Sheet, Source

Options = TypeVar("Options", bound="NodeOptions")


@dataclass(frozen=True, kw_only=True)
class NodeOptions:
    common_keys: ClassVar[set[str]] = {"use_sim_time"}
    """Other nodes have these too, so they do not show that a section of a file is ours."""
    use_sim_time: bool = declare(Flag(), "It takes its time from `/clock`.", False, live=False)

    @classmethod
    def load(
        cls: type[Options], sources: Iterable[Source] = (), node: str | None = None
    ) -> Options:
        """Raises ConfigError."""
        declared = parameters_of(cls)
        sheet = Sheet(sources, {key.partition(".")[0] for key in declared} - cls.common_keys, node)
        sheet.read(declared)
        cls.check(sheet)
        sheet.finish()
        return build(cls, sheet.values)

    @staticmethod
    def check(sheet: Sheet) -> None:
        """Refuse values that do not go together."""
