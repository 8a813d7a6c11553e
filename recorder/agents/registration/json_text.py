"""Changing a JSON file that is someone else's. What does not change keeps its bytes, so a team sees a small diff."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """Of an object or an array."""

    space: str
    """Between it and the comma or bracket before it."""
    key: str | None
    label: str
    """The key as written, up to the value."""
    start: int
    value: Any


def parse_object(text: str) -> Json:
    """An empty file counts as an empty object. Raises ValueError, with the place of the fault."""
    try:
        document = json.loads(text, object_pairs_hook=_unique_keys) if text.strip() else {}
    except json.JSONDecodeError as error:
        is_comment = text.startswith(("//", "/*"), error.pos)
        fault = "a comment, which hark cannot keep" if is_comment else error.msg.removesuffix(" at")
        raise ValueError(f"line {error.lineno}, column {error.colno}: {fault}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if not isinstance(document, dict):
        raise ValueError("it does not hold an object")
    return document


def rewritten(text: str, document: Json) -> str:
    """``text``, changed to hold ``document``."""
    text = text if text.strip() else "{}\n"
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = re.search(r"\n([ \t]+)\S", text)
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return text[:start] + _Rewriter(text, indent[1] if indent else "  ").value(start, document, newline) + text[end:]


class _Rewriter(NamedTuple):
    text: str
    indent: str

    def value(self, start: int, new: Any, margin: str) -> str:
        """What replaces the value at ``start``. ``margin`` starts a line at its depth, and is empty within a line."""
        old, end = _DECODER.raw_decode(self.text, start)
        if old == new:
            return self.text[start:end]
        if not (old and new and isinstance(old, dict | list) and type(old) is type(new)):
            return self._fresh(new, margin)
        members = list(self._members(start, len(old)))
        space = members[-1].space
        inner = re.search(r"\r?\n[ \t]*$", space)
        pieces = self._pieces(members, new, inner[0] if inner else "")
        body = self.text[start + 1 : end - 1]
        between = "," + (space if inner or len(members) > 1 else " ")
        return (
            self.text[start] + members[0].space + between.join(pieces) + body[len(body.rstrip()) :] + self.text[end - 1]
        )

    def _pieces(self, members: list[_Member], new: Json | list[Any], margin: str) -> Iterator[str]:
        if isinstance(new, list):
            for item in new:
                same = next((member for member in members if member.value == item), None)
                yield self.value(same.start, item, margin) if same else self._fresh(item, margin)
            return
        by_key = {member.key: member for member in members}
        for key, item in new.items():
            if member := by_key.get(key):
                yield member.label + self.value(member.start, item, margin)
            else:
                yield f"{json.dumps(key)}: {self._fresh(item, margin)}"

    def _members(self, start: int, count: int) -> Iterator[_Member]:
        separator = start
        for _ in range(count):
            first = value_start = self._after_space(separator + 1)
            key = None
            if self.text[start] == "{":
                key, key_end = _DECODER.raw_decode(self.text, first)
                value_start = self._after_space(self._after_space(key_end) + 1)
            value, end = _DECODER.raw_decode(self.text, value_start)
            yield _Member(self.text[separator + 1 : first], key, self.text[first:value_start], value_start, value)
            separator = self._after_space(end)

    def _after_space(self, position: int) -> int:
        while self.text[position].isspace():
            position += 1
        return position

    def _fresh(self, value: Any, margin: str) -> str:
        """A line for each key. An array stays on one, or the hooks alone would fill three screens."""
        if not (margin and value and isinstance(value, dict)):
            return json.dumps(value)
        inner = margin + self.indent
        lines = (f"{inner}{json.dumps(key)}: {self._fresh(item, inner)}" for key, item in value.items())
        return "{" + ",".join(lines) + margin + "}"


def _unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found
