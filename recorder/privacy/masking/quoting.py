"""Quoted strings, as shells, configuration formats and programming languages write them."""

import re

from recorder.privacy.masking.scan import compiled

_OPENING = r"(?:[bruf@$]|\w{0,12}(?:Str|String|Secret)(?:::\w+)?\(|\[)?(\\{0,7}(?:\"{3}|'{3}|[\"'])|&quot;|[“‘])"
_CLOSING = {"“": "”", "‘": "’"}
_LONGEST_BLOCK = 16384


def quoted_at(text: str, at: int) -> tuple[int, int] | None:
    """The inside of the string that opens at ``at``. One that is never closed ends with its line."""
    opening = compiled(_OPENING).match(text, at)
    if not opening:
        return None
    quote = _CLOSING.get(opening[1], opening[1])
    if quote in ('"""', "'''"):
        inside = rf"(?s:.{{0,{_LONGEST_BLOCK}}}?)(?={quote})|.*"
    elif quote == '"':
        inside = r'(?:\\.|[^\\"\n])*+'
    else:
        inside = rf"(?:'\\''(?=[^\s'])|(?<=\w)''(?=\w)|(?!{re.escape(quote)}).)*+"
    found = compiled(inside).match(text, opening.end())
    return found.span() if found else None


def closes_string(before: str, text: str, at: int) -> bool:
    """Whether a quote at ``at`` ends a string that began in ``before``, as in ``input("Password: ")``."""
    quote = text[at : at + 1]
    if quote not in ('"', "'") or (before.count(quote) - before.count("\\" + quote)) % 2 == 0:
        return False
    return bool(compiled(r".(?:[\s,;)+.|&>\]}]|$)").match(text, at))


def without_closers(value: str, before: str) -> str:
    """A bare value without the comma or bracket that belongs to the list or call around it."""
    value = value[:-1] if value.endswith((",", "):")) else value
    for opener, closer in ("()", "[]", "{}"):
        if opener in before and value.endswith(closer) and value.count(closer) > value.count(opener):
            value = value.rstrip(closer + ",")
    return value
