"""Which project a folder or a name means. The list lives in projects.json, so it outlasts a damaged database.

A project is recognised by its locators:

    git:STAMP:DIRECTORY  a repository on this machine
    remote:HOST/PATH     any clone of it
    folder:PATH          a folder outside git
    name:NAME            a name that was linked or imported, within the project's workspace
    link:PATH            a folder, and all below it, that was linked to this project
    joined:ID            a whole project whose folders were linked to this one
    id:ID                the id that another machine gave this project
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import ujson

from recorder.errors import HarkError
from recorder.files import locked, write_private
from recorder.paths import Paths
from recorder.privacy.cleared import Cleared
from recorder.records import GLOBAL, PERSONAL, Project, derived_id, short_id
from recorder.store.locators import Place, place_of, repository_stamp

FORMAT = 1
NO_PROJECT = Project("unknown", "unknown")
"""For imported commands that name neither a project nor a directory."""


class Projects:
    """A reader keeps what it learns in memory; a writer saves it."""

    def __init__(self, paths: Paths, *, writable: bool) -> None:
        self._paths = paths
        self._writable = writable
        self._by_id: dict[str, Project] = {}
        self._by_locator: dict[str, dict[str, None]] = {}
        self._loaded: tuple[int, ...] | None = None
        self._editing = self._changed = False

    def all(self) -> list[Project]:
        self._load()
        return list(self._by_id.values())

    def find(self, project_id: str) -> Project | None:
        self._load()
        return self._by_id.get(project_id) or self._holder(f"id:{project_id}")

    def get(self, project_id: str) -> Project:
        """Never fails: an id that is not listed is its own name."""
        return self.find(project_id) or Project(project_id, project_id)

    def at(self, folder: str | None) -> Project:
        """The project of a folder, following links."""
        if not folder:
            return NO_PROJECT
        if link := self.folder_link(folder):
            return link[0]
        own = self.own_project(folder)
        return self._holder(f"joined:{own.id}") or own

    def folder_link(self, folder: str) -> tuple[Project, str] | None:
        """The project that this folder or its nearest parent is linked to, and the locator that does it."""
        self._load()
        path = os.path.realpath(folder)
        while True:
            if project := self._holder(locator := f"link:{_text(path)}"):
                return project, locator
            if path == "/":
                return None
            path = os.path.dirname(path)

    def own_project(self, folder: str) -> Project:
        """The project of a folder, links aside."""
        self._load()
        place = place_of(folder)
        locators = _locators(place)
        project = self._holder(locators[0]) or self._recognise(place)
        if project is None:
            # The same on every machine that clones it, and for a reader that cannot save it.
            project = Project(derived_id(locators[-1]), _text(place.name))
            project = self._by_id.get(project.id, project)
        return self.add_locators(project, *(locator for locator in locators if not self._holder(locator)))

    def called(self, name: str, workspace: str | None = None) -> list[Project]:
        self._load()
        return [p for p in self._by_id.values() if p.name == name and workspace in (None, p.workspace)]

    def choose(self, given: str, prefer: Project | None = None) -> Project:
        """By name or id, as a user gives it. Among namesakes, ``prefer`` wins. Raises HarkError."""
        if prefer and given in (prefer.name, prefer.id):
            return prefer
        found = self.called(given) or [p for p in self.all() if len(given) >= 3 and p.id.startswith(given)]
        if not found and given in (GLOBAL, NO_PROJECT.id):
            return self.get(given)
        if not found:
            raise HarkError(f"no project is called {given!r}; `hark project list` shows them")
        if len(found) > 1:
            ids = ", ".join(short_id(project.id) for project in found)
            raise HarkError(f"{len(found)} projects are called {given!r}; give one of their ids: {ids}")
        return found[0]

    def by_name(self, name: Cleared[str], workspace: str = PERSONAL) -> Project:
        """The project linked under this name, else the only one that bears it, else a new one."""
        self._load()
        locator = f"name:{name.value}"
        if project := self._holder(locator, workspace):
            return project
        namesakes = self.called(name.value, workspace)
        fresh = Project(derived_id(workspace, locator), name.value, workspace)
        return self.add_locators(namesakes[0] if len(namesakes) == 1 else self._by_id.get(fresh.id, fresh), locator)

    def adopt(self, cleared: Cleared[Project], *, bind: bool = True) -> Project:
        """Take in a project that another store described, as the one that is known here if there is one.

        Without ``bind``, a new one is personal: only the user decides that their saves go to a team.
        """
        foreign = cleared.value
        if known := self.find(foreign.id):
            return known
        for locator in foreign.locators:
            if known := self._holder(locator, foreign.workspace if locator.startswith("name:") else None):
                return self.add_locators(self._holder(f"joined:{known.id}") or known, f"id:{foreign.id}")
        if not bind and foreign.workspace != PERSONAL:
            remotes = tuple(f"remote:{remote}" for remote in located(foreign, "remote"))
            foreign = foreign._replace(workspace=PERSONAL, locators=remotes)
        return self.add_locators(foreign)

    def add_locators(self, project: Project, *locators: str) -> Project:
        """Also lists the project, if it is new."""
        self._load()
        listed = self._by_id.get(project.id)
        if listed and set(locators) <= set(listed.locators):
            return listed
        with self.editing():
            listed = self._by_id.get(project.id, project)
            return self._put(listed._replace(locators=tuple(dict.fromkeys((*listed.locators, *locators)))))

    def remove_locator(self, locator: str) -> None:
        with self.editing():
            while project := self._holder(locator):
                self._put(project._replace(locators=tuple(kept for kept in project.locators if kept != locator)))

    def change(self, project: Project, *, private: bool | None = None, workspace: str | None = None) -> Project:
        with self.editing():
            listed = self._by_id.get(project.id, project)
            private = listed.private if private is None else private
            return self._put(listed._replace(private=private, workspace=workspace or listed.workspace))

    def remove(self, project_id: str) -> None:
        with self.editing():
            self._unlist(project_id)
            self.remove_locator(f"joined:{project_id}")

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Hold the lock and save once at the end, however many projects change inside."""
        if self._editing:
            yield
            return
        with locked(self._paths.lock("projects")) if self._writable else nullcontext():
            self._load()
            self._editing, self._changed = True, False
            try:
                yield
            finally:
                self._editing = False
                if self._changed and self._writable:
                    self._save()

    def _recognise(self, place: Place) -> Project | None:
        """A repository that is new at this path: a clone, one that was moved, or a folder that has become one."""
        if place.git_directory is None:
            return None
        if place.remote and (project := self._holder(f"remote:{_text(place.remote)}")):
            return project
        moved_from = f"git:{place.stamp}:"
        for locator in [locator for locator in self._by_locator if locator.startswith(moved_from)]:
            if repository_stamp(locator.removeprefix(moved_from)) != place.stamp:
                return self._holder(locator)
        if place.remote and place.remote.startswith("/") and os.path.isdir(place.remote):
            source = place_of(place.remote)
            if source.git_directory and (project := self._holder(_locators(source)[0])):
                return project
        folder = self._holder(f"folder:{_text(os.path.realpath(place.root))}")
        return folder if folder and not located(folder, "git") else None

    def _holder(self, locator: str, workspace: str | None = None) -> Project | None:
        holders = (self._by_id[project_id] for project_id in self._by_locator.get(locator, ()))
        return next((project for project in holders if workspace in (None, project.workspace)), None)

    def _put(self, project: Project) -> Project:
        self._unlist(project.id)
        self._by_id[project.id] = project
        for locator in project.locators:
            self._by_locator.setdefault(locator, {})[project.id] = None
        return project

    def _unlist(self, project_id: str) -> None:
        self._changed = True
        if old := self._by_id.pop(project_id, None):
            for locator in old.locators:
                self._by_locator[locator].pop(project_id, None)

    def _load(self) -> None:
        if self._editing or (version := self._file_version()) == self._loaded:
            return
        projects = _read_projects(self._paths) if version else []
        self._by_id, self._by_locator, self._loaded = {}, {}, version
        for project in projects:
            self._put(project)

    def _save(self) -> None:
        self._loaded = None
        document = {"format": FORMAT, "projects": [project._asdict() for project in self._by_id.values()]}
        write_private(self._paths.projects, ujson.dumps(document, ensure_ascii=False, escape_forward_slashes=False))
        self._loaded = self._file_version()

    def _file_version(self) -> tuple[int, ...]:
        try:
            status = os.stat(self._paths.projects)
        except (FileNotFoundError, NotADirectoryError):
            return ()
        return status.st_ino, status.st_mtime_ns, status.st_size


