"""What `hark search` prints."""

import sys
from collections.abc import Sequence

from recorder import clock
from recorder.cli.agent_access import log_if_agent
from recorder.cli.rendering import command_rows, kind_of, labels, reading, show_conclusion
from recorder.cli.saving import given_text
from recorder.cli.screen import Cell, Styled, columns, notice, print_json, say, table
from recorder.errors import HarkError
from recorder.printable import one_line
from recorder.recall.scope import chosen_project
from recorder.recall.search import Result, search
from recorder.recall.search_query import parse_query
from recorder.recall.search_reach import Wanted
from recorder.recall.search_results import result_document
from recorder.records import GLOBAL, Memory, Project, short_id
from recorder.store.database import Store

USUAL_LIMIT = 10
_LINES_SHOWN = 6
_INDENT = "  "


def answer(
    words: tuple[str, ...] = (),
    subject: str | None = None,
    everywhere: bool = False,
    project: str | None = None,
    memories_only: bool = False,
    kind: str | None = None,
    topic: str | None = None,
    workspace: str | None = None,
    limit: int = USUAL_LIMIT,
    as_json: bool = False,
) -> None:
    query = given_text(words) if subject is None else subject
    with reading() as store:
        if workspace is not None:
            from recorder.store.workspaces import get_workspace

            get_workspace(store.paths, workspace)
        home = _home(store, project, everywhere)
        home_id = home.id if home else None
        filters = Wanted(memories_only, kind, topic, workspace)._asdict()
        if subject is None:
            results = search(store, query, home_id, everywhere=everywhere, widen=not project, limit=limit, **filters)
        else:
            from recorder.recall.related import related

            results = related(store, subject, home_id, everywhere=everywhere, limit=limit, **filters)
        if as_json:
            print_json([result_document(store, result) for result in results])
        elif results:
            _show(store, results, home, everywhere)
        elif subject is None and parse_query(query) is None:
            notice("That is too vague to answer. Give a line of the error, or a command, file or name.")
        else:
            notice("Nothing found.")
        given = [result.id for result in results if result.memory and not result.is_session_summary]
        log_if_agent(store, None, "hark search", query, given, "\n".join(r.text for r in results), home_id)


def _home(store: Store, project: str | None, everywhere: bool) -> Project | None:
    try:
        return chosen_project(store, project)
    except HarkError:
        if everywhere and project is None:  # The directory is gone.
            return None
        raise


def _show(store: Store, results: Sequence[Result], home: Project | None, everywhere: bool) -> None:
    here = home.id if home and not everywhere else None
    if home and here and not any(result.project in (here, GLOBAL) for result in results):
        notice(f"Nothing in {home.name}. From other projects:")
    for result in results:
        if result.memory:
            _show_memory(store, result, result.memory, here)
    commands = [result for result in results if result.command]
    with_project = any(result.project != here for result in commands)
    rows = command_rows(store, [result.command for result in commands if result.command], with_project)
    lines: list[list[Cell]] = []
    for result, row in zip(commands, rows, strict=True):
        lines.append([*row[:-1], Styled(f"×{result.repeats}" if result.repeats > 1 else "", "dim"), row[-1]])
        if line := result.text.removeprefix(str(row[-1])).strip():
            lines.append([*[""] * len(row), Styled(one_line(line, 300), "dim")])
    if lines:
        table(lines, right={3})


def _show_memory(store: Store, result: Result, memory: Memory, here: str | None) -> None:
    found = memory.conclusion
    times = result.repeats * (found.times_seen if found else 1)
    heading = [
        Styled(short_id(memory.id), "yellow"),
        Styled(clock.local_text(memory.updated_at, "%Y-%m-%d"), "dim"),
        Styled("session summary", "") if result.is_session_summary else kind_of(memory),
        Styled(store.projects.get(memory.project).name if memory.project != here else "", "cyan"),
        Styled(f"[{memory.topic}]" if memory.topic else "", ""),
        Styled(" ".join(labels(memory)), "blue"),
        Styled("by meaning" if result.by_meaning else "", "dim"),
        Styled(f"×{times}" if times > 1 else "", "dim"),
    ]
    say(*[part for cell in heading if cell.text for part in ("  ", Styled(one_line(cell.text), cell.style))][1:])
    if found:
        show_conclusion(found, _INDENT)
    lines = [line for line in memory.text.split("\n") if line.strip()]
    longest = 4 * columns() if sys.stdout.isatty() else None
    for line in lines[:_LINES_SHOWN]:
        say(_INDENT, one_line(line, longest))
    if len(lines) > _LINES_SHOWN:
        command = "session" if result.is_session_summary else "memory show"
        say(_INDENT, Styled(f"… `hark {command} {short_id(memory.id)}` has the rest", "dim"))
    say()
