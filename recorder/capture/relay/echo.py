"""Keeping what is typed out of a command's output, where the terminal echoes it."""

_ECHO_SECONDS = 0.1
"""The kernel echoes within microseconds, unless it is very busy."""
_PASSED_ON_SECONDS = 0.3
"""Behind sudo, ssh or docker, another terminal echoes, perhaps across a network."""
_DISTINCTIVE_BYTES = 4
_UNBROKEN_BYTES = 200
"""The kernel echoes this much of one write without letting a program's output in between."""
_ERASING_KEYS = b"\x7f\x15\x17"  # Erase, kill and word erase.
_UNFORESEEABLE_KEYS = b"\x08\x12\x16"  # Erase on some terminals, reprint and literal next.
_SILENT_KEYS = b"\x04\x11\x13"  # End of file and flow control.
_HARMLESS_KEYS = b"\r\n\x03\x1a\x1c" + _SILENT_KEYS
_PASTE_OPENING = b"\x1b[200~"
_FULL_SCREEN = b"\x1b[?1049"
_SWITCHES = (b"1049h", b"1049l", b"1047h", b"1047l", b"47h", b"47l", b"2004h")
"""A full-screen program or a line editor begins or ends. The recorder must hear of that even from dropped output."""
_ECHOES = [bytes([key]) if key >= 32 or key == 9 else b"^" + bytes([key + 64]) for key in range(256)]
_ECHOES[10] = _ECHOES[13] = b"\r\n"


class EchoFilter:
    """Where the echo cannot be told from the output around it, both are dropped."""

    def __init__(self) -> None:
        self._expected = b""
        self._unsure = self._erasing = self._is_unbroken = False
        self._until = 0.0
        self._typed_on_line = self._is_held = False
        self._at_line_start = True
        self._is_full_screen = False

    def passed_on(self, keys: bytes, now: float) -> None:
        """These keys went to a program that may hand them to a terminal of its own, as sudo does."""
        is_report = keys.startswith(b"\x1b") and _PASTE_OPENING not in keys  # Of the cursor, the mouse or the focus.
        if not (self._is_full_screen or is_report):
            self.typed(keys, now, _PASSED_ON_SECONDS)

    def typed(self, keys: bytes, now: float, seconds: float = _ECHO_SECONDS) -> None:
        """These keys went to a terminal that echoes."""
        self.expire(now)
        if self._is_held or b"\x13" in keys:  # After Ctrl-S, the echo waits for Ctrl-Q or Ctrl-C.
            self._is_held = keys.rfind(b"\x13") >= max(keys.rfind(b"\x11"), keys.rfind(b"\x03"))
            self._until = now + seconds
        if not (self._typed_on_line or self._expected or keys.translate(None, _HARMLESS_KEYS)):
            return
        self._typed_on_line = not keys.endswith((b"\r", b"\n", b"\x03"))
        self._until = now + seconds
        self._is_unbroken = not self._expected and _DISTINCTIVE_BYTES <= len(keys) <= _UNBROKEN_BYTES
        self._expected += b"".join(map(_ECHOES.__getitem__, keys.translate(None, _SILENT_KEYS + _ERASING_KEYS)))
        self._erasing |= keys.translate(None, _ERASING_KEYS) != keys
        self._unsure |= keys.translate(None, _UNFORESEEABLE_KEYS) != keys

    def expire(self, now: float) -> None:
        """Call this only when no output is waiting, which might still hold the echo."""
        if now > self._until and not self._is_held:
            self._expected, self._unsure, self._erasing = b"", False, False

    def new_command(self) -> None:
        """What was typed at the prompt has been echoed by now, as far as it could not be followed."""
        self._is_held = self._is_full_screen = False
        if self._unsure:
            self._expected, self._unsure = b"", False
        self._at_line_start, self._typed_on_line = True, False

    @property
    def is_waiting(self) -> bool:
        return self._unsure or bool(self._expected)

    def remove(self, output: bytes) -> tuple[bytes, int]:
        """What is left of the output, and how many of its bytes were dropped on suspicion."""
        if b"\x1b" in output and (switch := output.rfind(_FULL_SCREEN)) >= 0:
            self._is_full_screen = output.startswith(b"h", switch + len(_FULL_SCREEN))
        if self._erasing:
            output = output.replace(b"\b \b", b"")
        kept, dropped = self._without_echo(output) if self.is_waiting else (output, 0)
        if kept:
            self._at_line_start = kept.endswith(b"\n")
        return _switches(output) if dropped else kept, dropped

    def _without_echo(self, output: bytes) -> tuple[bytes, int]:
        expected = self._expected
        if self._unsure:
            return b"", len(output)
        if expected.startswith(output):
            before, echo, after = b"", output, b""
        elif output.startswith(expected) or (len(expected) >= _DISTINCTIVE_BYTES and expected in output):
            before, echo, after = output.partition(expected)
        elif self._is_unbroken and not any(output.endswith(expected[:n]) for n in range(1, len(expected))):
            return output, 0  # The echo is yet to come, or was switched off just in time.
        else:
            self._unsure = True
            return b"", len(output)
        self._expected, self._is_unbroken = expected[len(echo) :], False
        # The Enter that answers a question still ends the question's line.
        ends_line = b"\n" in echo and not (before.endswith(b"\n") if before else self._at_line_start)
        return before + (b"\r\n" if ends_line else b"") + after, 0


def _switches(output: bytes) -> bytes:
    pieces = output.split(b"\x1b[?")[1:]
    return b"".join(b"\x1b[?" + switch for piece in pieces for switch in _SWITCHES if piece.startswith(switch))
