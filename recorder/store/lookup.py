"""Finding a row by its id, or by the start of it."""

import sqlite3

from recorder.errors import HarkError

SHORTEST_PREFIX = 3


def full_id(db: sqlite3.Connection, table: str, given: str, noun: str, listing: str) -> str:
    """Raises HarkError, which names the ``listing`` command, unless exactly one id fits."""
    start = given.strip().encode(errors="replace").decode()
    query = f"SELECT DISTINCT id FROM {table} WHERE id >= ? AND id < ? ORDER BY id LIMIT 2"
    found: list[str] = [row[0] for row in db.execute(query, (start, start + "\U0010ffff"))]
    if start in found:
        return start
    if not found or len(start) < SHORTEST_PREFIX:
        raise HarkError(f"no {noun} has the id {given!r}; `{listing}` shows the ids")
    if len(found) > 1:
        raise HarkError(f"more than one {noun} has an id that starts with {given!r}; give more of it")
    return found[0]


def where(conditions: dict[str, object]) -> tuple[str, list[object]]:
    """Join the SQL conditions whose value is not None. A condition takes its value once for each ``?``."""
    used = {condition: value for condition, value in conditions.items() if value is not None}
    values = [value for condition, value in used.items() for _ in range(condition.count("?"))]
    return " AND ".join(used) or "1", values
