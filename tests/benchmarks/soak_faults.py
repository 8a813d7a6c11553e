"""The soak's faults. Each returns the commands typed meanwhile that must not be lost, if there are any."""

import os
import re
import resource
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from signal import SIGKILL, SIGSTOP, SIGTERM

from recorder.store.location import database_path, set_aside_databases, side_files
from tests.support.terminal import PROMPT, SHELLS


def kill_every_python(rig, rng):
    before = rig.probe()
    rig.await_stored(before)
    rig.signal(rig.pythons(), SIGKILL)
    return before


def terminate_every_python(rig, rng):
    rig.signal(rig.pythons(), SIGTERM)


def kill_recorder(rig, rng):
    rig.signal(rig.recorders(), SIGKILL)
    return rig.probe()


def stop_recorder(rig, rng):
    rig.signal(rig.recorders(), SIGSTOP)
    return rig.probe()


def kill_relays(rig, rng):
    rig.signal(rig.relays(), SIGKILL)
    return rig.probe()


def stop_relays(rig, rng):
    rig.signal(rig.relays(), SIGSTOP)
    return rig.probe()


def _mid_flood(rig, rng, victims, number):
    terminal = rig.terminals[rng.choice(SHELLS)]
    # The terminal is not read meanwhile, so the flood is still under way when the signal comes.
    terminal.start("seq 60000; echo flood''ed", f"\n{rng.randrange(1000, 20_000)}\r")
    rig.signal(victims(), number)
    terminal.until("flooded")
    terminal.until(PROMPT)


def kill_mid_flood(rig, rng):
    _mid_flood(rig, rng, rng.choice([rig.pythons, rig.recorders, rig.relays]), SIGKILL)


def stop_mid_flood(rig, rng):
    _mid_flood(rig, rng, rng.choice([rig.pythons, rig.recorders, rig.relays]), SIGSTOP)


def fill_disk(rig, rng):
    with _no_space(rig) if rig.has_own_disk else _no_file_may_grow(rig):
        if rng.random() < 0.25:
            rig.signal(rig.recorders(), SIGKILL)
        if rng.random() < 0.25:
            rig.open(rng.choice(SHELLS))
        return rig.probe() | rig.probe()


@contextmanager
def _no_space(rig):
    filler = rig.disk / "filler"
    try:
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            with suppress(OSError):
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(rig.disk).free - (1 << 20))
            file.seek(0, os.SEEK_END)
            while file.write(bytes(1 << 16)):
                pass
        yield
    finally:
        filler.unlink()


@contextmanager
def _no_file_may_grow(rig):
    usual, recorders = resource.getrlimit(resource.RLIMIT_FSIZE), rig.recorders()
    for pid in recorders:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        for pid in recorders:
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


def lock_database(rig, rng):
    with closing(sqlite3.connect(database_path(rig.paths), 30, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        return rig.probe() | rig.probe()


def remove_data_directory(rig, rng):
    shutil.rmtree(rig.paths.data, ignore_errors=True)


def remove_runtime_directory(rig, rng):
    shutil.rmtree(rig.paths.data / "run", ignore_errors=True)


def remove_a_runtime_file(rig, rng):
    """As a cleaner of old files does."""
    pattern = rng.choice(["socket", "recorder.pid", "doorbell", "*.events", "*.replies", "*.scratch"])
    for file in rig.paths.data.glob(f"run/*/{pattern}"):
        file.unlink(missing_ok=True)


@contextmanager
def _moved_away(folder):
    away = folder.rename(folder.with_name("away"))
    try:
        yield away
    finally:
        away.rename(folder)


def upgrade(rig, rng):
    with _moved_away(rig.package) as package:
        text = re.sub(r'\d+(?="\n)', lambda _: str(next(rig.numbers)), (package / "__init__.py").read_text())
        (package / "new").write_text(text)
        (package / "new").replace(package / "__init__.py")
        for compiled in package.glob("__pycache__/__init__.*"):
            compiled.unlink()
    return rig.probe()


def uninstall(rig, rng):
    """And install again, so that there is something to resume."""
    with _moved_away(rng.choice([rig.installation, rig.package])):
        rig.probe()
        rig.probe()


def uninstall_and_kill(rig, rng):
    """A terminal whose relay cannot come back lives on without one, so new ones are opened afterwards."""
    with _moved_away(rig.installation):
        rig.signal(rig.pythons(), SIGKILL)
        rig.probe()
        rig.open(rng.choice(SHELLS))
        rig.probe()
    for shell in SHELLS:
        rig.open(shell)


def corrupt_database(rig, rng):
    for file in set_aside_databases(rig.paths):
        file.unlink()
    if rng.random() < 0.5:
        rig.signal(rig.recorders(), SIGKILL)
    database = database_path(rig.paths)
    for file in (database, side_files(database)[0]):
        with suppress(FileNotFoundError), file.open("r+b") as opened:
            opened.write(rng.randbytes(file.stat().st_size))
    rig.await_recording()
    assert set_aside_databases(rig.paths), "the corrupt database was not set aside"


def hang_up(rig, rng):
    shell = rng.choice(SHELLS)
    # The job itself must print. A bare shell, too, leaves a job running if the hang-up comes while it forks.
    rig.terminals[shell].start(rng.choice(["yes hu''ng", "sh -c 'echo hu''ng; exec sleep 60'"]), "hung")
    rig.open(shell)


FAULTS = {
    fault.__name__: fault
    for fault in (
        *(kill_every_python, terminate_every_python, kill_recorder, stop_recorder, kill_relays, stop_relays),
        *(kill_mid_flood, stop_mid_flood, fill_disk, lock_database, corrupt_database),
        *(remove_data_directory, remove_runtime_directory, remove_a_runtime_file),
        *(upgrade, uninstall, uninstall_and_kill, hang_up),
    )
}
