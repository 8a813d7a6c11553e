"""What travels over the recorder's socket, and the markers that the hooks print. See docs/capture.md.

The relay imports this at every shell start, so it uses neither ``typing`` nor ``struct`` nor ``enum``.
"""

import os

VERSION = 1
"""Of the frames, the markers and the hooks' events. A recorder must keep reading the versions before its own."""

MARKER_OPENING = b"\x1b]6973;"
MARKER_CLOSING = b"\x07"

HELLO = b"H"
"""First on every connection. Its payload is the version, in decimal."""
BEGIN = b"B"
"""The output that follows belongs to the command that the payload names."""
OUTPUT = b"O"
GAP = b"G"
"""Output was lost. The payload is the number of bytes, in decimal."""
PROMPTED = b"P"
"""Keys went to a prompt that no hook has marked, so the output may hold unknown lines and what they print."""
END = b"E"
REQUEST = b"Q"
"""The request's kind, a newline, and JSON. The answer is one line of JSON, without a frame."""

_KINDS = (HELLO, BEGIN, OUTPUT, GAP, PROMPTED, END, REQUEST)
_HEADER_BYTES = 13
_MOST_PAYLOAD_BYTES = 16 << 20
_MOST_SOCKET_PATH_BYTES = 100  # macOS allows 104, Linux 108.


class BadFrame(ValueError):
    """The peer does not speak this format. Nothing more from it can be trusted."""


def frame(kind: bytes, payload: bytes = b"", at: int = 0) -> bytes:
    return kind + at.to_bytes(8) + len(payload).to_bytes(4) + payload


def hello() -> bytes:
    return frame(HELLO, b"%d" % VERSION)


class FrameReader:
    def __init__(self) -> None:
        self._buffer = bytearray()
        self._greeted = False

    def feed(self, data: bytes) -> list[tuple[bytes, int, bytes]]:
        """The kind, time and payload of each frame that ``data`` completes. Raises BadFrame."""
        self._buffer += data
        frames = []
        while len(self._buffer) >= _HEADER_BYTES:
            header = bytes(self._buffer[:_HEADER_BYTES])
            kind, at, length = header[:1], int.from_bytes(header[1:9]), int.from_bytes(header[9:])
            if kind not in _KINDS or length > _MOST_PAYLOAD_BYTES or self._greeted == (kind == HELLO):
                raise BadFrame
            if len(self._buffer) < _HEADER_BYTES + length:
                break
            payload = bytes(self._buffer[_HEADER_BYTES : _HEADER_BYTES + length])
            del self._buffer[: _HEADER_BYTES + length]
            if kind in (HELLO, GAP) and not (payload.isdigit() and length < 20):
                raise BadFrame
            if kind != HELLO:
                frames.append((kind, at, payload))
            elif not 1 <= int(payload) <= VERSION:
                raise BadFrame
            self._greeted = True
        return frames


def socket_path(run_directory: str) -> str:
    """In the runtime directory if that fits a socket's address, else in a short one that stands in for it."""
    path = os.path.join(run_directory, "socket")
    if len(os.fsencode(path)) <= _MOST_SOCKET_PATH_BYTES:
        return path
    digest = int.from_bytes(os.fsencode(os.path.realpath(run_directory))) % (2**89 - 1)
    return f"/tmp/hark-{os.geteuid()}/{digest:x}"


def is_own_directory(path: str) -> bool:
    """Whoever owns the socket's directory could pose as the recorder."""
    try:
        return os.lstat(path).st_uid == os.stat(path).st_uid == os.geteuid()
    except OSError:
        return False
