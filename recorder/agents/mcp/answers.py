"""Answers that fit a budget of tokens, inside the fence, and say what was cut."""

from collections.abc import Sequence
from typing import NamedTuple

from recorder.printable import one_line
from recorder.recall.fencing import fenced, neutralised, start_of, token_count

LIST_TOKENS = 2000
DETAIL_TOKENS = 4000
MOST_ENTRIES = 100
_FRAME_TOKENS = 150
"""For the fence, and the remarks after it."""
_IDS_NAMED = 10


class Answer(NamedTuple):
    text: str
    memories: Sequence[str] = ()
    """Ids of those that it holds, for the access log."""


class Entry(NamedTuple):
    id: str
    text: str
    """A preview, of bounded length."""
    is_memory: bool = False
    shortened: bool = False


def plain(text: str) -> str:
    """For hark's own words, which stand outside the fence but may name a project or an id."""
    return neutralised(one_line(text, 400))


def bounded(limit: int) -> int:
    """A limit out of range is not worth a refusal and another round trip."""
    return max(1, min(limit, MOST_ENTRIES))


def listing(
    title: str, entries: Sequence[Entry], limit: int, *, newest_last: bool = False, detail: str = "mem_get"
) -> Answer:
    """The first ``limit`` entries, or as many of them as fit. ``detail`` is the tool that gives one in full."""
    room = LIST_TOKENS - _FRAME_TOKENS - token_count(neutralised(title))
    shown: list[Entry] = []
    for entry in entries[:limit]:
        room -= token_count(neutralised(entry.text)) + 1
        if room < 0 and shown:
            break
        shown.append(entry)
    left_out = entries[len(shown) : limit]
    remarks = []
    if left_out:
        ids = ", ".join([entry.id[:16] for entry in left_out if entry.id][:_IDS_NAMED])
        remarks.append(f"Cut to fit {LIST_TOKENS} tokens: {len(left_out)} left out{ids and f', starting with {ids}'}.")
    if len(entries) > limit:
        remarks.append(f"Cut at the limit of {limit}; there are more.")
    if any(entry.shortened for entry in shown):
        remarks.append("Text was cut where it shows ….")
    remarks.append(f"{detail} gives one in full, by its id.")
    lines = [entry.text for entry in (reversed(shown) if newest_last else shown)]
    text = fenced("\n".join([title, *lines])) + "\n" + plain(" ".join(remarks))
    return Answer(text, [entry.id for entry in shown if entry.is_memory])


def page(text: str, memories: Sequence[str] = (), offset: int | None = None) -> Answer:
    """As much of ``text`` as fits, from the character ``offset`` if the tool takes one. A negative one counts back."""
    whole = neutralised(text)
    start = min(offset or 0, len(whole)) if (offset or 0) >= 0 else max(0, len(whole) + (offset or 0))
    part = start_of(whole[start:], DETAIL_TOKENS - _FRAME_TOKENS)
    end = start + len(part)
    remark = ""
    if end < len(whole):
        onward = (
            "The ids above give more." if offset is None else f"offset={end} continues; offset=-4000 gives the end."
        )
        remark = (
            f"\nCut to fit {DETAIL_TOKENS} tokens: {len(whole) - end:,} of {len(whole):,} characters are left. {onward}"
        )
    return Answer(fenced(part) + remark, memories)
