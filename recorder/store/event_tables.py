"""The tables of raw events other than commands. Retention and forgetting both go by this list."""

from typing import NamedTuple


class EventTable(NamedTuple):
    name: str
    time: str
    """The column, like those below."""
    session: str | None
    project: str


EVENT_TABLES: tuple[EventTable, ...] = ()