def located(project: Project, kind: str) -> list[str]:
    """The project's locators of one kind, without the kind."""
    return [locator.removeprefix(f"{kind}:") for locator in project.locators if locator.startswith(f"{kind}:")]


def _read_projects(paths: Paths) -> list[Project]:
    try:
        document = ujson.loads(paths.projects.read_bytes().decode("utf-8-sig"))
        if document["format"] > FORMAT:
            raise HarkError(f"{paths.projects} has format {document['format']}, newer than {FORMAT}; upgrade hark")
        return [
            Project(entry["id"], entry["name"], entry["workspace"], entry["private"], tuple(entry["locators"]))
            for entry in document["projects"]
        ]
    except (ValueError, KeyError, TypeError):
        raise HarkError(f"{paths.projects} is damaged; repair it, or move it away to start a new list") from None


def _locators(place: Place) -> list[str]:
    """The most local one first, the most portable one last."""
    if place.git_directory is None:
        return [f"folder:{_text(place.root)}"]
    local = f"git:{place.stamp}:{_text(place.git_directory)}"
    return [local, f"remote:{_text(place.remote)}"] if place.remote else [local]


def _text(path: str) -> str:
    """Paths need not be UTF-8, but JSON must."""
    return path.encode(errors="backslashreplace").decode()
