"""What the commands that save something share."""

import errno
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from recorder.errors import HarkError
from recorder.paths import current_paths
from recorder.recall.scope import chosen_project, open_to_write, working_directory
from recorder.records import GLOBAL, PERSONAL, Project
from recorder.store.database import Store

if TYPE_CHECKING:
    from recorder.store.saving import Saver


@contextmanager
def saving() -> Iterator[tuple[Store, "Saver"]]:
    from recorder.store.saving import Saver

    paths = current_paths()
    try:
        with open_to_write(paths) as store:
            yield store, Saver(store)
    except (OSError, sqlite3.OperationalError) as error:
        if not _is_forbidden(error):
            raise
        raise HarkError(
            f"cannot write to {paths.data} from here; in a sandbox, save with the MCP tool mem_save or "
            "mem_session_summary (`hark agent install` sets it up), or run this outside the sandbox"
        ) from None


def target_project(store: Store, saver: "Saver", name: str | None) -> Project:
    """The project to save to. An excluded directory never becomes one."""
    if name is None and saver.gate.excludes_path(working_directory()):
        raise HarkError("this directory is excluded, so it has no memory; change directory, or pass --project")
    project = chosen_project(store, name)
    if project.id == GLOBAL:
        raise HarkError("global is no project; `hark remember --global` saves a memory for all of them")
    return project


def given_text(words: tuple[str, ...]) -> str:
    """The words as one text; a lone - is standard input."""
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace") if words == ("-",) else " ".join(words)


def author(agent: str | None) -> str:
    """Who is running this: the named agent, else the provider whose shell this is, else the user."""
    provider = "claude" if os.environ.get("CLAUDE_CODE_SESSION_ID") else os.environ.get("CODEX_THREAD_ID") and "codex"
    return agent or os.environ.get("HARK_AGENT") or provider or "user"


def place_text(store: Store, project_id: str, workspace: str) -> str:
    name = store.projects.get(project_id).name
    return name if workspace == PERSONAL else f"{name} (workspace {workspace})"


def _is_forbidden(error: OSError | sqlite3.OperationalError) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
