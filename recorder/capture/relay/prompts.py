"""Noticing that keys go to a shell's prompt although a command's output has not been marked as ended."""

import _signal  # type: ignore[import-not-found]
import os

from recorder.capture.relay.shell_start import signals_ignored_by

_INTERRUPT = b"\x03"
_JOB_SIGNALS = (1 << (_signal.SIGTSTP - 1)) | (1 << (_signal.SIGTTOU - 1))
"""Only a shell with job control ignores both."""
_FORKED_WITHOUT_EXEC = 0x40


class PromptWatch:
    """For one command, begun by the shell whose pid is ``shell``."""

    def __init__(self, master: int, shell: bytes) -> None:
        self._master = master
        self._shell = shell
        self._was_interrupted = False

    def sees_prompt(self, keys: bytes, *, is_editing: bool) -> bool:
        follows_interrupt = self._was_interrupted and bool(keys.strip(_INTERRUPT))
        self._was_interrupted |= _INTERRUPT in keys
        try:
            leader = os.tcgetpgrp(self._master)
        except OSError:
            return False
        if b"%d" % leader == self._shell:
            return follows_interrupt and is_editing  # A second Ctrl-C has cut the hook short.
        # A nested shell without the hook, whose lines nobody judges.
        return (b"\r" in keys or b"\n" in keys) and _is_interactive_shell(leader)


def _is_interactive_shell(pid: int) -> bool:
    """A shell's child ignores the same signals until it runs its program, so that is asked first."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            flags = int(stat.read().rpartition(b") ")[2].split()[6])
    except (OSError, IndexError):
        return False
    return not flags & _FORKED_WITHOUT_EXEC and signals_ignored_by(pid) & _JOB_SIGNALS == _JOB_SIGNALS
