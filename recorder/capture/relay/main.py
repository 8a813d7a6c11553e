"""The relay's entry. It starts the shell before it imports the rest, so that the two load side by side."""

import _signal  # type: ignore[import-not-found]
import os
import sys
import termios

from recorder.capture.relay import shell_start
from recorder.capture.relay.shell_start import MASTER_FD


def main() -> None:
    run_directory, terminal_id, restarted, program, *words = sys.argv[2:]
    os.set_inheritable(MASTER_FD, False)
    os.set_blocking(MASTER_FD, False)
    shell_start.write_proc("/proc/self/comm", b"hark/relay")
    terminal = _reopen_terminal()
    child = None if restarted else _start_shell(terminal_id, program, words)

    from recorder.capture.relay.lifetime import relay

    relay(terminal, child, run_directory, terminal_id)


def _reopen_terminal() -> int:
    """A descriptor of its own, since making the inherited one non-blocking would affect whoever shares it."""
    try:
        return os.open(os.ttyname(0), os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)
    except OSError:
        return os.open("/dev/tty", os.O_RDWR | os.O_NONBLOCK)


def _start_shell(terminal_id: str, program: str, words: list[str]) -> int:
    # The slave stays open here. Otherwise a moment in which the shell has closed it would read as its end.
    slave, name = shell_start.open_slave(MASTER_FD)
    termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(0))
    shell_start.copy_size(0, slave)
    environment = shell_start.first_environment()
    environment[b"HARK_TERMINAL"] = f"{terminal_id}:output:{name}".encode()
    if b"SSH_TTY" in environment and environment[b"SSH_TTY"] == os.fsencode(os.ttyname(0)):
        environment[b"SSH_TTY"] = name.encode()
    os.kill(os.getppid(), _signal.SIGURG)
    return shell_start.start_shell(slave, program, words, environment)
