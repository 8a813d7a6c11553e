"""A command's output as it came from the relay, until the keeper has time to render it."""

import re
import threading
from collections import deque

from recorder.daemon.heap import FLOOD_BYTES
from recorder.privacy.output_stream import OutputStream

RECENT_BYTES = 128 * 1024

_MARK_WITHIN_BYTES = 8 * 1024
_SCREEN_MODES = re.compile(rb"\x1b\[\?(47|1047|1049|2004)([hl])")
_STYLES = rb"(?:\x1b\[[0-9;]*m|\x1b\(B|\x0f)*"


class RawOutput:
    """The listening thread adds and the keeper's takes. Beyond ``limit`` bytes, the middle goes."""

    def __init__(self, limit: int) -> None:
        self._half = limit // 2 + RECENT_BYTES
        self._lock = threading.Lock()
        self._head: deque[bytes | int] = deque()
        self._tail: deque[bytes | int] = deque()
        self._head_room = self._tail_room = self._half
        self._dropped = self._unused_room = 0
        self._full_screen = False
        self.recent = b""
        """Unmasked. Enough to find the error in, for a hint."""
        self.has_news = False
        self.has_prompted = False
        """A line editor asked for bracketed paste, as a nested shell or a REPL does."""

    def add(self, data: bytes) -> None:
        if b"\x1b" in (joint := self.recent[-7:] + data):
            for mode, switch in _SCREEN_MODES.findall(joint):
                if mode != b"2004":
                    self._full_screen = switch == b"h"
                elif switch == b"h" and not self._full_screen:
                    self.has_prompted = True
        self.recent = (self.recent + data)[-RECENT_BYTES:]
        self._put(data)

    def gap(self, dropped_bytes: int) -> None:
        self.recent = b""
        self._put(dropped_bytes)

    def remove_end_mark(self, mark: str) -> None:
        """zsh prints ``mark``, a line of spaces and a return before any hook runs. What follows is other hooks'."""
        characters = re.sub(_STYLES.decode(), "", mark)[:40]
        pattern = _STYLES.join([b"", *(re.escape(c.encode(errors="replace")) for c in characters), rb" {8,}\r *\r?"])
        tail = self.recent[-_MARK_WITHIN_BYTES:]
        if not (found := list(re.finditer(pattern, tail))):
            return
        excess = len(tail) - found[-1].start()
        self.recent = self.recent[:-excess]
        with self._lock:
            while excess and (pieces := self._tail or self._head) and isinstance(last := pieces[-1], bytes):
                pieces.pop()
                if len(last) > excess:
                    pieces.append(last[:-excess])
                excess = max(0, excess - len(last))

    @property
    def size(self) -> int:
        return 2 * self._half - self._head_room - self._tail_room - self._unused_room

    @property
    def is_flood(self) -> bool:
        return self.size > FLOOD_BYTES

    def keep_only_ends(self) -> None:
        """For when the keeper has fallen far behind."""
        with self._lock:
            pieces = [*self._head, self._dropped, *self._tail]
            self._half = min(self._half, RECENT_BYTES)
            self._clear()
        for piece in pieces:
            self._put(piece)

    def move_to(self, stream: OutputStream) -> None:
        with self._lock:
            pieces = deque([*self._head, self._dropped, *self._tail])
            self._clear()
        while pieces:
            if isinstance(piece := pieces.popleft(), bytes):
                stream.feed(piece)
            elif piece:
                stream.gap(piece)
        with self._lock:
            if stream.is_full and self._head_room > 0:
                self._unused_room, self._head_room = self._head_room, 0

    def _clear(self) -> None:
        self._head, self._tail, self._dropped, self._unused_room, self.has_news = deque(), deque(), 0, 0, False
        self._head_room = self._tail_room = self._half

    def _put(self, piece: bytes | int) -> None:
        with self._lock:
            self.has_news = True
            if self._head_room > 0:
                self._head.append(piece)
                self._head_room -= _room(piece)
                return
            self._tail.append(piece)
            self._tail_room -= _room(piece)
            while self._tail_room + _room(self._tail[0]) < 0:
                oldest = self._tail.popleft()
                self._tail_room += _room(oldest)
                self._dropped += len(oldest) if isinstance(oldest, bytes) else oldest


def _room(piece: bytes | int) -> int:
    return 48 + (len(piece) if isinstance(piece, bytes) else 0)
