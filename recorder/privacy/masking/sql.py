"""Passwords in SQL statements that create users, change them or connect elsewhere."""

from collections.abc import Iterator

from recorder.privacy.masking.names import meaning_of
from recorder.privacy.masking.quoting import quoted_at
from recorder.privacy.masking.scan import Scan, Span, compiled
from recorder.privacy.masking.values import fits, is_prose, is_stand_in, looks_chosen

_LEAD_INS = {
    "identified ": r"identified (?:(?:with|via) \S{1,60} )?(?:by|as|using)\s+(?:password\s*\(?|values )?\s*",
    "set password": r"set password (?:for \S{1,200} ?)?= *(?:password *\()?",
    "password(": r"(?<![\w.])password\(",
    "pragma ": r"pragma (?:re)?key *= *",
    "crypt(": r"(?<![\w.])crypt\(",
    "password ": r"password (?:= *)?[ne]?(?=\\*['\"])",
}
_STATEMENT = r"\b(?:create|alter|grant|user|with|encrypted|options|login|change master)\b"
_INSERT = r"insert\s+into\s+\S{1,100}\s*\(([^()]{1,2000})\)\s*values"
_CELL = r"\s*+('(?:[^']|''){0,2000}+'|[^,()']{0,200}+(?:\([^()]{0,200}\))?)\s*+([,)])"


def find_sql_passwords(scan: Scan) -> Iterator[Span]:
    if any(sign in scan.folded for sign in ("pass", "identified", "crypt(", "pragma ")):
        yield from _after_lead_ins(scan)
    if "insert " in scan.folded:
        yield from _inserted(scan)


def _after_lead_ins(scan: Scan) -> Iterator[Span]:
    text, folded = scan.text, scan.folded
    for keyword, pattern in _LEAD_INS.items():
        for at in scan.places(keyword):
            lead_in = compiled(pattern).match(folded, at)
            if not lead_in:
                continue
            if keyword in ("password ", "identified ") and not compiled(_STATEMENT).search(
                folded, max(0, at - 200), at
            ):
                continue
            # Inside a shell's single quotes, a quote is written '\'' or '"'"', and some dialects double it.
            escaped = compiled(r"""('\\''|'"'"'|'')(?=\w)(.{1,200}?)\1""").match(text, lead_in.end())
            place = escaped.span(2) if escaped else quoted_at(text, lead_in.end())
            if place is None and keyword == "identified ":  # Oracle needs no quotes.
                bare = compiled(r"[\w#$!@%]+").match(text, lead_in.end())
                is_sql = text[at].isupper() or (bare and (looks_chosen(bare[0]) or text.startswith(";", bare.end())))
                place = bare.span() if bare and is_sql and not is_prose(bare[0]) else None
            if place and not is_stand_in(value := text[slice(*place)]) and not (" " in value and is_prose(value)):
                yield Span(*place, "password")


def _inserted(scan: Scan) -> Iterator[Span]:
    for at in scan.places("insert "):
        found = compiled(_INSERT).match(scan.folded, at)
        meanings = [meaning_of(name.strip(' \n"`[]')) for name in found[1].split(",")] if found else []
        if not found or not any(meanings):
            continue
        position = found.end()
        while row := compiled(r"\s*,?\s*\(").match(scan.text, position):
            position = row.end()
            for meaning in meanings:
                scan.check_time()
                if not (cell := compiled(_CELL).match(scan.text, position)):
                    break
                position = cell.end()
                if meaning and cell[1].startswith("'") and fits(cell[1][1:-1], meaning):
                    yield Span(cell.start(1) + 1, cell.end(1) - 1, meaning.kind)
