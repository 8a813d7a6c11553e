"""One row of a terminal as a string with a character for each column.

A tab or a wide character is followed by a filler for each further column that it covers.
"""

FILLER = "\0"
TAB_STOP = 8


class _WithFillers(dict[int, str]):
    """A table for ``str.translate`` that learns the characters it meets, up to a limit."""

    def __missing__(self, code: int) -> str:
        from unicodedata import east_asian_width

        character = chr(code)
        cells = character + FILLER if east_asian_width(character) in ("W", "F") else character
        if len(self) < 4096:
            self[code] = cells
        return cells


_WITH_FILLERS = _WithFillers()


def to_text(row: str) -> str:
    return row.replace(FILLER, "")


def to_cells(text: str) -> str:
    return drawn("", 0, text)[0]


def drawn(row: str, column: int, text: str) -> tuple[str, int]:
    """The row with ``text`` written from ``column`` on, and the column after it."""
    if not text.isascii():
        text = text.translate(_WITH_FILLERS)
    if "\t" not in text:
        return spliced(row, column, column + len(text), text), column + len(text)
    for number, word in enumerate(text.split("\t")):
        if number:
            width = TAB_STOP - column % TAB_STOP
            if column >= len(row):  # Over earlier text, a tab only moves.
                row = row.ljust(column) + "\t".ljust(width, FILLER)
            column += width
        if word:
            row, column = spliced(row, column, column + len(word), word), column + len(word)
    return row, column


def spliced(row: str, start: int, end: int, cells: str) -> str:
    """The row with ``cells`` in place of the columns from ``start`` to ``end``."""
    if start >= len(row):
        return row.ljust(start) + cells if cells else row
    if FILLER in row:
        row = _blanked_across(_blanked_across(row, start), end)
    return row[:start] + cells + row[end:]


def _blanked_across(row: str, column: int) -> str:
    """Spaces take the place of a tab or wide character that a cut before ``column`` would split."""
    if row[column : column + 1] != FILLER:
        return row
    before, after = row[:column].rstrip(FILLER)[:-1], row[column:].lstrip(FILLER)
    return before.ljust(len(row) - len(after)) + after
