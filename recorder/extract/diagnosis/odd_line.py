"""In a log where nothing is worded like an error, the line that is unlike all the others."""

from collections import Counter

_FEWEST_LINES = 20
_MOST_LINES = 50_000
_MOST_ODD = 8
_EDGE = 2
"""A program's first and last lines are unlike the rest whether it fails or not."""


def odd_line_start(text: str) -> int | None:
    """Where it starts. None unless nearly every line repeats the shape of another."""
    if not _FEWEST_LINES <= text.count("\n") + 1 <= _MOST_LINES:
        return None
    lines = text.split("\n")
    shapes = list(map(_shape, lines))
    counts = Counter(shapes)
    odd = [number for number in range(_EDGE, len(lines) - _EDGE) if counts[shapes[number]] == 1]
    if not odd or len(odd) > min(_MOST_ODD, len(lines) // 10):
        return None
    return sum(len(line) + 1 for line in lines[: odd[0]])


def _shape(line: str) -> tuple[str, ...]:
    """Its plain words: names, paths and numbers vary from one routine line to the next."""
    return tuple(word for word in line.split(maxsplit=20)[:20] if word.isalpha())
