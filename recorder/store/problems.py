"""The failures that extraction follows, and the commands that ran around them."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import ujson

from recorder.records import Command
from recorder.store.database import Store
from recorder.store.history import COLUMNS, command_from_row

State = Literal["open", "passed", "solved", "flaky", "stale", "dropped"]

_FOLLOWED = "state IN ('open', 'passed')"


class ProblemRow(NamedTuple):
    """See the table in migrations/004_problems.sql."""

    id: str
    project: str
    session: str
    state: State
    failed_at: int
    reruns: tuple[str, ...] = ()
    expected: bool = False
    memory: str | None = None


def save_problems(store: Store, problems: Iterable[ProblemRow]) -> None:
    rows = [(*problem[:5], ujson.dumps(problem.reruns), *problem[6:]) for problem in problems]
    store.db.executemany("INSERT OR REPLACE INTO problems VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def followed_problems(store: Store, project: str) -> list[ProblemRow]:
    return _problems(store, f"project = ? AND {_FOLLOWED} ORDER BY failed_at", project)


def session_problems(store: Store, session: str) -> list[ProblemRow]:
    return _problems(store, "session = ? ORDER BY failed_at", session)


def problem_of(store: Store, command: Command) -> ProblemRow | None:
    """The problem of which this command is a failing run."""
    condition = "id = ?1 OR (project = ?2 AND failed_at >= ?3 AND instr(reruns, ?4)) LIMIT 1"
    found = _problems(store, condition, command.id, command.project, command.started_at, ujson.dumps(command.id))
    return found[0] if found else None


def has_open_problem(store: Store, worktree: str, since: int) -> bool:
    query = (
        "SELECT 1 FROM problems INDEXED BY problems_followed CROSS JOIN commands USING (id) "
        f"WHERE {_FOLLOWED} AND state = 'open' AND failed_at >= ? AND worktree = ?"
    )
    return store.db.execute(query, (since, worktree)).fetchone() is not None


def commands_between(store: Store, first: Command, last: Command, limit: int) -> list[Command]:
    """What started between the two, in their project or in their sessions, oldest first; the newest ``limit``."""
    span = (
        "started_at BETWEEN :since AND :until "
        "AND (started_at > :since OR seq > (SELECT seq FROM commands WHERE id = :first)) "
        "AND (started_at < :until OR seq < (SELECT seq FROM commands WHERE id = :last))"
    )
    newest = "ORDER BY started_at DESC, seq DESC LIMIT :limit"
    query = (
        f"SELECT {COLUMNS} FROM commands WHERE seq IN ("
        f"  SELECT * FROM (SELECT seq FROM commands WHERE project = :project AND {span} {newest}) UNION ALL"
        f"  SELECT * FROM (SELECT seq FROM commands WHERE session = :session AND {span} {newest})"
        f") {newest}"
    )
    values = {"since": first.started_at, "until": last.started_at, "first": first.id, "last": last.id}
    rows = store.db.execute(query, values | {"project": first.project, "session": last.session, "limit": limit})
    return [command_from_row(row) for row in reversed(rows.fetchall())]


def commands_before(store: Store, command: Command, limit: int) -> list[Command]:
    """The ``limit`` commands of its project that started before this one, oldest first."""
    query = (
        f"SELECT {COLUMNS} FROM commands WHERE project = :project AND started_at <= :at "
        "AND (started_at < :at OR seq < (SELECT seq FROM commands WHERE id = :id)) "
        "ORDER BY started_at DESC, seq DESC LIMIT :limit"
    )
    values = {"project": command.project, "at": command.started_at, "id": command.id, "limit": limit}
    return [command_from_row(row) for row in reversed(store.db.execute(query, values).fetchall())]


def _problems(store: Store, condition: str, *values: object) -> list[ProblemRow]:
    return [_from_row(row) for row in store.db.execute(f"SELECT * FROM problems WHERE {condition}", values)]


def _from_row(row: tuple[Any, ...]) -> ProblemRow:
    return ProblemRow._make((*row[:5], tuple(ujson.loads(row[5])), bool(row[6]), row[7]))
