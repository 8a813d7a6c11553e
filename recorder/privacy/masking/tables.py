"""Tables and CSV whose heading names a column of secrets."""

from collections.abc import Iterator

from recorder.privacy.masking.names import meaning_of, secret_names
from recorder.privacy.masking.scan import Meaning, Place, Scan, Span, compiled
from recorder.privacy.masking.values import fits, is_prose, looks_chosen, looks_generated

_HEADING = r"[-+]?[\w \t|│┃║,\"().#/-]+"
_RULER = r"[-+=|: \t─-╿]*"
_DIVIDERS = ("|│┃║", "\t", ",")
_LONGEST_ROW = 8192


def find_columns(scan: Scan) -> Iterator[Span]:
    text = scan.text
    read_to = -1
    for name_start, name_end, _ in secret_names(scan):
        if name_start <= read_to:
            continue
        start, read_to = scan.line_start(name_start), scan.line_end(name_end)
        heading = text[start:read_to]
        if not compiled(_HEADING).fullmatch(heading) or compiled(r"\d\d|\w\(").search(heading):
            continue
        divider = next((marks for marks in _DIVIDERS if any(mark in heading for mark in marks)), None)
        cells = _cells(text, start, read_to, divider)
        titles = [text[slice(*cell)] for cell in cells]
        if any(len(title.split()) > 4 for title in titles) or (divider == "," and ", " in heading):
            continue
        secret = {number: meaning for number, title in enumerate(titles) if (meaning := _meaning(title, divider))}
        if not secret or not _is_heading(scan, titles, divider, read_to):
            continue
        for row_start, row_end in scan.lines_after(read_to):
            if row_end - row_start > _LONGEST_ROW or row_end == row_start:
                break
            if compiled(_RULER).fullmatch(text, row_start, row_end):
                continue
            row = _cells(text, row_start, row_end, divider)
            if len(row) != len(cells) or compiled(r"\(\d+ rows?\)").match(text, row_start):
                break
            read_to = row_end
            for number, meaning in secret.items():
                if _is_secret_cell(text[slice(*row[number])], meaning):
                    yield Span(*row[number], meaning.kind)


def _meaning(title: str, divider: str | None) -> Meaning | None:
    meaning = meaning_of(title)
    if title.lower() in ("pass", "key", "session") or not meaning:
        return None
    # In aligned listings, as kubectl prints them, SECRET and the like head a column of names.
    return meaning._replace(certain=False) if meaning.kind == "secret" and not divider else meaning


def _is_heading(scan: Scan, titles: list[str], divider: str | None, end: int) -> bool:
    """A row of a two-column table also has a secret's name in it, but no ruler below and no capitals throughout."""
    below = scan.text[end + 1 : scan.line_end(min(end + 1, len(scan.text)))]
    if len(below) > 3 and compiled(_RULER).fullmatch(below):
        return not any(map(looks_chosen, titles))
    if sum(map(bool, titles)) < 2 or not all(compiled(r"[+A-Za-z_ -]*").fullmatch(title) for title in titles):
        return False
    return divider in (",", "\t") or all(title.isupper() or title.istitle() for title in titles if title)


def _cells(text: str, start: int, end: int, divider: str | None) -> list[Place]:
    pattern = rf'(?:^|(?<=[{divider}]))(?:"[^"]*+"|[^{divider}])*+' if divider else r"\S++(?: \S++)*+"
    cells = []
    for found in compiled(pattern).finditer(text[start:end]):
        content = found[0].strip(' "')
        at = start + found.start() + found[0].find(content)
        cells.append((at, at + len(content)))
    return cells


def _is_secret_cell(value: str, meaning: Meaning) -> bool:
    if not fits(value, meaning) or " " in value or is_prose(value):
        return False
    return looks_generated(value) or looks_chosen(value) or (meaning.kind == "password" and len(value) >= 6)
