"""Cutting masked output to its limit: the start and the end get half the room each, and a line marks each gap."""

Piece = bytes | int
"""Masked text, or the number of bytes that are missing at this place."""

_LINE_REACH = 8 * 1024
"""A cut moves this far to fall between lines. Of a longer line that runs into a gap, this much is dropped."""
_GAP_LINE_ROOM = 64


def within_limit(pieces: list[Piece], limit: int) -> str:
    """Uses up ``pieces``, so that no more copies of a flood are alive than needed."""
    if sum(map(_room_for, pieces)) > limit:
        pieces[:] = _both_ends(pieces, limit)
    return _joined(pieces)


def _both_ends(pieces: list[Piece], limit: int) -> list[Piece]:
    room = (limit - _GAP_LINE_ROOM) // 2
    head = _leading(pieces, room, from_end=False)
    tail = _leading(pieces[::-1], room, from_end=True)[::-1]
    return [*head, _size(pieces) - _size(head) - _size(tail), *tail]


def after_torn_start(text: bytes) -> int:
    """A line that lost its start may have lost the name in front of a secret, so it goes."""
    return text.find(b"\n", 0, _LINE_REACH) + 1 or min(len(text), _LINE_REACH)


def before_torn_end(text: bytes) -> int:
    floor = max(0, len(text) - _LINE_REACH)
    return text.rfind(b"\n", floor) + 1 or floor


def _leading(pieces: list[Piece], room: int, *, from_end: bool) -> list[Piece]:
    taken: list[Piece] = []
    for piece in pieces:
        if _room_for(piece) > room:
            if isinstance(piece, bytes):
                taken.append(_last_lines(piece, room) if from_end else _first_lines(piece, room))
            break
        taken.append(piece)
        room -= _room_for(piece)
    return taken


def _first_lines(text: bytes, room: int) -> bytes:
    return text[: text.rfind(b"\n", max(0, room - _LINE_REACH), room) + 1 or room]


def _last_lines(text: bytes, room: int) -> bytes:
    start = len(text) - room
    return text[text.find(b"\n", start, min(start + _LINE_REACH, len(text) - 1)) + 1 or start :]


def _room_for(piece: Piece) -> int:
    return len(piece) if isinstance(piece, bytes) else _GAP_LINE_ROOM * bool(piece)


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece) if isinstance(piece, bytes) else piece for piece in pieces)


def _joined(pieces: list[Piece]) -> str:
    """As bytes, since one emoji makes a string four times as large."""
    text = bytearray()
    missing = 0
    pieces.reverse()
    while pieces:
        if isinstance(pieces[-1], int):
            missing += pieces[-1]
        elif pieces[-1]:
            text += _gap_line(missing, text)
            text += pieces[-1]
            missing = 0
        pieces.pop()
    text += _gap_line(missing, text)
    return text.decode(errors="ignore")


def _gap_line(missing: int, before: bytearray) -> bytes:
    if not missing:
        return b""
    line_end = "\n" if before and not before.endswith(b"\n") else ""
    return f"{line_end}[gap: {missing:,} bytes not kept]\n".encode()
