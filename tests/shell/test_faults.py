"""The shell survives each fault, and recording resumes unaided."""

import os
import resource
import shutil
import signal
import sqlite3
import sys
from itertools import product
from pathlib import Path
from subprocess import PIPE, Popen

import psutil
import pytest

import recorder
from recorder.capture import control
from recorder.capture.hook_text import scripts_directory
from recorder.capture.processes import each_process, is_alive
from recorder.capture.runtime import run_directory
from recorder.store.location import database_path, set_aside_databases
from tests.support.disk import eventually, executable
from tests.support.terminal import PROMPT, SHELLS, only_in


@pytest.fixture
def terminal(terminals, shell):
    """With one command stored."""
    opened = terminals(shell)
    opened.run("echo before")
    terminals.commands()
    return opened


def assert_resumes(terminals, terminal):
    """The shell itself must bring the recorder back, so this starts none."""
    assert terminal.run("echo after") == "after\n"
    terminals.recorder()
    assert eventually(lambda: terminals.outputs().get("echo after")) == "after\n"


def test_every_python_is_killed_at_once(terminals, terminal):
    terminal.run("kept=yes")
    for _ in range(3):
        pythons = eventually(terminal.relay), terminals.recorder()
        for pid in pythons:
            os.kill(pid, signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, pythons)))  # noqa: B023
        assert terminal.run("echo $kept") == "yes\n"
    assert_resumes(terminals, terminal)
    terminal.press("exit\r")
    assert terminal.exit_status() == 0


@pytest.mark.parametrize("victim", ["recorder", "relay"])
@pytest.mark.parametrize(("shell", "number"), [("bash", signal.SIGKILL), ("zsh", signal.SIGSTOP)])
def test_a_process_is_killed_or_stopped_mid_flood(terminals, terminal, victim, number):
    pid = terminals.recorder() if victim == "recorder" else terminal.relay()
    terminal.start("seq 600000", "\n1000\r")
    os.kill(pid, number)
    assert "\n600000\n" in terminal.until(PROMPT)
    assert_resumes(terminals, terminal)
    assert terminals.lines().count("echo before") == 1


@only_in("bash")
def test_a_command_that_outlives_its_recorder_gets_its_exit_code(terminals, terminal):
    terminal.start("echo sta''rted; read x; false", "started")
    eventually(lambda: terminals.commands()[-1].output == "started\n")
    assert control.stop_recorder(terminals.paths)
    terminal.start("", PROMPT)
    eventually(lambda: terminals.commands()[-1].exit == 1)
    assert terminals.commands()[-1].output.startswith("started\n[gap")


def test_output_that_went_to_a_killed_recorder_is_marked_as_lost(terminals, terminal):
    terminal.run("__hark_launch() { :; }")  # Or it would continue the recorder.
    terminals.commands()
    os.kill(pid := terminals.recorder(), signal.SIGSTOP)
    terminal.start("echo sta''rted; read x", "started")
    terminal.exit_status(0.1)  # The relay sends a few milliseconds after it shows.
    os.kill(pid, signal.SIGKILL)
    terminal.start("", PROMPT)
    last = eventually(lambda: [c for c in terminals.commands()[2:] if not c.running])[-1]
    assert "[gap" in last.output


@only_in("zsh")
def test_a_locked_database_delays_records_and_never_the_prompt(terminals, terminal, paths):
    with sqlite3.connect(database_path(paths), isolation_level=None) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert [terminal.run(f"echo {n}; false") for n in range(3)] == ["0\n", "1\n", "2\n"]
        assert terminals.lines() == ["echo before"]
        db.rollback()
    eventually(lambda: len(terminals.lines()) == 4)


