"""Where a question is asked from: the store as it stands now, and the project and session of this process."""

import os

from recorder.capture.control import flush
from recorder.capture.modes import current_terminal
from recorder.errors import HarkError
from recorder.paths import Paths
from recorder.records import Project
from recorder.store.database import Store
from recorder.store.memory_index import ensure_fresh

_AGENT_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")


def open_to_read(paths: Paths) -> Store:
    """Includes the command that just ran."""
    flush(paths)
    return Store.read(paths)


def open_to_write(paths: Paths) -> Store:
    flush(paths)
    return Store.write(paths)


def working_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise HarkError("the current directory no longer exists; change to another, or pass --all") from None


def current_project(store: Store) -> Project:
    """The one that this terminal is linked to, else that of the current directory."""
    terminal = current_terminal(store.paths)
    if terminal and terminal.linked_project and (linked := store.projects.find(terminal.linked_project)):
        return linked
    return store.projects.at(working_directory())


def chosen_project(store: Store, name: str | None) -> Project:
    """The project that a ``--project`` flag names, else the current one."""
    if name is None:
        return current_project(store)
    if not store.projects.called(name):
        ensure_fresh(store)  # It may be known only by a folder that was put into memory/ by hand.
    namesakes = store.projects.called(name)
    return store.projects.choose(name, prefer=None if len(namesakes) == 1 else current_project(store))


def current_session(paths: Paths) -> str | None:
    """That of the agent that runs this process, else that of its terminal."""
    terminal = current_terminal(paths)
    agents = filter(None, map(os.environ.get, _AGENT_SESSION_VARIABLES))
    return next(agents, terminal.session if terminal else None)
