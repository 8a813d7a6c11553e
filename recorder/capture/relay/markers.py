"""Taking the hooks' markers out of the shell's output."""

from recorder.capture.wire import MARKER_CLOSING, MARKER_OPENING

_LONGEST_MARKER = 200


class MarkerScanner:
    """Only a marker with this terminal's token counts. Any other passes as the output that it is."""

    def __init__(self, token: bytes) -> None:
        self._opening = MARKER_OPENING + token + b";"
        self.held = b""
        """The end of the last read, if it may be the start of a marker."""

    def split(self, data: bytes) -> list[tuple[bytes, bytes]]:
        """Pairs of output and the marker that follows it. The last pair has no marker."""
        data, self.held = self.held + data, b""
        if b"\x1b" not in data:  # One byte is found many times faster than several.
            return [(data, b"")]
        pairs = []
        start = position = 0
        while (found := data.find(self._opening, position)) >= 0:
            position = found + len(self._opening)
            end = data.find(MARKER_CLOSING, position, position + _LONGEST_MARKER)
            if end >= 0:
                pairs.append((data[start:found], data[position:end]))
                start = position = end + 1
            elif len(data) < position + _LONGEST_MARKER:
                self.held = data[found:]
                return [*pairs, (data[start:found], b"")]
        escape = data.rfind(b"\x1b", max(start, len(data) - len(self._opening)))
        if escape >= 0 and self._opening.startswith(data[escape:]):
            self.held = data[escape:]
        return [*pairs, (data[start : len(data) - len(self.held)], b"")]

    def release(self) -> bytes:
        """Give up what is held, since the rest of a marker did not come."""
        held, self.held = self.held, b""
        return held
