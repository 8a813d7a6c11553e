"""Search over memories, notes, handoffs, summaries, commands and excerpts."""

from recorder.recall.search_keywords import KeywordSearch
from recorder.recall.search_query import parse_query
from recorder.recall.search_reach import Wanted, reaches
from recorder.recall.search_results import Result, ranked
from recorder.store.database import Store

__all__ = ["Result", "search"]


def search(
    store: Store,
    query: str,
    project: str | None,
    *,
    everywhere: bool = False,
    widen: bool = True,
    limit: int = 10,
    memories_only: bool = False,
    type: str | None = None,
    topic: str | None = None,
    workspace: str | None = None,
    agent: str | None = None,
) -> list[Result]:
    """Best first; nothing for a vague query. ``project`` is the id of the project that asks, also with ``everywhere``.

    With no match there, ``widen`` looks in the others. ``Wanted`` explains the filters.
    """
    parsed = parse_query(query)
    if parsed is None:
        return []
    wanted = Wanted(memories_only, type, topic, workspace, agent)
    for reach in reaches(store, project, wanted, everywhere=everywhere, widen=widen):
        memories = reach.memories(store, wanted)
        keywords = KeywordSearch(store, parsed, reach, memories, history=wanted.takes_history, limit=limit)
        if results := keywords.results():
            return ranked(results)[:limit]
    return []
