"""The only way in which text reaches the screen. Textual reads a ``str`` as markup, and never a ``Content``."""

from collections.abc import Iterable

from textual.content import Content

from recorder import clock
from recorder.printable import one_line, printable

GOOD, BAD, WARNING, NAME, AGENT, FAINT = (
    "$text-success",
    "$text-error",
    "$text-warning",
    "$text-primary",
    "$text-accent",
    "$foreground 60%",
)
LONGEST_LINE = 400
LONGEST_BLOCK = 12_000

Part = str | tuple[str, str] | Content
"""A text, or a text and its style."""


def line(*parts: Part) -> Content:
    """The parts on one line. Spaces around them are kept, for columns."""
    return Content.assemble(*map(_on_one_line, parts))


def column(text: str, width: int, style: str = "") -> Content:
    """Cut or padded to ``width`` cells, and a space."""
    return line((text, style)).truncate(width, ellipsis=True, pad=True) + " "


def block(text: str, style: str = "") -> list[Content]:
    """The lines of a text. Wrapping is slow, so a very long one is cut."""
    lines = printable(text[:LONGEST_BLOCK].rstrip("\n")).expandtabs().split("\n")
    cut = [line((f"… and {len(text) - LONGEST_BLOCK:,} more characters", FAINT))] if len(text) > LONGEST_BLOCK else []
    return [Content.styled(each, style) for each in lines] + cut


def diff_block(diff: str) -> list[Content]:
    return [each.stylize(diff_style(each.plain)) for each in block(diff)]


def diff_style(text: str) -> str:
    return "bold" if text.startswith(("+++ ", "--- ")) else {"+": GOOD, "-": BAD, "@": NAME}.get(text[:1], "")


def facts(*found: str | None) -> Content:
    return line((" · ".join(filter(None, found)), FAINT))


def joined(lines: Iterable[Content]) -> Content:
    return Content("\n").join(lines)


def when(moment: int) -> str:
    """Twelve characters: the day and time, or the date in another year."""
    this_year = clock.local_text(moment, "%Y") == clock.local_text(clock.now(), "%Y")
    return clock.local_text(moment, "%b %d %H:%M" if this_year else "%Y-%m-%d  ")


def _on_one_line(part: Part) -> Content:
    if isinstance(part, Content):
        return part
    text, style = (part, "") if isinstance(part, str) else part
    return Content.styled(one_line(f"|{text[:LONGEST_LINE]}|")[1:-1] + "…" * (len(text) > LONGEST_LINE), style)
