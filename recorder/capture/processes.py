"""Facts about other processes. What only Linux can tell is kept in here."""

import os
import select
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_PIDFD_OPEN = 434


class Process(NamedTuple):
    pid: int
    name: str
    state: str
    parent: int
    group: int
    session: int
    started_ticks: int

    @property
    def age_ms(self) -> int:
        import time

        if sys.platform != "linux":
            return 0
        return int((time.clock_gettime(time.CLOCK_BOOTTIME) - self.started_ticks / os.sysconf("SC_CLK_TCK")) * 1000)


def describe(pid: int) -> Process | None:
    """None if it is gone, and always where there is no /proc."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            head, _, tail = os.fsdecode(file.read()).rpartition(") ")
        fields = tail.split()
        return Process(pid, head.partition("(")[2], fields[0], *map(int, (*fields[1:4], fields[19])))
    except (OSError, IndexError):
        return None


def each_process() -> Iterator[Process]:
    with suppress(FileNotFoundError):
        yield from filter(None, (describe(int(name)) for name in os.listdir("/proc") if name.isdigit()))


def is_alive(pid: int) -> bool:
    if process := describe(pid):
        return process.state != "Z"
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


def is_ending(pid: int) -> bool:
    """Or has ended. A process lets go of its program before its descriptors, and only then becomes a zombie."""
    try:
        os.readlink(f"/proc/{pid}/exe")
    except OSError as error:
        return isinstance(error, FileNotFoundError) or not is_alive(pid)
    return False


def writes_to_terminal(pid: int) -> bool:
    """True also where that cannot be seen."""
    try:
        return any(os.readlink(f"/proc/{pid}/fd/{fd}").startswith(("/dev/pts/", "/dev/tty")) for fd in (1, 2))
    except OSError:
        return True


def ancestors() -> list[int]:
    """Of this process, the nearest first, and then the leader of its session, which an orphan still has."""
    parents = None if describe(os.getpid()) else _parents_from_ps()
    found, pid = [], os.getppid()
    while pid > 0 and pid not in found:
        found.append(pid)
        pid = parents.get(pid, 0) if parents is not None else process.parent if (process := describe(pid)) else 0
    return [*found, os.getsid(0)]


def _parents_from_ps() -> dict[int, int]:
    import subprocess

    try:
        listing = subprocess.run(["/bin/ps", "-axo", "pid=,ppid="], capture_output=True, timeout=2).stdout.split()
    except (OSError, subprocess.TimeoutExpired):
        return {}
    return dict(zip(map(int, listing[::2]), map(int, listing[1::2]), strict=False))


def exit_watch(pid: int) -> int | None:
    """A descriptor that becomes readable when the process exits; None if the system gives none, or it is gone."""
    with suppress(OSError, AttributeError, ImportError):
        if sys.platform == "linux":
            return os.pidfd_open(pid) if hasattr(os, "pidfd_open") else _open_pidfd(pid)
        else:  # noqa: RET505 (the type checker needs the branch)
            queue = select.kqueue()
            queue.control([select.kevent(pid, select.KQ_FILTER_PROC, select.KQ_EV_ADD, select.KQ_NOTE_EXIT)], 0)
            return os.dup(queue.fileno())
    return None


def _open_pidfd(pid: int) -> int | None:
    """For a Python that was built against old headers, as conda's is."""
    import ctypes

    descriptor: int = ctypes.CDLL(None).syscall(*map(ctypes.c_long, (_PIDFD_OPEN, pid, 0)))
    return descriptor if descriptor >= 0 else None


def rename_self(name: str) -> None:
    with suppress(OSError), open("/proc/self/comm", "wb") as file:
        file.write(os.fsencode(name)[:15])