@only_in("zsh")
def test_a_full_disk_gives_one_notice_and_loses_nothing(terminals, terminal):
    pid = terminals.recorder()
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    shown = []
    eventually(lambda: shown.append(terminal.run("echo full")) or "not recording" in shown[-1])
    shown += [terminal.run("echo full") for _ in range(3)]
    assert "".join(shown).count("hark is not recording") == 1
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
    eventually(lambda: terminals.lines().count("echo full") == len(shown))


@pytest.mark.parametrize("vanishing", ["run", "."])
def test_a_directory_vanishes(terminals, terminal, paths, vanishing):
    old = terminals.recorder()
    shutil.rmtree(paths.data / vanishing)
    assert_resumes(terminals, terminal)
    eventually(lambda: not is_alive(old))
    assert all(not path.lstat().st_mode & 0o077 for path in (paths.data, *paths.data.rglob("*")))


@pytest.mark.parametrize(("shell", "kind"), [*product(SHELLS, ["events", "replies"]), ("bash", "scratch")])
def test_a_cleaner_removes_one_fifo(terminals, terminal, paths, kind):
    for fifo in run_directory(paths).glob(f"*.{kind}"):
        fifo.unlink()
    terminal.run("true $HOME")
    terminal.run("true $HOME")
    assert_resumes(terminals, terminal)


@only_in("bash")
def test_a_corrupt_database_is_set_aside(terminals, terminal, paths):
    control.stop_recorder(paths)
    database_path(paths).write_bytes(b"not a database" * 1000)
    assert_resumes(terminals, terminal)
    assert len(set_aside_databases(paths)) == 1


@only_in("zsh")
def test_a_newer_schema_is_left_untouched_and_the_hook_stays_quiet(terminals, terminal, paths, hark):
    control.stop_recorder(paths)
    with sqlite3.connect(database_path(paths)) as db:
        db.execute("PRAGMA user_version = 999")
    db.close()
    before = database_path(paths).read_bytes()
    for _ in range(3):
        assert terminal.run("echo quiet; false") == "quiet\n"
        eventually(lambda: control.request(paths, "flush"))
    assert database_path(paths).read_bytes() == before
    assert "999" in hark.refusal("history")


@only_in("bash")
def test_broken_settings_record_nothing_and_say_so_once(terminals, terminal, paths):
    paths.settings.write_text("exclude_commands = [\n")
    shown = []
    eventually(lambda: shown.append(terminal.run("echo unjudged")) or "settings file is broken" in shown[-1])
    assert terminal.run("echo unjudged") == "unjudged\n"
    control.request(paths, "flush")
    paths.settings.unlink()
    assert_resumes(terminals, terminal)
    assert terminals.lines() == ["echo before", "echo after"]


def test_what_a_crash_left_behind_does_not_stop_the_next_shell(terminals, shell, paths):
    terminals.is_cold = True
    run = run_directory(paths)
    run.mkdir(parents=True)
    (run / "recorder.pid").write_text(f"{os.getpid()} 0.1.0")
    for name in ("socket", "doorbell", "999999999-a.bash.output.999999999-a.events"):
        (run / name).write_text("left over")
    assert_resumes(terminals, terminals(shell))


def test_an_upgrade_replaces_the_recorder_and_an_uninstall_harms_no_shell(terminals, shell, home, monkeypatch):
    terminals.is_cold = True
    packages = home / "packages"
    shutil.copytree(Path(recorder.__file__).parent, packages / "recorder")
    shutil.copytree(scripts_directory(), packages / "recorder/shell", dirs_exist_ok=True)
    python = executable(home / "python", f'cd {packages}\n[ "$1" = -E ] && shift 2\nexec {sys.executable} "$@"')
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", python)
        patch.setattr("recorder.capture.hook_text._PACKAGE", packages / "recorder")
        terminal = terminals(shell)
    terminal.run("echo before")
    terminals.recorder()

    (packages / "recorder/__init__.py").write_text('__version__ = "9.10.11"\n')
    eventually(
        lambda: terminal.run("true") or (control.request(terminals.paths, "ping") or {}).get("version") == "9.10.11"
    )
    assert_resumes(terminals, terminal)

    old = terminals.recorder()
    shutil.rmtree(packages)
    (home / "python").unlink()
    eventually(lambda: "uninstalled" in terminal.run("true"))
    eventually(lambda: not is_alive(old))
    os.kill(terminal.relay(), signal.SIGKILL)
    eventually(lambda: not terminal.relay())
    assert terminal.run("echo alive") == "alive\n"
    terminal.press("exit\r")
    assert terminal.exit_status() == 0


