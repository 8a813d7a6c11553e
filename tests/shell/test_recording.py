"""What a command's record holds."""

import fcntl
import os
import signal
from pathlib import Path

from recorder import clock
from recorder.capture import declarations
from recorder.capture.processes import is_alive
from recorder.capture.runtime import run_directory
from recorder.store.database import Store
from recorder.store.history.sessions import find_sessions
from tests.support.disk import eventually, git, repository
from tests.support.terminal import PROMPT


def sessions(paths):
    with Store.read(paths) as store:
        return find_sessions(store)


def test_a_command_is_recorded_with_its_place_time_and_clean_output(terminals, shell, home):
    shop = repository(home / "shop")
    terminal = terminals(shell)
    terminal.run("cd shop")
    before = clock.now()
    terminal.run("sleep 0.1; printf '\\033[31mred\\033[0m\\n10%%\\r99%%\\n'; (exit 3)")
    after = clock.now()
    terminal.run("printf unfinished")
    terminal.run("printf '\\033[?1049hfull screen\\033[?1049lafter\\n'")
    terminal.run("for n in 1 2\ndo echo $n\ndone")
    terminal.run("(echo alone)")
    terminal.run("")

    _, failed, unfinished, screen, loop, subshell = terminals.commands()
    assert (failed.exit, failed.output, failed.cwd, failed.host) == (3, "red\n99%\n", str(shop), os.uname().nodename)
    assert (failed.git_branch, failed.git_commit) == ("main", git(shop, "rev-parse", "HEAD"))
    assert before - 10 <= failed.started_at <= failed.ended_at <= after
    assert failed.duration_ms >= 50
    assert (unfinished.output.strip(), screen.output) == ("unfinished", "after\n")
    assert (loop.command.replace("\n", "; "), loop.output) == ("for n in 1 2; do echo $n; done", "1\n2\n")
    assert (subshell.command, subshell.output) == ("(echo alone)", "alone\n")
    assert terminal.run("echo $HARK_MODE $HARK_PROJECT; hark_segment; echo") == "recording shop\n● shop\n"


def test_a_running_command_shows_its_latest_lines_and_outlasts_its_terminal(terminals, shell, hark):
    terminal = terminals(shell)
    terminal.start("echo started; read x; seq 3; echo Trace''back; sleep 60", "started\r\n")
    eventually(lambda: [c.output for c in terminals.commands()] == ["started\n"])
    terminal.start("", "Traceback")
    (server,) = hark.json("history", "--all")
    assert server["running"]
    eventually(lambda: hark("output", server["id"], "--tail", "2") == "3\nTraceback\n")

    terminal.close()
    eventually(lambda: sessions(terminals.paths)[0].ended_at)
    (kept,) = terminals.commands()
    assert (kept.exit, kept.running) == (None, False)
    assert "Traceback" in kept.output


def test_a_shell_that_exits_before_the_recorder_is_up_loses_nothing(terminals, shell):
    terminals.is_cold = True
    terminal = terminals(shell, typed="echo quick\nexit 7\n", wait=False)
    assert terminal.exit_status() == 7
    eventually(lambda: sessions(terminals.paths) and sessions(terminals.paths)[0].ended_at)
    assert terminals.outputs()["echo quick"] == "quick\n"
    assert sessions(terminals.paths)[0].summary


def test_a_session_without_commands_is_not_stored_and_the_recorder_leaves(terminals, shell):
    terminal = terminals(shell)
    terminal.run(" true")
    recorder, relay = terminals.recorder(), terminal.relay()
    terminal.press("\rexit\r")
    assert terminal.exit_status() == 0
    eventually(lambda: not is_alive(recorder) and not is_alive(relay))
    assert sessions(terminals.paths) == []


def test_without_the_relay_all_but_output_is_recorded(terminals, shell, paths):
    paths.settings.write_text("capture = 'commands'  # No relay.\n")
    terminal = terminals(shell)
    terminal.run("echo hello; false")
    assert terminal.relay() is None
    assert '"capture":"commands"' in terminal.run("hark status --json")
    assert [(c.command, c.exit, c.output) for c in terminals.commands()] == [("echo hello; false", 1, None)]


def test_pasted_lines_are_judged_and_recorded(terminals, shell):
    terminal = terminals(shell, "bind 'set enable-bracketed-paste on' 2>/dev/null" if shell == "bash" else "")
    terminal.press("\x1b[200~echo one\necho t''wo\x1b[201~\r")
    terminal.until("two\r\n")
    terminal.until(PROMPT)
    commands = terminals.commands()
    assert "\n".join(c.command for c in commands) == "echo one\necho t''wo"
    assert "".join(c.output for c in commands) == "one\ntwo\n"


