"""Each fault that ``hark doctor`` knows, made for real."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from recorder.capture import control, hook_text, modes, processes
from recorder.doctor import checkup, data, running, trial
from recorder.store import health
from recorder.store.database import Store
from recorder.store.diagnostics import log_event
from recorder.store.location import database_path
from tests.support.cli import PROGRAM
from tests.support.disk import eventually, executable, stored_bytes
from tests.support.terminal import program

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture
def findings(paths, monkeypatch):
    """Of one check, each as ``status: detail; remedy``."""

    def examine(check):
        with monkeypatch.context() as patch:
            patch.setattr(checkup, "CHECKS", {check: checkup.CHECKS[check]})
            found = [finding for _, finding in checkup.examine(paths)]
        assert all(bool(remedy) == (status != "ok") for status, _, remedy in found)
        return "\n".join(f"{status}: {detail}; {remedy or ''}" for status, detail, remedy in found)

    return examine


@pytest.fixture
def scratch(home, monkeypatch):
    """Where the trial makes its scratch home."""
    (folder := home / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def assert_finds(text, status, *phrases):
    assert any(line.startswith(status) and all(p in line for p in phrases) for line in text.splitlines()), text


def assert_nothing_left(scratch):
    def is_from_trial(process):
        try:
            return f"\0HOME={scratch}/".encode() in b"\0" + Path(f"/proc/{process.pid}/environ").read_bytes()
        except OSError:
            return False

    assert list(scratch.iterdir()) == []
    eventually(lambda: not list(filter(is_from_trial, processes.each_process())), 1)


def test_a_sound_installation_passes_and_nothing_changes(hark, home, scratch):
    program("zsh")
    for name in (".bashrc", ".bash_profile", ".zshenv", ".zshrc"):
        (home / name).write_text(f"echo ran >> {home}/ran\n")
    hark("setup", "--yes")
    hark("remember", "Deploys go out on Tuesdays.")
    (home / "ran").unlink(missing_ok=True)
    before = stored_bytes(home)

    environment = os.environ | {"BASH_ENV": str(home / ".bashrc"), "ZDOTDIR": str(home)}
    done = subprocess.run([PROGRAM, "doctor", "--json"], input=b"", capture_output=True, env=environment)
    report = json.loads(done.stdout)
    assert [finding for finding in report["findings"] if finding["status"] != "ok"] == []
    assert (done.returncode, report["healthy"], done.stderr) == (0, True, b"")
    assert [finding["check"] for finding in report["findings"]].count("trial") == 2
    assert_nothing_left(scratch)
    assert stored_bytes(home) == before


def test_a_failure_shows_its_remedy_and_sets_the_status(hark, monkeypatch, paths):
    monkeypatch.delitem(checkup.CHECKS, "trial")
    result = hark.attempt("doctor")
    assert (result.status, result.stderr) == (1, "hark: 1 check failed (hook); each names its remedy\n")
    assert "run `hark setup`" in result.stdout and "recording is off" in result.stdout
    assert json.loads(hark.attempt("doctor", "--json").stdout)["healthy"] is False
    assert not paths.data.exists()


def test_an_interrupted_trial_leaves_nothing(scratch):
    with subprocess.Popen([PROGRAM, "doctor"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as doctor:
        eventually(lambda: list(scratch.glob("*/data/run/*/*.events")))
        doctor.terminate()
    assert doctor.returncode == 130
    assert_nothing_left(scratch)


@pytest.mark.parametrize(
    ("broken", "phrases"), [("relay", ["the relay did not deliver", "capture commands"]), ("daemon", ["cannot start"])]
)
def test_the_trial_names_the_part_that_is_broken(findings, home, scratch, monkeypatch, broken, phrases):
    python = executable(home / "bin/python", f'case $* in *.{broken}*) exit 1;; esac; exec {sys.executable} "$@"')
    monkeypatch.setattr(sys, "executable", python)
    monkeypatch.setattr(trial, "installed_shells", lambda shells=trial.installed_shells: shells()[:1])
    assert_finds(findings("trial"), "failure", *phrases)
    assert_nothing_left(scratch)


@pytest.mark.parametrize(("body", "phrase"), [("exit 1", "exited"), ("exec sleep 60", "never ran")])
def test_the_trial_outlasts_a_shell_that_dies_or_hangs(findings, home, scratch, monkeypatch, body, phrase):
    executable(home / "bin/zsh", f'PATH=/usr/bin:/bin; [ "$1" = --version ] && echo zsh 5.9 || {body}')
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setattr(trial, "PATIENCE_SECONDS", 5 if phrase == "exited" else 0.2)
    assert_finds(findings("trial"), "failure", phrase)
    assert_nothing_left(scratch)


def test_shells_that_are_old_missing_or_without_a_hook(findings, home, monkeypatch):
    monkeypatch.setenv("SHELL", "/usr/bin/fish")
    assert_finds(findings("shell"), "warning", "fish")
    monkeypatch.setenv("SHELL", executable(home / "old/bash", "echo GNU bash, version 3.2.57"))
    assert_finds(findings("shell"), "failure", "is 3.2", "needs 4.4", "newer bash")
    monkeypatch.setenv("SHELL", executable(home / "new/zsh", "echo zsh 5.10"))
    monkeypatch.setenv("PATH", str(home / "old"))
    assert_finds(findings("shell"), "warning", "is 3.2")
    assert_finds(findings("shell"), "ok", "zsh 5.10")
    monkeypatch.delenv("SHELL")
    monkeypatch.setenv("PATH", str(home))
    assert_finds(findings("shell"), "failure", "neither zsh nor bash")


ASK = 'eval "$(hark init zsh)"\n'


@pytest.mark.parametrize(
    ("files", "status", "phrase"),
    [
        ({".zshrc": f"# A comment.\n\n[[ -o interactive ]] || return\n{ASK}"}, "ok", "from ~/.zshrc"),
        ({".zshrc": f"# {ASK}"}, "failure", "no start-up file"),
        ({".zshrc": ". ~/.zshrc\n. 'unclosed\nsource /dev/zero"}, "failure", "no start-up file"),
        ({".zshrc": f"fortune\n{ASK}"}, "warning", "run twice"),
        ({".zshenv": "fortune", ".zshrc": ASK}, "warning", "lines in ~/.zshenv come"),
        ({".zshenv": ASK, ".zshrc": f"fortune\n{ASK}"}, "ok", "from ~/.zshenv"),
        ({".zprofile": ASK}, "warning", "only a login zsh"),
        ({".zshrc": 'source "$HOME/a b"', "a b": ASK}, "ok", "from ~/'a b'"),
        ({".zshenv": 'ZDOTDIR="${NOWHERE:-$HOME/z}"', "z/.zshrc": ASK}, "warning", "lines in ~/.zshenv come"),
        ({".bashrc": "source <(hark init bash)", ".profile": "[ -r ~/.bashrc ] && . ~/.bashrc"}, "ok", "bash loads"),
        ({".bashrc": "source <(hark init bash)", ".bash_profile": ""}, "warning", "a login bash reads"),
    ],
)
def test_start_up_files_are_read_as_the_shell_would(findings, home, files, status, phrase):
    for name, text in files.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    assert_finds(found := findings("hook"), status, phrase)
    assert len(found.splitlines()) == 1


def test_a_hook_for_the_other_shell_only(findings, home, monkeypatch):
    (home / ".zshrc").write_text(ASK)
    monkeypatch.setenv("SHELL", "/bin/bash")
    assert_finds(findings("hook"), "failure", "bash, your shell")


def test_stale_paths_in_a_saved_hook(findings, hark, home, paths, monkeypatch):
    (home / ".bashrc").write_text(". ~/saved\n")

    def found_after(old, new):
        (home / "saved").write_text(hark("init", "bash").replace(str(old), str(new)))
        return findings("hook")

    assert_finds(found_after(sys.executable, "/gone/python"), "failure", "/gone", "hark init bash > ~/saved")
    assert_finds(found_after(hook_text.scripts_directory(), "/gone"), "warning", "has moved")
    assert_finds(found_after(hook_text.scripts_directory(), home), "warning", "another hark")
    monkeypatch.delenv("HARK_HOME")
    assert_finds(found_after(home / ".local", "/elsewhere"), "failure", "records to /elsewhere")


def test_settings_that_the_recorder_does_not_obey(findings, hark, home, paths, monkeypatch):
    (home / ".config/hark").mkdir(parents=True)
    (home / ".config/hark/config.toml").write_text('exclude_commands = ["bw"]\n')
    assert_finds(findings("settings"), "warning", "~/.config/hark/config.toml is not read")
    other = paths._replace(config=home / "other")
    control.request(other, "ping", start=True, timeout=20)
    assert_finds(findings("recorder"), "failure", "obeys ~/other/config.toml")
    control.stop_recorder(paths)
    monkeypatch.delenv("HARK_HOME")
    (home / ".bashrc").write_text(hook_text.hook_script("bash", other))
    assert_finds(findings("hook"), "failure", "obeys ~/other")


def test_setup_mends_a_block_whose_file_is_gone(findings, hark, paths):
    hark("setup", "--yes")
    shutil.rmtree(paths.config / "shell")
    assert_finds(findings("hook"), "failure", "init.bash", "missing", "hark setup")
    hark("setup", "--yes")
    assert "failure" not in findings("hook")


def test_a_terminal_and_its_recorder(findings, terminals, paths, monkeypatch):
    monkeypatch.setattr(running, "ANSWER_SECONDS", 0.2)
    monkeypatch.setattr(os, "isatty", lambda _: True)
    assert_finds(findings("terminal"), "failure", "has not loaded")

    terminal = terminals("bash")
    monkeypatch.setenv("HARK_TERMINAL", identity := terminal.run("echo $HARK_TERMINAL").strip())
    assert_finds(findings("terminal"), "failure", "not connected")  # No ancestor of this process is.
    shell = int(terminal.run("echo $$"))
    monkeypatch.setattr(modes, "ancestors", lambda: [shell])
    assert_finds(findings("terminal"), "ok", "loaded")
    assert_finds(findings("relay"), "ok", "captured")
    modes.start_incognito(paths)
    assert_finds(findings("mode"), "warning", "incognito", "hark on")

    pid = terminals.recorder()
    os.kill(pid, signal.SIGSTOP)
    eventually(lambda: processes.describe(pid).state == "T")
    assert_finds(findings("recorder"), "failure", f"pid {pid} is stopped", "hark stop")
    assert processes.describe(pid).state == "T"
    os.kill(pid, signal.SIGCONT)
    monkeypatch.setattr(running, "ANSWER_SECONDS", 20)
    assert_finds(findings("recorder"), "ok", f"pid {pid}")

    with closing(sqlite3.connect(database_path(paths), timeout=20, isolation_level=None)) as db:
        terminals.commands()
        db.execute("BEGIN IMMEDIATE")
        modes.end_incognito(paths)
        terminal.run("echo waits")
        assert_finds(findings("recorder"), "failure", "not storing")
    monkeypatch.setattr(running, "__version__", "99.0")
    assert_finds(findings("recorder"), "warning", "this is 99.0", "hark stop")
    control.stop_recorder(paths)
    assert_finds(findings("recorder"), "failure", "none has started")

    monkeypatch.setattr(modes, "ancestors", list)
    monkeypatch.setenv("HARK_TERMINAL", identity.replace(":output:", ":commands:"))
    assert_finds(findings("relay"), "warning", "output is not recorded")


def test_what_the_recorder_logged_lately_is_shown(findings, paths):
    log_event(paths, "the recorder dropped an event")
    assert_finds(findings("recorder"), "warning", "dropped an event")
    paths.log.write_text("2020-01-01T00:00:00.000Z [1] long ago\n")
    assert "warning" not in findings("recorder")


def test_broken_settings_and_an_excluded_directory(findings, paths, home):
    modes.set_recording(paths, True)
    paths.settings.write_text(f"exclude_directories = ['{home}']\n")
    assert_finds(findings("settings"), "warning", "excluded")
    paths.settings.write_text("hint = true\n")
    assert_finds(findings("settings"), "failure", "did you mean hints", "hark config edit")
    assert_finds(findings("memory"), "warning", "not checked")


def test_wrong_modes_are_mended_by_the_remedy(findings, store, paths):
    for path, mode, status in [
        (paths.data, 0o755, "failure"),
        (paths.lock("database"), 0o644, "warning"),
        (database_path(paths), 0o400, "failure"),
    ]:
        path.chmod(mode)
        assert_finds(found := findings("permissions"), status, path.name)
        subprocess.run(found.split("`")[1], shell=True, check=True)
        assert_finds(findings("permissions"), "ok", "only you")


@as_root
def test_files_of_another_user(findings, store, paths, home):
    os.chown(paths.lock("database"), 12345, -1)
    assert_finds(findings("permissions"), "failure", "another user owns", "chown")
    os.chown(paths.data, 12345, -1)
    assert_finds(findings("permissions"), "failure", "belongs to another user")
    shutil.rmtree(paths.data)
    os.chown(home, 12345, -1)
    assert_finds(findings("permissions"), "failure", "cannot be created")


def test_a_file_in_place_of_the_data_directory(findings, paths):
    paths.data.touch()
    assert_finds(findings("permissions"), "failure", "not a directory")
    assert all(findings(check) for check in checkup.CHECKS if check not in ("trial", "relay"))


def test_little_or_no_space(findings, monkeypatch):
    monkeypatch.setattr(data, "LOW_BELOW", 1 << 60)
    assert_finds(findings("space"), "warning", "free some space")
    monkeypatch.setattr(data, "FULL_BELOW", 1 << 60)
    assert_finds(findings("space"), "failure", "free some space")
    assert_finds(findings("trial"), "failure", "TMPDIR")


@pytest.mark.parametrize("offset", [0, 8192])
def test_a_damaged_database_is_reported_and_left_alone(findings, hark, paths, offset):
    Store.write(paths).close()
    with database_path(paths).open("r+b") as file:
        file.seek(offset)
        file.write(b"rubbish " * 2000)
    before = stored_bytes(paths.data)
    assert_finds(findings("database"), "failure", "damaged", "hark data reindex")
    assert_finds(findings("memory"), "ok")
    assert stored_bytes(paths.data) == before
    hark("data", "reindex")
    assert_finds(findings("database"), "ok", "sound")
    assert_finds(findings("database"), "warning", "set aside")


@pytest.mark.parametrize(("version", "status"), [(999, "failure"), (1, "ok")])
def test_another_schema_is_not_migrated(findings, paths, version, status):
    with Store.write(paths) as store:
        store.db.execute(f"PRAGMA user_version = {version}")
    before = stored_bytes(paths.data)
    assert_finds(findings("database"), status, f"schema version {version}")
    assert_finds(findings("memory"), "ok")
    assert stored_bytes(paths.data) == before


def test_a_locked_database(findings, paths, monkeypatch):
    Store.write(paths).close()
    monkeypatch.setattr(health, "LOCKED_AFTER_SECONDS", 0.05)
    script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); input('.')"
    words = [sys.executable, "-c", script, database_path(paths)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.read(1)
        assert_finds(findings("database"), "failure", "locked")
        holder.communicate(b"\n")
    assert_finds(findings("database"), "ok")


def test_sqlite_without_full_text_search(findings, monkeypatch):
    class WithoutFts(sqlite3.Connection):
        def execute(self, statement):
            return super().execute(statement.replace("fts5", "absent"))

    monkeypatch.setattr(sqlite3, "connect", WithoutFts)
    assert_finds(findings("database"), "failure", "FTS5", "another Python")


def test_memory_files_and_lists_with_faults(findings, hark, paths):
    hark("remember", "Deploys go out on Tuesdays.")
    (file,) = paths.memory.rglob("*.md")
    file.write_text("---\ntype: [unclosed\n---\nText.\n")
    assert_finds(findings("memory"), "warning", file.name, "by hand")
    paths.projects.write_text("{")
    assert_finds(findings("memory"), "failure", "projects.json is damaged", "move it away")
