"""The relay's entry. It starts the shell before it imports the rest, so that the two load side by side."""

import _signal  # type: ignore[import-not-found]
import posix
import sys
import termios

from recorder.capture.relay import shell_start
from recorder.capture.relay.shell_start import MASTER_FD


def main() -> None:
    run_directory, terminal_id, restarted, program, *words = sys.argv[2:]
    posix.set_inheritable(MASTER_FD, False)
    posix.set_blocking(MASTER_FD, False)
    shell_start.write_proc("/proc/self/comm", b"hark/relay")
    terminal = _reopen_terminal()
    child = None if restarted else _start_shell(run_directory, terminal_id, program, words)

    from recorder.capture.relay.lifetime import relay

    relay(terminal, child, run_directory, terminal_id)


def _reopen_terminal() -> int:
    """A descriptor of its own, since making the inherited one non-blocking would affect whoever shares it."""
    try:
        return posix.open(posix.ttyname(0), posix.O_RDWR | posix.O_NONBLOCK | posix.O_NOCTTY)
    except OSError:
        return posix.open("/dev/tty", posix.O_RDWR | posix.O_NONBLOCK)


def _start_shell(run_directory: str, terminal_id: str, program: str, words: list[str]) -> int:
    # The slave stays open here. Otherwise a moment in which the shell has closed it would read as its end.
    slave, name = shell_start.open_slave(MASTER_FD)
    termios.tcsetattr(slave, termios.TCSANOW, termios.tcgetattr(0))
    shell_start.copy_size(0, slave)
    environment = shell_start.first_environment()
    environment[b"HARK_TERMINAL"] = f"{terminal_id}:output:{name}".encode()
    if b"SSH_TTY" in environment and environment[b"SSH_TTY"] == posix.ttyname(0).encode():
        environment[b"SSH_TTY"] = name.encode()
    posix.kill(posix.getppid(), _signal.SIGURG)
    return shell_start.start_shell(slave, program, words, environment, run_directory, terminal_id)
