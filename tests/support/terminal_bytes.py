"""Terminal output made up for the renderer's property tests and its fuzzer, and the properties themselves."""

import re
from itertools import pairwise

import pyte

from recorder.capture.terminal_text import TerminalText, render

REDRAWS = [
    *("ok", "12%", "a longer line", "━━╺", "é", " ", "\r", "\r\n", "\r\n", "\b", "\x1b[1;32m", "\x1b[m", "\x1b[?25l"),
    *(f"\x1b[{code}" for code in ("K", "0K", "1K", "2K", "J", "A", "2A", "B", "3C", "2D", "G", "7G", "E", "F")),
    *(f"\x1b[{code}" for code in ("2X", "P", "3P", "2@", "L")),
    "\x1b]0;title\x07",
]
"""What pyte and hark are meant to agree on."""

ANYTHING = [
    *(piece.encode() for piece in REDRAWS),
    *(bytes([byte]) for byte in b"\n\t\0\x07\x0c\x18\x1b\x1b[];?0159\\mhlHMPc78su\x80\xc2\xe4\xff"),
    *(f"\x1b[{code}".encode() for code in ("H", "2J", "5;3H", "9d", "M", "999B", "999C", "300L", "?1049h", "?1049l")),
    *(b"\x1b7", b"\x1b8", b"\x1bM", b"\x1bc", b"\x1b]52;", b"\x1b\\", b"\x1b(B", b"\x1b[" + b"1" * 255),
    *("下载".encode(), "🚀".encode(), "界".encode() * 2047, b"\t" * 511, b"x" * 4090, b"row\n" * 99, b"\n" * 198),
]


def rendered(*chunks):
    terminal = TerminalText()
    return "".join(map(terminal.feed, chunks)) + terminal.finish()


def check_against_pyte(text):
    screen = pyte.Screen(400, 3 * text.count("\n") + 3 * text.count("\x1b") + 1)
    pyte.Stream(screen).feed(text)
    rows = ("".join(row[x].data for x in range(max(row, default=-1) + 1)) for row in _rows(screen))
    assert _trimmed(render(text).split("\n")) == _trimmed(rows), repr(text)


def check_any_chunking(data, cuts):
    whole = TerminalText()
    settled = whole.feed(data)
    terminal = TerminalText()
    edges = [0, *sorted(cut % (len(data) + 1) for cut in cuts), len(data)]
    pieces = []
    for start, end in pairwise(edges):
        pieces.append(terminal.feed(data[start:end]))
        terminal.pending()
    assert all(piece.endswith("\n") for piece in pieces if piece), data
    assert ("".join(pieces), terminal.pending()) == (settled, whole.pending()), (data, edges)
    text = settled + whole.finish()
    assert "".join(pieces) + terminal.finish() == text, (data, edges)
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text), data
    assert rendered(text.encode()) == text, data


def _rows(screen):
    return (screen.buffer[y] for y in range(screen.lines))


def _trimmed(rows):
    return "\n".join(row.rstrip() for row in rows).rstrip()
