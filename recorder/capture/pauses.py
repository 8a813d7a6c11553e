"""When recording was paused. Later imports honour it, and so does output that was still on its way.

The file has one line for each change: ``FORMAT TIME WHAT [TERMINAL [DETAIL]]``.
"""

import os
from typing import Literal, NamedTuple

from recorder import clock
from recorder.files import open_private
from recorder.paths import Paths

FORMAT = "1"
FOREVER = 2**62


class Pause(NamedTuple):
    start: int
    end: int
    terminal: str | None
    """The one that was incognito; None if recording was off everywhere."""


class Pauses(NamedTuple):
    spans: tuple[Pause, ...] = ()
    agents: frozenset[str] = frozenset()
    """Agent sessions that ran in an incognito terminal."""

    def overlap(self, start: int, end: int, terminal: str | None = None) -> bool:
        """Whether recording was off, or this terminal incognito, at any time from ``start`` to ``end``."""
        return any(p.start <= end and start < p.end and p.terminal in (None, terminal) for p in self.spans)

    def incognito_terminals(self, moment: int) -> set[str]:
        return {p.terminal for p in self.spans if p.terminal and p.start <= moment < p.end}


_cache: dict[object, Pauses] = {}


def note_change(paths: Paths, what: Literal["off", "on", "incognito", "visible", "agent"], *details: str) -> None:
    with open(open_private(paths.data / "pauses", os.O_WRONLY | os.O_APPEND), "w", errors="replace") as file:
        file.write(" ".join((FORMAT, str(clock.now()), what, *("".join(detail.split()) for detail in details))) + "\n")


def read_pauses(paths: Paths) -> Pauses:
    """Costs one ``stat`` while the file is unchanged."""
    file = paths.data / "pauses"
    try:
        status = file.stat()
        version = (file, status.st_ino, status.st_size, status.st_mtime_ns)
        if (pauses := _cache.get(version)) is None:
            pauses = _parse(file.read_text(errors="replace"))
            _cache.clear()
            _cache[version] = pauses
    except (FileNotFoundError, NotADirectoryError):
        return Pauses()
    except OSError:
        return Pauses((Pause(0, FOREVER, None),))
    return pauses


def _parse(text: str) -> Pauses:
    spans: list[Pause] = []
    latest: dict[str | None, int] = {}
    agents = set()
    for line in text.splitlines():
        version, at, what, subject, until = [*line.split(), *[""] * 5][:5]
        if version != FORMAT or not at.isdecimal():
            continue
        if what == "agent":
            agents.add(subject)
            continue
        terminal = subject or None
        if (index := latest.pop(terminal, None)) is not None:
            spans[index] = spans[index]._replace(end=min(spans[index].end, int(at)))
        if what in ("off", "incognito"):
            latest[terminal] = len(spans)
            spans.append(Pause(int(at), int(until) if until.isdecimal() else FOREVER, terminal))
    return Pauses(tuple(spans), frozenset(agents))
