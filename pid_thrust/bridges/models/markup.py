"""XML, read without entities, in which each element knows its place."""

import re
from collections.abc import Sequence
from math import hypot
from pathlib import Path
from typing import NoReturn
from xml.etree import ElementTree
from xml.parsers import expat

from pid_thrust.config.kinds import Real, Refusal, shown
from pid_thrust.config.text import read_text
from pid_thrust.errors import ConfigError

_DEEPEST = 100
_PASSED_OVER = re.compile(r"<!--.*?-->|<\?xml\s.*?\?>", re.DOTALL)
"""Gazebo's parser allows `--` in a comment, and anything before the declaration."""


class Tag(ElementTree.Element):
    place = ""

    def all(self, path: str) -> list["Tag"]:
        return self.findall(path)  # type: ignore[return-value]

    def one(self, path: str) -> "Tag | None":
        return next(iter(self.all(path)), None)

    def word(self, path: str, default: str = "") -> str:
        """The text of a child, or with `child@name` or `@name` an attribute."""
        child, _, attribute = path.partition("@")
        tag = self.one(child or ".")
        found = "" if tag is None else tag.get(attribute) if attribute else tag.text
        return (found or "").strip() or default

    def flag(self, path: str) -> bool:
        return self.word(path).lower() in ("true", "1")

    def numbers(self, path: str, default: Sequence[float]) -> list[float]:
        """As many as `default` has."""
        if not (text := self.word(path)):
            return list(default)
        tag = self.one(path.partition("@")[0] or ".")
        assert tag is not None
        try:
            values = [Real().read(word) for word in text.split()]
        except Refusal as refusal:
            tag.refuse(f"has {shown(text)}, which is {refusal.problem}", refusal.remedy)
        if len(values) != len(default):
            tag.refuse(f"has {shown(text)}", f"give {len(default)} numbers, with spaces between")
        return values

    def number(self, path: str, default: float = 0.0) -> float:
        return self.numbers(path, [default])[0]

    def limit(self, path: str, default: float) -> float:
        """A number, or `default` where SDF writes 1e16 or inf for no limit."""
        endless = re.fullmatch(
            r"[+-]?(inf|[\d.]+e\+?(1[2-9]|[2-9]\d|\d{3}))", self.word(path).lower()
        )
        return default if endless else self.number(path, default)

    def unit(self, vector: Sequence[float]) -> list[float]:
        """An axis or a quaternion of this element's, at a length of 1."""
        if (length := hypot(*vector)) < 1e-9:
            self.refuse("has an axis of no length", "give one such as 1 0 0")
        return [part / length for part in vector]

    def refuse(self, problem: str, remedy: str) -> NoReturn:
        raise ConfigError.at(self.place, f"<{shown(self.tag)}> {problem}", remedy)


def plain_text(path: Path) -> str:
    """Without comments, in the same lines."""
    return _PASSED_OVER.sub(lambda found: "\n" * found[0].count("\n"), read_text(path)[0])


def parse(text: str, source: str) -> Tag:
    parser, builder, depth = expat.ParserCreate(), ElementTree.TreeBuilder(element_factory=Tag), 0

    def refuse(problem: str, remedy: str) -> NoReturn:
        raise ConfigError.at(f"{source}:{parser.CurrentLineNumber}", problem, remedy)

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > _DEEPEST:
            refuse(f"is nested over {_DEEPEST} deep", "check that it is the right file")
        builder.start(name, attributes).place = f"{source}:{parser.CurrentLineNumber}"  # type: ignore[attr-defined]

    def end(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(name)

    def doctype(_: str, system: str | None, public: str | None, has_subset: int) -> None:
        if system or public or has_subset:
            refuse("has a DOCTYPE, whose entities are not read", "write their values out instead")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        refuse(f"is not well-formed XML ({expat.ErrorString(error.code)})", "mend it at that line")
    return builder.close()  # type: ignore[return-value]
