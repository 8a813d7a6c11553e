import os
import sqlite3
import stat
import subprocess

import pytest

from recorder.errors import HarkError
from recorder.store import location, schema
from recorder.store.database import Store
from recorder.store.diagnostics import ROTATE_AT_BYTES, log_event
from tests.support.cli import PROGRAM
from tests.support.records import solved_story


def test_reading_an_empty_store_creates_nothing(hark, paths):
    assert hark.json("history", "--all") == []
    assert hark.json("memory", "list") == []
    assert hark("export") == ""
    assert not paths.data.exists()


@pytest.mark.parametrize("umask", [0, 0o277])
def test_modes_are_private_under_any_umask(paths, umask):
    before = os.umask(umask)
    try:
        with Store.write(paths):
            log_event(paths, "started")
            modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (paths.data, *paths.data.rglob("*"))}
    finally:
        os.umask(before)
    assert modes["hark.db-wal"] == modes["hark.db-shm"] == modes["hark.db"] == modes["hark.log"] == 0o600
    assert set(modes.values()) == {0o600, 0o700}


def test_a_newer_schema_is_named_and_untouched(hark, paths):
    hark.load({"command": "ls"})
    file = location.database_path(paths)
    db = sqlite3.connect(file)
    db.execute("PRAGMA user_version = 99")
    db.close()
    before = file.read_bytes()
    for words in (["history"], ["remember", "x"], ["data", "reindex"]):
        refusal = hark.refusal(*words)
        assert "99" in refusal and f"up to {schema.VERSION}" in refusal and "upgrade" in refusal
    assert file.read_bytes() == before


def test_an_older_schema_is_migrated_by_a_reader(hark, paths, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(schema, "_FILES", schema._FILES[:-1])
        Store.write(paths).close()
    with Store.read(paths) as store:
        assert schema.stored_version(store.db) == schema.VERSION


def test_a_corrupt_database_is_set_aside_and_memory_survives(hark, paths):
    hark("remember", "Prices are cents")
    location.database_path(paths).write_bytes(b"not a database" * 500)
    assert "hark data reindex" in hark.refusal("history")
    hark("data", "reindex")
    assert location.set_aside_databases(paths)[0].read_bytes().startswith(b"not a database")
    assert [memory["text"] for memory in hark.json("memory", "list")] == ["Prices are cents"]


def test_damage_past_the_header_is_set_aside_too(hark, paths):
    hark.load(*solved_story())
    with location.database_path(paths).open("r+b") as file:
        file.seek(16384)
        file.write(b"\xff" * 40_000)
    hark("data", "reindex")
    assert location.set_aside_databases(paths)
    assert [memory["status"] for memory in hark.json("memory", "list", "--all")] == ["solved"]


def test_hosts_that_share_a_home_have_a_database_each(paths, home, monkeypatch):
    mounts = home / "mounts"
    monkeypatch.setattr(location, "_MOUNTS", mounts)
    mounts.write_text(f"/dev/a / ext4 rw 0 0\nserver:/x {home}x nfs4 rw 0 0\n")
    assert location.database_path(paths).name == "hark.db"
    mounts.write_text(f"/dev/a / ext4 rw 0 0\nserver:/homes {home} nfs4 rw 0 0\n")
    names = set()
    for host in ("one.example.com", "two"):
        monkeypatch.setattr(os, "uname", lambda host=host: os.uname_result(("", host, "", "", "")))
        names.add(location.database_path(paths).name)
    assert names == {"hark-one.db", "hark-two.db"}


def test_root_writes_nothing_into_another_users_home(paths, home, monkeypatch):
    if os.geteuid() == 0:
        os.chown(home, 4242, 4242)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    with pytest.raises(HarkError, match="another user"):
        Store.write(paths)
    assert list(home.iterdir()) == []


def test_concurrent_writers_lose_nothing(hark):
    calls = [[PROGRAM, verb, f"line {number}"] for number in range(3) for verb in ("remember", "note")]
    assert [writer.wait() for writer in [subprocess.Popen(call, stdout=subprocess.DEVNULL) for call in calls]] == [
        0
    ] * 6
    assert sorted(memory["text"] for memory in hark.json("memory", "list")) == ["line 0", "line 1", "line 2"]
    assert sorted(line[-6:] for line in hark("note").splitlines()) == ["line 0", "line 1", "line 2"]


def test_the_log_names_an_error_without_its_message_and_rotates(paths):
    try:
        raise ValueError("private words")
    except ValueError as error:
        log_event(paths, "saving failed", error)
    assert "saving failed: ValueError at test_database.py" in paths.log.read_text()
    assert "private words" not in paths.log.read_text()
    paths.log.write_text("x" * ROTATE_AT_BYTES)
    log_event(paths, "again")
    assert [file.name for file in paths.log.parent.iterdir()] == ["hark.log.1"]


def test_a_reader_notices_a_database_that_appeared_while_it_opened(paths, monkeypatch):
    empty_database = schema.empty_database
    monkeypatch.setattr(schema, "empty_database", lambda: Store.write(paths).close() or empty_database())
    with Store.read(paths) as reader:
        assert not reader.is_current()
