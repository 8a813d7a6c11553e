"""A shell's variables, as its hook sends them. For bash, that is what ``declare -p`` prints."""

import os
import re
from codecs import escape_decode

from recorder.capture.events import Event

_QUOTED = r""""(?:[^"\\]++|\\.)*+"|\$'(?:[^'\\]++|\\.)*+'"""
_DECLARATION = re.compile(rf"""^declare -\S+ (\w+)=((?:{_QUOTED}|[^\n"])*+)""", re.MULTILINE | re.DOTALL)
_VALUE = re.compile(_QUOTED, re.DOTALL)


class ShellVariables:
    """zsh sends its own with each command. bash sends all of them after a change, and otherwise the exported ones."""

    def __init__(self) -> None:
        self.values: dict[str, str] | None = None
        """None until all have been sent."""
        self._last_listing: str | None = None

    def learn(self, event: Event) -> None:
        if "variables" in event.fields:
            self.values = event.definitions["variable"]
        elif event.kind == "variables" and (listing := event.fields.get("declared")) != self._last_listing:
            self._last_listing, declared = listing, declared_variables(listing or "")
            if event.fields.get("scope") == "-p":
                self.values = declared
            elif self.values is not None:
                self.values = self.values | declared


def declared_variables(listing: str) -> dict[str, str]:
    """An array's value is its elements, with spaces between them."""
    return {
        name: " ".join(map(_unquoted, _VALUE.findall(quoted)))
        for name, quoted in _DECLARATION.findall(listing)
        if not name.startswith("__hark_")
    }


def _unquoted(word: str) -> str:
    if word.startswith('"'):
        return re.sub(r"""\\([$`"\\])""", r"\1", word[1:-1]) if "\\" in word else word[1:-1]
    # bash writes only these escapes, and octal ones. Anything else stays as it is.
    escaped = re.sub(r"\\([0-3][0-7]{2}|.)", _python_escape, word[2:-1], flags=re.DOTALL)
    return os.fsdecode(escape_decode(os.fsencode(escaped))[0])


def _python_escape(match: re.Match[str]) -> str:
    if match[1] in "eE":
        return "\x1b"
    return match[0] if len(match[1]) == 3 or match[1] in "abfnrtv\\'" else "\\" + match[0]
