"""The queries that go with the staged sessions, and how a search scores on them. All are model-labelled."""

from collections import defaultdict
from statistics import mean

from tests.support.staged_sessions import CASES

UNANSWERABLE = (CASES / "unanswerable_queries.txt").read_text().splitlines()


def score(sessions, find, unanswerable=UNANSWERABLE):
    """The share of right answers by kind of query, and the queries that were missed. ``find`` gives results."""
    right, missed = defaultdict(list), []
    for number, session in enumerate(sessions):
        for query in session.get("queries") or []:
            depth = 3 if query["kind"] == "paraphrase" else 1
            hit = any(result.session == f"staged-{number}" for result in find(query["text"])[:depth])
            right[query["kind"]].append(hit)
            missed += [query["text"]] * (not hit and depth == 1)
    for text in unanswerable:
        right["silent"].append(not find(text))
        missed += [text] * (not right["silent"][-1])
    return {kind: mean(hits) for kind, hits in right.items()}, missed
