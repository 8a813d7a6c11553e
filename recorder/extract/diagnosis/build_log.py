"""The layout of a build's log: where it gave up, which phase it was in, and what it only quotes."""

import re

from recorder.extract.diagnosis import tool_output
from recorder.extract.signature import LONGEST_LINE

SPINNER = "".join(map(chr, range(0x2800, 0x2900)))
_MARGIN = re.compile("|".join(tool_output.MARGINS))
_SAME_ENDING = 4000
"""Trailers within this many characters of each other end one failure."""


def line_at(text: str, start: int) -> str:
    return without_margin(text[start : start + LONGEST_LINE].partition("\n")[0])


def without_margin(line: str) -> str:
    margin = _MARGIN.match(line)
    return line[margin.end() :] if margin else line.lstrip(SPINNER)


def without_dumped_logs(text: str) -> str:
    for opening, closing in tool_output.DUMPED_LOGS:
        start = text.find(opening)
        if start >= 0 and (end := text.find(closing, start)) >= 0:
            text = text[:start] + " " * (end - start) + text[end:]  # Positions stay as they were.
    return text


def point_of_giving_up(text: str) -> int:
    """The first of the trailers that end a failed build, or the end of the text."""
    unfinished = text.find(tool_output.STILL_FINISHING)
    point = len(text) if unfinished < 0 else unfinished
    reach = 0
    for trailer in tool_output.GIVING_UP:
        while (found := text.rfind(trailer, reach, point)) >= 0 and not _goes_on(line_at(text, found)):
            point, reach = found, max(0, found - _SAME_ENDING)
    return point


def _goes_on(trailer: str) -> bool:
    """Make says when it ignores an error, and Nix ends with a semicolon when the log is still to come."""
    return "(ignored)" in trailer or trailer.endswith(";")


def start_of_last_phase(text: str, end: int) -> int:
    """Whatever the phases before it complained of, the build went on."""
    found = max(text.rfind(opening, 0, end) for opening in tool_output.PHASES)
    return text.find("\n", found + 1, end) + 1 if found >= 0 else 0


def is_giving_up(line: str) -> bool:
    return any(trailer in line for trailer in tool_output.GIVING_UP)
