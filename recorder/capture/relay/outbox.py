"""Frames on their way to the recorder. It never waits, and under a flood it keeps each command's start and end."""

import _socket
import os
import time

from recorder.capture import wire

MOST_BYTES = 2 << 20
_BATCH_BYTES = 96 * 1024
_BATCH_SECONDS = 0.005
_KEPT_FRAMES = 2
"""Of output, at the start and at the end of each command, for as long as anything else can go."""


class Outbox:
    def __init__(self, address: str) -> None:
        self._address = address
        self._socket: _socket.socket | None = None
        self._identity = 0, 0
        self._frames: list[tuple[bytes, int, bytes]] = []
        self._size = 0
        self._unsent = memoryview(b"")
        self._sending_for = b""
        self._has_new_command = False
        self._batch = bytearray()
        self._batch_at = 0
        self._batch_due = 0.0
        self._retry_at = 0.0
        self._retry_seconds = 0.0

    def add_output(self, data: bytes) -> None:
        if not self._batch:
            self._batch_at, self._batch_due = time.time_ns() // 1_000_000, time.monotonic() + _BATCH_SECONDS
        self._batch += data
        if len(self._batch) >= _BATCH_BYTES:
            self._close_batch()

    def add(self, kind: bytes, payload: bytes) -> None:
        self._close_batch()
        self._queue(kind, time.time_ns() // 1_000_000, payload)
        self._has_new_command |= kind == wire.BEGIN
        if kind == wire.END:
            self._retry_at = self._retry_seconds = 0

    @property
    def is_empty(self) -> bool:
        return not (self._batch or self._frames or self._unsent)

    def waits_for(self) -> tuple[list[int], float | None]:
        """The descriptor that must become writable, and the time, at which ``send`` can do more."""
        if self._socket is not None and self._unsent:
            return [self._socket.fileno()], None
        if self._frames:
            return [], self._retry_at if self._retry_seconds < 10 else None
        return [], self._batch_due if self._batch else None

    def send(self, now: float) -> None:
        if self._batch and now >= self._batch_due:
            self._close_batch()
        if self._has_new_command and self._socket is not None and self._identity != _identity(self._address):
            self._disconnect(None)  # That recorder's directory has vanished, and the hook has called another.
        self._has_new_command = False
        while (self._frames or self._unsent) and (connection := self._socket or self._connect(now)):
            whole = None if self._unsent else self._frames.pop(0)
            if whole:
                self._size -= len(whole[2]) + 64
                self._unsent = memoryview(wire.frame(whole[0], whole[2], whole[1]))
            try:
                self._unsent = self._unsent[connection.send(self._unsent) :]
            except BlockingIOError:
                pass
            except OSError:
                self._disconnect(whole)
                continue
            if whole and whole[0] in (wire.BEGIN, wire.END):
                self._sending_for = whole[2] if whole[0] == wire.BEGIN else b""
            if self._unsent:
                return

    def _close_batch(self) -> None:
        if self._batch:
            self._queue(wire.OUTPUT, self._batch_at, bytes(self._batch))
            self._batch.clear()

    def _queue(self, kind: bytes, at: int, payload: bytes) -> None:
        self._frames.append((kind, at, payload))
        self._size += len(payload) + 64
        if self._size > MOST_BYTES:
            self._shed(_KEPT_FRAMES)
        if self._size > MOST_BYTES:
            self._shed(0)
        while self._size > MOST_BYTES:
            self._size -= len(self._frames.pop(0)[2]) + 64

    def _shed(self, margin: int) -> None:
        """Turn the oldest output into gaps, but for ``margin`` frames on each side of a command's ends."""
        kinds = b"".join(kind for kind, _, _ in self._frames).replace(wire.GAP, wire.OUTPUT)
        kept: list[tuple[bytes, int, bytes]] = []
        for index, (kind, at, payload) in enumerate(self._frames):
            inner = kinds[max(0, index - margin) : index + margin + 1] == wire.OUTPUT * (2 * margin + 1)
            if kind == wire.OUTPUT and inner and self._size > MOST_BYTES * 3 // 4:
                self._size -= len(payload)
                kind, payload = wire.GAP, b"%d" % len(payload)
            if kind == wire.GAP and kept and kept[-1][0] == wire.GAP:
                payload = b"%d" % (int(payload) + int(kept.pop()[2]))
            kept.append((kind, at, payload))
        self._frames = kept
        self._size = sum(len(payload) + 64 for _, _, payload in kept)

    def _connect(self, now: float) -> "_socket.socket | None":
        if now < self._retry_at:
            return None
        self._retry_seconds = self._retry_seconds * 1.3 + 0.005
        self._retry_at = now + min(self._retry_seconds, 2)
        if not wire.is_own_directory(os.path.dirname(self._address)):
            return None
        try:
            connection = _socket.socket(_socket.AF_UNIX)
        except OSError:
            return None
        try:
            connection.setblocking(False)
            connection.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDBUF, 1 << 20)
            connection.connect(self._address)
            connection.send(wire.hello() + (wire.frame(wire.BEGIN, self._sending_for) if self._sending_for else b""))
        except OSError:
            connection.close()
            return None
        self._retry_seconds = 0
        self._socket, self._identity = connection, _identity(self._address)
        return connection

    def _disconnect(self, unsent: tuple[bytes, int, bytes] | None) -> None:
        if self._socket is not None:
            self._socket.close()
        self._socket, self._unsent, self._retry_seconds = None, memoryview(b""), 0
        if unsent:
            self._frames.insert(0, unsent)
            self._size += len(unsent[2]) + 64


def _identity(path: str) -> tuple[int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return 0, 0
    return status.st_ino, status.st_mtime_ns
