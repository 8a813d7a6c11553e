"""The folders under memory/: WORKSPACE/NAME-ID/, each with a marker that lets another store recognise its project."""

import os
import re
from contextlib import suppress
from pathlib import Path

import ujson

from recorder.files import write_private
from recorder.privacy.cleared import Cleared
from recorder.records import GLOBAL, ID_LENGTH, Project
from recorder.store.database import Store

MARKER = ".project.json"
PROJECT_PAGE = "project.md"
AGENT_PAGES = "agents"
LARGEST_FILE = 1024 * 1024
_PORTABLE = ("remote:", "name:")


def safe_name(name: str) -> str:
    """Usable as a file name everywhere, also where case is folded."""
    return re.sub(r"[^\w]+", "-", name.lower()).strip("-")[:48] or "unnamed"


def folder_of(store: Store, project_id: str, workspace: str) -> Path:
    """Where new files of a project go. It is created, and its marker is kept up to date."""
    if project_id == GLOBAL:
        return store.paths.memory / workspace / GLOBAL
    project = store.projects.get(project_id)
    # The id in the name keeps namesakes apart, also those made on two machines.
    folder = store.paths.memory / workspace / f"{safe_name(project.name)}-{safe_name(project.id)}"
    known = _read_marker(folder)
    locators = {locator for locator in project.locators if locator.startswith(_PORTABLE)}
    if known is None or not locators <= set(known.locators):
        locators.update(known.locators if known else ())
        marker = {"format": 1, "id": project.id, "name": project.name, "locators": sorted(locators)}
        write_private(folder / MARKER, ujson.dumps(marker, indent=2, escape_forward_slashes=False) + "\n")
    return folder


def described_project(store: Store, workspace: str, folder: str) -> Project:
    """What a folder says about its project. The id is empty for a folder made by hand, which has only a name."""
    if folder == GLOBAL:
        return Project(GLOBAL, GLOBAL)
    if marked := _read_marker(store.paths.memory / workspace / folder):
        return marked._replace(workspace=workspace)
    name, _, suffix = folder.rpartition("-")
    return Project(suffix, name, workspace) if len(suffix) == ID_LENGTH and name else Project("", folder, workspace)


def project_of(store: Store, described: Cleared[Project], name: Cleared[str]) -> str:
    """The id that a folder's project has here. A project that is new here is listed."""
    if described.value.id == GLOBAL:
        return GLOBAL
    if described.value.id:
        return store.projects.adopt(described).id
    return store.projects.by_name(name, described.value.workspace).id


def markdown_files(store: Store) -> dict[str, tuple[int, int]]:
    """Size and modification time by path within memory/. Hidden files and folders, such as .git, are left out."""
    found: dict[str, tuple[int, int]] = {}
    pending = [""]
    while pending:
        folder = pending.pop()
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(store.paths.memory / folder) as entries:
            for entry in entries:
                name = entry.name
                if name[0] == "." or not (name.isascii() or name.isprintable()):
                    continue
                if name.endswith((".md", ".MD", ".markdown")):
                    with suppress(FileNotFoundError):
                        status = entry.stat(follow_symlinks=False)
                        found[folder + name] = status.st_size, status.st_mtime_ns
                elif entry.is_dir(follow_symlinks=not folder):  # A whole workspace may be linked from elsewhere.
                    pending.append(f"{folder}{name}/")
    return found


def _read_marker(folder: Path) -> Project | None:
    try:
        marker = ujson.loads((folder / MARKER).read_bytes())
        locators = tuple(locator for locator in marker["locators"] if locator.startswith(_PORTABLE))
        project = Project(marker["id"], marker["name"].strip(), locators=locators)
        return project if re.fullmatch(r"\w{1,64}", project.id) and project.name else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
