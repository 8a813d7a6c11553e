"""The command line where the data directory cannot be written, as in Codex's sandbox."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from recorder.store.database import Store
from tests.support.cli import PROGRAM
from tests.support.disk import repository, stored_bytes
from tests.support.records import solved_story

READ_ONLY_MOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'


@contextmanager
def read_only(folder):
    """Yields what goes before a command. Root ignores modes, so it gets a mount in a namespace of its own."""
    if os.geteuid() == 0:
        prefix = ["unshare", "--mount", "sh", "-c", READ_ONLY_MOUNT, folder]
        if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
            pytest.skip("root cannot make a read-only mount here")
        yield prefix
        return
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield []
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@pytest.fixture
def sandboxed(hark, home, paths, monkeypatch):
    monkeypatch.chdir(repository(home / "shop"))
    hark("remember", "Prices are whole cents")
    hark.load(*solved_story())

    def run(*words):
        with read_only(paths.data) as prefix:
            environment = os.environ | {"CODEX_THREAD_ID": "t1"}
            return subprocess.run([*prefix, PROGRAM, *words], capture_output=True, text=True, env=environment)

    return run


def test_queries_answer_after_the_last_writer_has_left(sandboxed, paths):
    next(paths.memory.glob("personal/shop-*")).joinpath("by-hand.md").write_text("Invoices round half up")
    assert not list(paths.data.glob("*.db-*"))
    before = stored_bytes(paths.data)
    expected = {"history": "sh check.sh", "search invoices": "half up", "context": "whole cents", "why": "rates.csv"}
    for query, text in expected.items():
        done = sandboxed(*query.split())
        assert (done.returncode, done.stderr) == (0, "")
        assert text in done.stdout
    assert stored_bytes(paths.data) == before


def test_the_newest_records_are_read_beside_a_writer_or_said_to_be_missing(sandboxed, hark, paths):
    with Store.write(paths):
        hark.load({"command": "make newest", "project": "shop"})
        assert "make newest" in sandboxed("history").stdout
        (paths.data / "hark.db-shm").unlink()
        done = sandboxed("history")
    assert "sh check.sh" in done.stdout
    assert "newest records may be missing" in done.stderr


def test_a_blocked_save_names_a_route_that_works(sandboxed):
    done = sandboxed("remember", "Tax is added last")
    assert done.returncode == 1
    assert "mem_save" in done.stderr
