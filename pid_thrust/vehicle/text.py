"""A user's text file, however it was saved."""

import codecs
from pathlib import Path

from pid_thrust.errors import ConfigError, Fault

MAX_BYTES = 1_000_000

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path) -> tuple[str, str]:
    """The file's text, with every line ending a newline, and the encoding that it was in."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ConfigError(
            [Fault(str(path), f"cannot be read ({reason})", "check the path")]
        ) from None
    if len(data) > MAX_BYTES:
        raise ConfigError([Fault(str(path), "is over 1 MB", "check that it is the right file")])
    encoding = encoding_of(data)
    text = data.decode(encoding, errors="replace").lstrip("\N{ZERO WIDTH NO-BREAK SPACE}")
    # DOS tools end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a"), encoding


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if start.count(0) > len(start) // 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
