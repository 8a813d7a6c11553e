"""Linking a terminal or a folder to a project, so that several share one memory."""

import os

from recorder.capture.modes import current_terminal, update_terminal
from recorder.errors import HarkError
from recorder.privacy.cleared import Cleared
from recorder.records import GLOBAL, PERSONAL, Memory, Project
from recorder.store.database import Store
from recorder.store.locators import project_root
from recorder.store.memories import ANY_STATE, MemoryFilter, find_memories
from recorder.store.memory_folders import described_project
from recorder.store.memory_index import ensure_fresh
from recorder.store.projects import located
from recorder.store.workspaces import get_workspace


def existing_target(store: Store, name: str, workspace: str | None, current: Project) -> Project | None:
    """The project that linking to ``name`` would join; in a workspace, the one that the team calls so."""
    if name in ("", GLOBAL):
        raise HarkError(f"a project cannot be called {name!r}; choose another name")
    ensure_fresh(store)
    if workspace is not None:
        for folder in sorted((store.paths.memory / get_workspace(store.paths, workspace).name).glob("[!.]*/")):
            described = described_project(store, workspace, folder.name)
            if described.name == name and (known := store.projects.find(described.id)):
                return known
    if store.projects.called(name) or store.projects.find(name):
        known = store.projects.choose(name, prefer=current)
        # Binding some other project that happens to have the name would send its saves to the team.
        return known if known.id == current.id or workspace in (None, known.workspace) else None
    return None


def named_target(store: Store, name: Cleared[str], workspace: str | None, known: Project | None) -> Project:
    """``known``, or a new project, under that name and bound to the workspace."""
    if known is None:
        return store.projects.by_name(name, workspace or PERSONAL)
    return store.projects.change(store.projects.add_locators(known, f"name:{known.name}"), workspace=workspace)


def possible_moves(
    store: Store, old: Project, known: Project | None, workspace: str | None
) -> list[tuple[Memory, str]]:
    """The user's memories that could follow a link, each with the workspace that it would go to."""
    destination = workspace or (known.workspace if known else PERSONAL)
    moves = []
    for memory in find_memories(store, MemoryFilter(projects=[old.id], workspace=PERSONAL, states=ANY_STATE)):
        stays_personal = memory.conclusion or memory.type in ("preference", "handoff") or memory.state != "active"
        moves.append((memory, PERSONAL if stays_personal else destination))
    return [(memory, to) for memory, to in moves if to != PERSONAL or known is None or known.id != old.id]


def link_folder(store: Store, folder: str, target: Project) -> None:
    """The root of a project takes all of it along: its worktrees and clones, and wherever it is moved."""
    projects = store.projects
    folder = os.path.realpath(folder)
    own = projects.own_project(folder)
    is_root = folder == os.path.realpath(project_root(folder)) and bool(located(own, "git"))
    with projects.editing():
        projects.remove_locator(f"link:{folder}")
        if is_root:
            projects.remove_locator(f"joined:{own.id}")
        if is_root and own.id != target.id:
            projects.add_locators(target, f"joined:{own.id}")
        if projects.at(folder).id != target.id or (not is_root and own.id != target.id):
            projects.add_locators(target, f"link:{folder}")


def unlink_folder(store: Store, folder: str) -> Project | None:
    """Undo the link that holds for this folder, and return the project that it led to."""
    projects = store.projects
    own = projects.own_project(folder)
    linked, locator = projects.folder_link(folder) or (projects.at(folder), f"joined:{own.id}")
    if locator not in linked.locators:
        return None
    projects.remove_locator(locator)
    return linked


def unlink_terminal(store: Store) -> Project | None:
    """Undo this terminal's link, and return the project that it led to."""
    terminal = current_terminal(store.paths)
    if terminal is None or terminal.linked_project is None:
        return None
    update_terminal(store.paths, linked_project=None)
    return store.projects.get(terminal.linked_project)
