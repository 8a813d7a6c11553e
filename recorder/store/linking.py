"""Linking a terminal or a folder to a project, so that several share one memory."""

import os

from recorder.capture.modes import current_terminal, update_terminal
from recorder.records import Project
from recorder.store.database import Store
from recorder.store.locators import project_root


def link_folder(store: Store, folder: str, target: Project) -> None:
    """The root of a project takes all of it along: its worktrees and clones, and wherever it is moved."""
    projects = store.projects
    folder = os.path.realpath(folder)
    own = projects.own_project(folder)
    is_root = folder == os.path.realpath(project_root(folder)) and any(kept.startswith("git:") for kept in own.locators)
    with projects.editing():
        projects.remove_locator(f"link:{folder}")
        if is_root:
            projects.remove_locator(f"joined:{own.id}")
        if is_root and own.id != target.id:
            projects.add_locators(target, f"joined:{own.id}")
        if projects.at(folder).id != target.id or not is_root:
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
