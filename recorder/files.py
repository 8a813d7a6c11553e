"""Files that only their owner can read, whatever the umask, and that are never seen half written."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recorder.errors import HarkError

PARTIAL_SUFFIX = ".partial"

_SLICE = 256 * 1024
"""Encoding a flood of output at once would double the memory that it takes."""


def private_directory(path: Path) -> Path:
    """Create ``path`` and its missing parents as 0700."""
    if not path.is_dir():
        private_directory(path.parent)
        with suppress(FileExistsError):
            path.mkdir(0o700)
            path.chmod(0o700)
    elif os.geteuid() == 0 and path.stat().st_uid != 0:
        # A root shell that kept the user's HOME would leave files there that the user cannot open.
        raise HarkError(f"{path} belongs to another user; run hark as that user, or set HARK_HOME")
    return path


def open_private(path: Path, flags: int = os.O_RDWR) -> int:
    """A descriptor for ``path``, which is created if need be and set to 0600."""
    private_directory(path.parent)
    descriptor = os.open(path, flags | os.O_CREAT, 0o600)
    os.fchmod(descriptor, 0o600)
    return descriptor


def write_private(path: Path, content: str | bytes, *, durable: bool = True) -> int:
    """Replace ``path`` in one step, and return its size. Without ``durable``, a power cut may lose the write."""
    partial = path.with_name(f".{os.urandom(6).hex()}{PARTIAL_SUFFIX}")
    try:
        with open(open_private(partial, os.O_WRONLY | os.O_EXCL), "wb") as file:
            size = 0
            for start in range(0, len(content), _SLICE):
                piece = content[start : start + _SLICE]
                size += file.write(piece.encode(errors="replace") if isinstance(piece, str) else piece)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    return size


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclude other holders of this lock file, in any process. It is not re-entrant."""
    descriptor = open_private(path)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
