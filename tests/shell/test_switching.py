"""Off, Recording and Incognito, switched at the prompt."""

import json
import shutil

from recorder import clock
from recorder.capture.modes import paused_at, set_recording
from recorder.capture.runtime import run_directory
from tests.support.disk import eventually, stored_bytes
from tests.support.terminal import PROMPT


def test_off_reaches_every_open_terminal_at_once(terminals, shell, hark, paths):
    terminal = terminals(shell)
    for line in ("echo one", "echo two"):
        terminal.run(line)
        terminals.commands()
    assert "every terminal" in hark("off")
    terminal.run("echo unseen")
    assert terminal.run("echo $HARK_MODE") == "off\n"
    hark("on")
    terminal.run("echo three")
    assert terminals.outputs() == {"echo one": "one\n", "echo two": "two\n", "echo three": "three\n"}
    assert b"unseen" not in stored_bytes(paths.data)


def test_incognito_holds_for_this_terminal_and_what_it_starts(terminals, shell, paths):
    terminal, other = terminals(shell), terminals(shell)
    assert "this terminal" in terminal.run("hark incognito")
    during = clock.now()
    terminal.run("echo unseen")
    other.run("echo elsewhere")
    status = json.loads(terminal.run("env -i HARK_HOME=$HARK_HOME setsid -w $(command -v hark) status --json"))
    assert (status["mode"], status["capture"]) == ("incognito", "output")
    terminal.run(shell)
    assert terminal.run("echo unseen $HARK_MODE") == "unseen incognito\n"
    terminal.run("exit")
    pane = terminals(shell, env={"HARK_TERMINAL": terminal.run("echo $HARK_TERMINAL").strip()})
    assert pane.run("echo unseen $HARK_MODE") == "unseen incognito\n"

    assert "ended" in terminal.run("hark incognito --end")
    terminal.run("echo back")
    assert terminals.lines() == ["echo elsewhere", "echo back"]
    assert b"unseen" not in stored_bytes(paths.data)
    assert paused_at(paths, during)


def test_incognito_ends_by_itself(terminals, shell):
    terminal = terminals(shell)
    terminal.run("hark incognito --for 2s")
    assert terminal.run("echo $HARK_MODE") == "incognito\n"
    eventually(lambda: terminal.exit_status(0.2) or terminal.run(" echo $HARK_MODE") == "recording\n")
    terminal.run("echo back")
    assert terminals.lines() == ["echo back"]


def test_incognito_outlasts_its_runtime_directory(terminals, shell, paths):
    terminal = terminals(shell)
    terminal.run("hark incognito")
    shutil.rmtree(run_directory(paths))
    terminal.run("echo unseen")
    assert terminal.run("echo $HARK_MODE") == "incognito\n"
    assert terminals.lines() == []


def test_a_command_that_overlaps_a_pause_keeps_no_output_from_it(terminals, shell, paths):
    terminal = terminals(shell)
    terminal.start("echo be''fore; read x; echo du''ring; read x; printf '\\naf%s\\n' ter", "before")
    eventually(lambda: terminals.commands() and terminals.commands()[0].output)
    terminal.exit_status(0.02)
    set_recording(paths, False)
    terminal.start("", "during")
    terminal.exit_status(0.02)
    set_recording(paths, True)
    terminal.start("", PROMPT)
    output = terminals.commands()[0].output
    assert output.startswith("before\n")
    assert output.endswith("after\n")
    assert b"during" not in stored_bytes(paths.data)


def test_a_key_toggles_incognito(terminals, shell):
    binding = {"bash": "bind -x '\"\\C-xh\": hark_toggle'", "zsh": "bindkey '^Xh' hark-toggle"}[shell]
    terminal = terminals(shell, "", binding)
    for announcement, mode in (("Incognito", "incognito"), ("Recording", "recording")):
        terminal.press("\x18h")
        terminal.until(announcement)
        terminal.until(PROMPT)
        assert f"<{mode}>" in terminal.start("echo \\<$HARK_MODE\\>", f"{mode}>")
        terminal.until(PROMPT)
    assert len(terminals.lines()) == 1


def test_a_linked_terminal_records_into_its_project_and_shows_it(terminals, shell, hark):
    terminal = terminals(shell)
    terminal.run("hark project link shared --yes")
    assert terminal.run("cd /; echo $HARK_PROJECT") == "shared\n"
    assert terminal.run("echo $HARK_PROJECT") == "shared\n"
    assert {command["project"] for command in hark.json("history", "--all")} == {"shared"}


def test_the_powerlevel10k_segment_shows_mode_and_project(terminals, home):
    (home / "100%").mkdir()
    terminal = terminals("zsh", "p10k() { print -r -- $@ }")
    terminal.run("cd 100%")
    assert terminal.run("prompt_hark") == "segment -f 160 -t ● 100%%\n"
