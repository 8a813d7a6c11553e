"""The relay's life: pump until the shell exits, then leave the terminal as the shell left it."""

import _signal  # type: ignore[import-not-found]
import os
import resource
import select
import termios
import time

from recorder.capture import wire
from recorder.capture.relay import shell_start
from recorder.capture.relay.outbox import Outbox
from recorder.capture.relay.pump import HungUp, Pump
from recorder.capture.relay.shell_start import MASTER_FD
from recorder.capture.relay.stand_in import StandIn

_LINGER_SECONDS = 5


def relay(terminal: int, child: int | None, run_directory: str, terminal_id: str) -> None:
    """``child`` is the shell, unless an earlier relay started that. Exits with the shell's status."""
    signals = _redirect_signals()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Keystrokes pass through this memory.
    shell_start.write_proc("/proc/self/coredump_filter", b"0")
    shell, exit_watch = (child, []) if child else _find_shell()
    events = _hold_events(shell, run_directory, terminal_id)
    stand_in = StandIn(terminal, MASTER_FD, shell, os.getppid())
    outbox = Outbox(wire.socket_path(run_directory))
    pump = Pump(terminal, MASTER_FD, terminal_id.partition("-")[2].encode(), outbox, stand_in, is_successor=not child)
    status = 0
    try:
        pump.to_shell = _typed_ahead(terminal)
        _make_raw(terminal)
        shell_start.copy_size(terminal, MASTER_FD)
        if child:
            while (ended := _exit_status(child)) is None:
                pump.run(signals, [])
            status = ended
        elif shell:
            pump.run(signals, exit_watch, until_closed=not exit_watch)
        pump.drain()
        termios.tcsetattr(terminal, termios.TCSADRAIN, termios.tcgetattr(MASTER_FD))
    except (HungUp, termios.error):
        status = status or 128 + _signal.SIGHUP
    stand_in.step_down()
    stand_in.tell_parent(_signal.SIGVTALRM)
    _hand_over(outbox, terminal, events)
    os._exit(status)


def _find_shell() -> tuple[int, list[int]]:
    """After a restart the shell is no child of this process. Its pid is 0 if it has gone."""
    from recorder.capture.processes import exit_watch, is_alive

    try:
        shell = shell_start.session_leader(MASTER_FD)
    except OSError:
        return 0, []
    watch = exit_watch(shell)
    return shell if is_alive(shell) else 0, [] if watch is None else [watch]


def _hold_events(shell: int, run_directory: str, terminal_id: str) -> list[int]:
    """A FIFO forgets all when its last holder goes, and a shell may exit before a busy recorder has opened it."""
    held = []
    for name in ("bash", "zsh"):
        try:
            path = shell_start.fifo_paths(name, shell, run_directory, terminal_id)[-1]
            held.append(os.open(path, os.O_RDWR | os.O_NONBLOCK))
        except OSError:
            pass
    return held


def _redirect_signals() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    _signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in (_signal.SIGCHLD, _signal.SIGWINCH, _signal.SIGHUP):
        _signal.signal(number, lambda *_: None)
    for number in (_signal.SIGTERM, _signal.SIGTSTP, _signal.SIGTTIN, _signal.SIGTTOU):
        _signal.signal(number, _signal.SIG_IGN)
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    return reader


def _typed_ahead(terminal: int) -> bytes:
    """Whole lines are read before the switch to raw mode, which would turn an end-of-file key into a NUL."""
    modes = termios.tcgetattr(terminal)
    keys = b""
    for _ in range(1000):
        if not (modes[3] & termios.ICANON and select.select((terminal,), (), (), 0)[0]):
            break
        try:
            keys += os.read(terminal, 4096) or modes[6][termios.VEOF]
        except OSError:
            break
    return keys


def _make_raw(terminal: int) -> None:
    modes = termios.tcgetattr(terminal)
    modes[0] = modes[1] = modes[3] = 0  # No processing of input or output, no echo, no signals.
    modes[6][termios.VMIN], modes[6][termios.VTIME] = 1, 0
    termios.tcsetattr(terminal, termios.TCSANOW, modes)  # TCSAFLUSH would drop what was typed ahead.


def _exit_status(shell: int) -> int | None:
    pid, status = os.waitpid(shell, os.WNOHANG | os.WUNTRACED)
    if pid and os.WIFSTOPPED(status):
        os.kill(shell, _signal.SIGCONT)  # After `suspend`, no other shell could bring this one back.
    elif pid:
        code = os.waitstatus_to_exitcode(status)
        return code if code >= 0 else 128 - code
    return None


def _hand_over(outbox: Outbox, terminal: int, events: list[int]) -> None:
    """The terminal closes at once. If the recorder is busy or still starting, a child waits a little for it."""

    def is_done() -> bool:
        return outbox.is_empty and not select.select(events, (), (), 0)[0]

    outbox.add(wire.END, b"")
    outbox.send(time.monotonic())
    if is_done() or os.fork():
        return
    for descriptor in (0, 1, terminal, MASTER_FD):
        os.close(descriptor)
    os.setsid()
    deadline = time.monotonic() + _LINGER_SECONDS
    while not is_done() and (now := time.monotonic()) < deadline:
        select.select((), outbox.waits_for()[0], (), 0.02)
        outbox.send(now)
