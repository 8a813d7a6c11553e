"""Whoever is connected to the socket: a relay with output, or a program with one request."""

import os
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import ujson

from recorder.capture import wire
from recorder.capture.pauses import read_pauses
from recorder.daemon.runs import Run
from recorder.daemon.shells import OUTPUT_WAIT_SECONDS, Shell
from recorder.paths import Paths

_FRAME_SPAN_MS = 10
"""A frame bears the time of its first byte, and the relay closes it within this."""


class Peer:
    def __init__(self, connection: socket.socket, paths: Paths, find_shell: Callable[[str], Shell | None]) -> None:
        connection.setblocking(False)
        self.connection = connection
        self.request: bytes | None = None
        self._paths = paths
        self._find_shell = find_shell
        self._reader = wire.FrameReader()
        self._run: Run | None = None
        self._shell_id = b""
        self._terminal: str | None = None

    def read(self) -> bool:
        """False when nothing more will come: it has closed, broken the format or made its request."""
        try:
            for _ in range(16):
                if not (data := self.connection.recv(1 << 18)):
                    break
                for kind, at, payload in self._reader.feed(data):
                    if kind == wire.REQUEST:
                        self.request = payload
                        return False
                    self._take(kind, at, payload)
            else:
                return True
        except BlockingIOError:
            return True
        except (OSError, wire.BadFrame):
            pass
        if self._run and self._run.raw:
            self._run.raw.gap(1)
        return False

    def answer(self, document: object) -> None:
        with suppress(OSError), self.connection:
            self.connection.settimeout(1)
            self.connection.sendall(ujson.dumps(document).encode() + b"\n")

    def _take(self, kind: bytes, at: int, payload: bytes) -> None:
        run = self._run
        if kind in (wire.BEGIN, wire.END):
            # Any marker ends the output so far: another command's means that a nested shell has begun, or gone.
            named = self._named_run(payload)
            self._run = named if kind == wire.BEGIN else None
            if run and run is not named and payload.startswith(self._shell_id + b":") and run.awaits_output:
                run.raw = None  # Its end marker was lost, as to a second Ctrl-C, so a prompt and a line are in there.
            self._shell_id = payload.partition(b":")[0]
            for ended in (run, named):
                if ended and ended is not self._run:
                    ended.awaits_output = False
        elif run and run.policy and (raw := run.raw):
            if kind == wire.GAP:
                raw.gap(int(payload))
            elif kind == wire.PROMPTED:
                raw.has_prompted = True
            elif read_pauses(self._paths).overlap(at, at + _FRAME_SPAN_MS, self._terminal):
                raw.gap(len(payload))
            else:
                raw.add(payload)
            if raw.has_prompted and not run.policy.settings.repl_output:
                run.raw, run.awaits_output = None, False
            if run.has_ended:
                run.due = time.monotonic() + OUTPUT_WAIT_SECONDS

    def _named_run(self, name: bytes) -> Run | None:
        shell_id, _, number = name.decode(errors="replace").partition(":")
        if not (number.isdecimal() and len(number) < 16 and (shell := self._find_shell(shell_id))):
            return None
        shell.read()  # The hook wrote the command's start before it printed the marker.
        self._terminal = shell.address.terminal
        return shell.find_run(int(number))


def is_same_user(connection: socket.socket) -> bool:
    """The directory's mode already keeps others out. Linux can also say who is there."""
    if sys.platform != "linux":
        return True
    _, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(uid == os.geteuid())
