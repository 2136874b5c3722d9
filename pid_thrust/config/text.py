"""A user's text file, however it was saved."""

from math import inf
from pathlib import Path
from typing import TextIO

from charset_normalizer import CharsetMatch, from_bytes

from pid_thrust.errors import ConfigError
from pid_thrust.files.ledger import declare_input

MAX_BYTES = 1_000_000

# Unrestricted, a short file with one µ or ° passes for many code pages. Windows-1256 has the signs
# of Windows-1252 and defines every byte, so a comment in any other code page does no harm.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1256"]


def read_text(path: Path) -> tuple[str, str]:
    """The file's text, with every line ending a newline, and the encoding that it was in."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise ConfigError.at(path, f"cannot be read ({reason})", "check the path") from None
    declare_input(path)
    if len(data) > MAX_BYTES:
        raise ConfigError.at(path, "is over 1 MB", "check that it is the right file")
    decoded = _decoded(data)
    # DOS tools end a file with Ctrl-Z.
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    return text, decoded.encoding.replace("_", "-")


def open_text(path: Path) -> TextIO:
    """A file of any length as a stream of lines, in the encoding of its first megabyte."""
    declare_input(path)
    with path.open("rb") as file:
        return path.open(encoding=_decoded(file.read(MAX_BYTES)).encoding, errors="replace")


def _decoded(data: bytes) -> CharsetMatch:
    return from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf)[0]
