"""Search over memories, notes, handoffs, summaries, commands and excerpts."""

from recorder.recall.search_keywords import KeywordSearch
from recorder.recall.search_query import parse_query
from recorder.recall.search_reach import Wanted, reaches
from recorder.recall.search_results import Result, ranked
from recorder.settings import load_settings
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
    settings = load_settings(store.paths)
    wanted = Wanted(memories_only, type, topic, workspace, agent)
    results: list[Result] = []
    for reach in reaches(store, project, wanted, everywhere=everywhere, widen=widen):
        keywords = KeywordSearch(store, parsed, reach, wanted, limit)
        matches = keywords.results()
        if settings.semantic and not parsed.is_quotation and not results:
            from recorder.recall.semantic import with_meaning

            memories = list(reach.memories(store, wanted))
            results = with_meaning(store, settings.semantic_model, keywords.query, memories, matches)
        else:
            results += matches
        if matches:  # A likeness of meaning is too weak to keep the search from widening.
            break
    return ranked(results)[:limit]
