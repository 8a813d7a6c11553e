"""The words of a command that starts somewhere in a text.

No shell parser will do: commands also turn up in process lists, traces and logs, and inside each other's quotes.
"""

from typing import NamedTuple

from recorder.privacy.masking.scan import Scan, Span, compiled
from recorder.privacy.masking.values import is_stand_in

_REACH = 16384
_BLANKS = r"(?:[ \t]|\\\n)*+"
_WORD = (
    r"""(?:\\"(?:[^"\\\n]|\\[^"\n])*+\\"|\$\([^()\n]*+\)|`[^`\n]*+`|\$?'[^']*+'|"(?:[^"\\]|\\[\s\S])*+"|<\w[\w -]*+>"""
    r"""|[^\s'"`;|&<>\\]|\\[^\n]|&(?=\w))++"""
)
_NEXT_ITEM = r""",[-+\s]{0,200}+('[^'\n]{0,4096}+'|"(?:[^"\\\n]|\\.){0,4096}+")"""
_REDIRECTION = r"(?:[<>]{1,2}&?|&>)(?!<)[ \t]*+[^\s;|&]*+"


class Word(NamedTuple):
    """Without the quotes around it."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def after(self, count: int) -> "Word":
        return _unquoted(self.text[count:], self.start + count)

    def secret(self, kind: str = "password") -> list[Span]:
        """Its span, unless it only stands for a secret."""
        return [] if is_stand_in(self.text) else [Span(self.start, self.end, kind)]


def read_words(scan: Scan, at: int, most: int = _REACH) -> tuple[list[Word], int]:
    """The words from ``at`` to the end of the command, and that end."""
    text = scan.text
    limit = _closing_quote(scan, at) or min(len(text), at + _REACH)
    words: list[Word] = []
    while len(words) < most and (blanks := compiled(_BLANKS).match(text, at, limit)):
        scan.check_time()
        at = blanks.end()
        if found := compiled(_WORD).match(text, at, limit):
            if found[0] == "#":
                break
            words.append(_unquoted(found[0], at))
        elif not (found := compiled(_REDIRECTION).match(text, at, limit)):
            break
        at = found.end()
    return words, at


def read_list(scan: Scan, at: int) -> tuple[list[Word], int]:
    """The rest of a command printed as a list of strings, from the closing quote of its first."""
    words: list[Word] = []
    at += 1
    while found := compiled(_NEXT_ITEM).match(scan.text, at):
        scan.check_time()
        words.append(_unquoted(found[1], found.start(1)))
        at = found.end()
    return words, at


def begins_word(scan: Scan, at: int) -> bool:
    before = scan.folded[at - 1 : at]
    return not (before.isalnum() or before in ("_", "-", "."))


def _closing_quote(scan: Scan, at: int) -> int | None:
    """Where the string ends that the command is written in, as in ``ssh host "..."``."""
    before = scan.text[scan.line_start(at) : at]
    if "'" not in before and '"' not in before:
        return None
    outside = compiled(r"""(?:\\.|(?<=\w)'(?=\w)|'[^']*+'|"(?:[^"\\]|\\.)*+"|[^'"\\])*+""").match(before)
    quote = before[outside.end() : outside.end() + 1] if outside else ""
    if quote not in ("'", '"'):
        return None
    found = compiled(rf"(?:[^{quote}\\]|\\[\s\S])*+(?={quote})").match(scan.text, at, at + _REACH)
    return found.end() if found else None


def _unquoted(raw: str, start: int) -> Word:
    for opening, closing in (("'", "'"), ('"', '"'), ("$'", "'"), ('\\"', '\\"')):
        if raw.startswith(opening) and raw.endswith(closing) and len(raw) >= len(opening + closing):
            return Word(raw[len(opening) : -len(closing)], start + len(opening))
    return Word(raw, start)
