"""Atomic writes: after a crash or a full disk, a file has all of its old content or of its new."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_STDOUT, _STDERR = 1, 2


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces the file's, if the block ends without an exception.

    A symlink is followed, and permissions are kept. A device or a pipe is written as it is.
    """
    try:
        with _stream(path) or _replacing(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None  # Not the draft's name.


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text.encode(errors="replace"))


def create(names: Iterable[Path], content: bytes, mode: int = 0o666) -> Path:
    """Write a new file under the first of these names that is free, and return that name."""
    taken = FileExistsError(errno.EEXIST, "No name is free")
    for path in names:
        try:
            path.touch(mode, exist_ok=False)
        except FileExistsError as error:
            taken = error
            continue
        try:
            with writing(path) as file:
                file.write(content)
        except BaseException:
            path.unlink()
            raise
        return path
    raise taken


def append(path: Path, content: bytes, sync: bool) -> None:
    """Add to a file that exists, whole or not at all. With `sync` it outlasts a power cut."""
    size = path.stat().st_size
    try:
        with path.open("ab") as file:
            file.write(content)
            if sync:
                _sync(file)
    except OSError:
        with suppress(OSError):
            os.truncate(path, size)
        raise


def _stream(path: Path) -> BinaryIO | None:
    """None for a file that can be replaced. One that the shell holds open for us cannot."""
    for descriptor in (_STDOUT, _STDERR):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return open(descriptor, "wb", closefd=False)
    return path.open("wb") if path.exists() and not path.is_file() else None


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    if (exists := path.exists()) and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only")
    draft = path.with_name(f".pid_thrust_{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            if exists:
                _inherit(path, draft)
            yield file
            _sync(file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _inherit(old: Path, new: Path) -> None:
    """As far as the system lets us: only root can give a file away, and FAT has no modes."""
    with suppress(OSError, AttributeError):
        os.chown(new, old.stat().st_uid, old.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(old, new)


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