def test_a_session_cut_off_by_a_crash_is_finished_once(terminals, shell):
    terminal = terminals(shell)
    terminal.run("echo before")
    terminal.start("echo wait''ing; sleep 60", "waiting")
    eventually(lambda: len(terminals.commands()) == 2)
    os.kill(terminals.recorder(), signal.SIGKILL)
    terminal.close()

    terminals(shell).run("echo next")
    eventually(lambda: sessions(terminals.paths)[0].ended_at)
    assert [(c.exit, c.running) for c in terminals.commands()] == [(0, False), (None, False), (0, False)]
    assert [bool(session.ended_at) for session in sessions(terminals.paths)] == [True, False]


def test_old_commands_go_when_a_session_ends(terminals, hark):
    terminal = terminals("zsh")
    terminal.run("true")
    hark.load({"command": "echo old", "started_at": clock.to_iso(clock.now() - 5 * clock.DAY)})
    assert terminals.lines() == ["echo old", "true"]
    terminals.paths.settings.write_text("retention_days = 2\n")
    terminal.close()
    eventually(lambda: terminals.lines() == ["true"])


def test_the_environment_is_the_one_at_the_commands_start(terminals, shell):
    terminal = terminals(shell)
    for line in ("export VIRTUAL_ENV=/shop/.venv NVM_BIN=/nvm/node/v20.11.0/bin", "unset VIRTUAL_ENV", "true"):
        terminal.run(line)
    assert [c.environment for c in terminals.commands()] == ["", "venv:/shop/.venv nvm:v20.11.0", "nvm:v20.11.0"]


def test_every_kind_of_activation_reaches_the_recorder(terminals, shell):
    variables = dict.fromkeys([*declarations._ACTIVATIONS, "ASDF_JAVA_VERSION", "MISE_GO_VERSION"], "/opt/v1/bin")
    terminals(shell, after="\n".join(f"export {name}={value}" for name, value in variables.items())).run("true")
    (environment,) = (command.environment for command in terminals.commands())
    assert environment == declarations.active_environment(variables)
    assert len(environment.split()) == len(variables)


def test_the_prompt_waits_for_a_hint_after_a_crash_or_a_failure_behind_a_pipe(terminals, shell):
    terminal = terminals(shell, after="__hark_mark() { [ $1 = s ] || printf $1 >>~/marks; }")
    waits = {"(exit 134)": "w", "(exit 139)": "w", "false | tail -3": "w", "true": "e", "(exit 130)": "e"}
    waits |= {"yes | head -1": "e", " false": "e"}
    for line in waits:
        terminal.run(line)
    assert (Path.home() / "marks").read_text() == "".join(waits.values())


def test_huge_variables_cost_no_record(terminals, shell):
    """Each is larger than an event may be. The second and third have names that are watched."""
    terminal = terminals(shell)
    lines = ["reply=$(seq 700000)", "session_log=$reply", "paths=($(seq -f %060.0f 80000))", "echo ${#reply}", "echo a"]
    for line in lines:
        terminal.run(line)
    assert terminals.lines() == lines
    assert terminals.outputs()["echo a"] == "a\n"


def test_a_state_larger_than_the_fifo_arrives_whole(terminals, shell, paths):
    """As on macOS, whose FIFOs hold 8 KB."""
    body = "".join(f"  : line {number} of a long function, in é\n" for number in range(300))
    terminal = terminals(
        shell, after=f"big() {{\n{body}pass show bank; }}; wide={'é' * 9000}; z_password=plum''cake-7781"
    )
    terminal.run("true")
    terminals.commands()
    for fifo in filter(Path.is_fifo, run_directory(paths).glob("*-*")):
        with open(fifo, "r+b", buffering=0) as opened:
            fcntl.fcntl(opened, fcntl.F_SETPIPE_SZ, 8192)
    for line in ("big", "echo $z_password", "echo last"):
        terminal.run(line)
    outputs = terminals.outputs()
    assert list(outputs) == ["true", "echo $z_password", "echo last"]
    assert (outputs["echo $z_password"][:7], outputs["echo last"]) == ("[masked", "last\n")


def test_a_full_fifo_holds_the_prompt_up_only_once(terminals, shell):
    terminal = terminals(shell, after="__hark_launch() { :; }; wide=$(printf %16000s); wider=$wide widest=$wide")
    terminals.commands()  # With its FIFO open, the first command starts no launcher.
    terminal.run("true")
    terminals.commands()
    os.kill(pid := terminals.recorder(), signal.SIGSTOP)
    try:
        eventually(lambda: terminal.run("echo $__hark_patience") == "0\n")
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: terminal.run("echo back") and terminals.outputs().get("echo back"))