def test_twenty_terminals_at_once_lose_nothing_and_share_one_recorder(terminals, paths):
    terminals.is_cold = True
    lines = [[f"echo {terminal}-{n}" for n in range(3)] for terminal in range(20)]
    opened = [terminals(("bash", "zsh")[n % 2], typed="\n".join([*own, ""]), wait=False) for n, own in enumerate(lines)]
    for terminal in opened:
        terminal.start(" echo fin''ished", "finished")
    expected = {line: f"{line[5:]}\n" for own in lines for line in own}
    assert terminals.outputs() == expected

    def is_ours(process):
        return (
            process.name.startswith("hark-") and bytes(paths.data) in Path(f"/proc/{process.pid}/cmdline").read_bytes()
        )

    assert [process.pid for process in each_process() if is_ours(process)] == [terminals.recorder()]


STALLED_RECORDER = """
from recorder.capture.runtime import run_directory
from recorder.daemon import claim, service, shells
from recorder.paths import current_paths

post = claim.claim(run_directory(current_paths()))
post.open_for_shells()
input("listening\\n")
shells.OUTPUT_WAIT_SECONDS = 0
service.Recorder(current_paths(), post).serve()
"""


def test_output_that_waited_for_a_stalled_recorder_is_read_before_it_is_given_up(terminals):
    with Popen([sys.executable, "-c", STALLED_RECORDER], stdin=PIPE, stdout=PIPE) as stalled:
        stalled.stdout.readline()
        terminal = terminals("zsh", typed="echo early\nexit\n", wait=False)
        assert terminal.exit_status() == 0
        stalled.stdin.write(b"\n")
        stalled.stdin.flush()
        assert terminals.outputs()["echo early"] == "early\n"


@pytest.mark.parametrize(("shell", "capture"), [("bash", "output"), ("zsh", "commands")])
def test_a_nested_shell_that_exits_before_a_busy_recorder_has_seen_it_loses_nothing(terminals, shell, paths, capture):
    paths.settings.write_text(f"capture = '{capture}'\n")
    with Popen([sys.executable, "-c", STALLED_RECORDER], stdin=PIPE, stdout=PIPE) as stalled:
        stalled.stdout.readline()
        with terminals(shell) as terminal:
            terminal.run(shell)
            terminal.run("echo brief")
            terminal.press("\x04")
            terminal.until(PROMPT)
        stalled.stdin.write(b"\n")
        stalled.stdin.flush()
        assert sorted(terminals.lines()) == sorted([shell, "echo brief"])


def test_a_launcher_that_is_stopped_and_killed_leaves_nothing_spinning(terminals, shell, home, monkeypatch):
    first = home / "first"
    stop_once = f"[ -e {first} ] || {{ echo $$ $PPID >{first}; kill -STOP $$; }}"
    python = executable(
        home / "python", f'case $* in *.daemon*) {stop_once}; exit 1;; esac; exec {sys.executable} "$@"'
    )
    terminals.is_cold = True
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", python)
        terminal = terminals(shell)
    launcher, parent = map(int, eventually(lambda: first.exists() and first.read_text()).split())
    eventually(lambda: psutil.Process(launcher).status() == psutil.STATUS_STOPPED)
    os.kill(launcher, signal.SIGKILL)
    eventually(lambda: not is_alive(parent))
    assert "its recorder cannot start" in terminal.greeting + terminal.run("true")
