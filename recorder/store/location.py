"""Which database file this host uses. SQLite's WAL needs shared memory, so two hosts must never share one."""

import os
import re
from contextlib import suppress
from pathlib import Path

from recorder.paths import Paths

_NETWORK_FILESYSTEMS = ("nfs", "cifs", "smb", "afs", "ceph", "lustre", "gpfs", "beegfs", "9p", "virtiofs", "fuse.")
_MOUNTS = Path("/proc/self/mounts")
_MACOS_DATA_VOLUME = "/System/Volumes/Data"


def database_path(paths: Paths) -> Path:
    """Named for the host only on a network filesystem: laptops and containers change their names often."""
    if not _is_on_network(os.path.realpath(paths.data)):
        return paths.data / "hark.db"
    return paths.data / f"hark-{re.sub(r'[^a-z0-9-]', '_', os.uname().nodename.lower().partition('.')[0])}.db"


def side_files(database: Path) -> list[Path]:
    return [database.with_name(database.name + suffix) for suffix in ("-wal", "-shm")]


def set_aside_databases(paths: Paths) -> list[Path]:
    return sorted(paths.data.glob("*.db.corrupt-*"))


def _is_on_network(folder: str) -> bool:
    with suppress(OSError):
        return _filesystem(folder, _MOUNTS.read_text("utf-8", "replace")).startswith(_NETWORK_FILESYSTEMS)
    # macOS has no table to read, so every volume but the start-up disk is taken to be shared.
    existing = next(place for place in (Path(folder), *Path(folder).parents) if place.exists())
    return os.path.isdir(_MACOS_DATA_VOLUME) and existing.stat().st_dev != os.stat(_MACOS_DATA_VOLUME).st_dev


def _filesystem(folder: str, mounts: str) -> str:
    deepest, kind = "", ""
    for line in mounts.splitlines():
        _, point, filesystem, *_ = line.split(" ")
        point = point.replace("\\040", " ").rstrip("/") + "/"
        if f"{folder}/".startswith(point) and len(point) >= len(deepest):
            deepest, kind = point, filesystem
    return kind
