"""The runtime directory, where the hooks, the relays and the recorder find each other. The hooks mirror it."""

import fcntl
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from recorder.capture.wire import is_own_directory
from recorder.errors import HarkError
from recorder.files import private_directory
from recorder.paths import Paths
from recorder.records import derived_id

IDENTITY = r"[1-9][0-9]{0,8}-[0-9a-f]{1,64}"
"""Of a shell or a terminal: a pid and a random token."""


class ShellAddress(NamedTuple):
    """A recording shell, as the name of its FIFO describes it."""

    id: str
    program: str
    capture: str
    """``output`` under a relay, else ``commands``."""
    terminal: str

    @property
    def pid(self) -> int:
        return pid_of(self.id)

    @property
    def session(self) -> str:
        return derived_id("shell", self.id)

    def file(self, run: Path, suffix: str) -> Path:
        return run / (f"{'.'.join(self)}.events" if suffix == "events" else f"{self.id}.{suffix}")


def pid_of(identity: str) -> int:
    return int(identity.partition("-")[0])


def run_directory(paths: Paths) -> Path:
    """One for each host, since hosts may share a home. Not on macOS, whose host name changes with the network."""
    return paths.data / "run" / (os.uname().nodename if sys.platform == "linux" else "local")


def own_directory(path: Path) -> Path:
    """Create ``path`` as 0700. Raises HarkError if it is, or would be among, another user's files."""
    nearest = next(folder for folder in (path, *path.parents) if folder.exists())
    intruding = os.geteuid() == 0 and nearest.stat().st_uid != 0
    if intruding or not is_own_directory(str(private_directory(path))):
        raise HarkError(
            f"{nearest} belongs to another user; run hark as that user, or set HARK_HOME to your own folder"
        )
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def enlarge_fifo(descriptor: int) -> None:
    """Room for a pasted command of 300 KB, and for the events that gather while no recorder reads."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 512 * 1024)


def connected_shells(run: Path) -> list[ShellAddress]:
    """Those that have died are listed until the recorder has cleared them away."""
    try:
        names = os.listdir(run)
    except OSError:
        return []
    pattern = rf"({IDENTITY})\.([a-z]+)\.(output|commands)\.({IDENTITY})\.events"
    return [ShellAddress(*match.groups()) for name in names if (match := re.fullmatch(pattern, name))]
