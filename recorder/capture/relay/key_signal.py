"""The signal that lets bash announce a line without a fork. See shell/no_fork.bash."""

import _signal  # type: ignore[import-not-found]
import os


class KeySignal:
    """SIGURG goes to the foreground process ahead of the first key after a request. Programs ignore it by default."""

    def __init__(self, master: int, *, is_wanted: bool) -> None:
        self._master = master
        self._is_wanted = is_wanted
        self._has_passed_keys = False

    def note_marker(self, *, asks: bool) -> None:
        self._is_wanted = asks
        if asks and self._has_passed_keys:
            self._send()  # Those keys may have crossed the request, and be a whole line.
        self._has_passed_keys = False

    def before_keys(self) -> None:
        self._has_passed_keys = True
        if self._is_wanted:
            self._is_wanted = False
            self._send()

    def _send(self) -> None:
        try:
            if (leader := os.tcgetpgrp(self._master)) > 1:
                os.kill(leader, _signal.SIGURG)
        except OSError:
            pass
