"""Workspaces: separate bodies of memory, one folder each under memory/."""

from recorder.paths import Paths
from recorder.records import PERSONAL


def workspace_names(paths: Paths) -> list[str]:
    """``personal`` first."""
    folders = sorted(folder.name for folder in paths.memory.glob("[!.]*") if folder.is_dir())
    return [PERSONAL, *(name for name in folders if name != PERSONAL)]
