"""bash announces a line from a trap, which the relay's signal springs."""

import os
import re
import signal
from pathlib import Path

import pytest

from recorder.capture.processes import is_alive
from tests.support.disk import eventually
from tests.support.terminal import PROMPT, has_prompt_arrays

PASTE = "\x1b[200~{}\x1b[201~\r"


@pytest.fixture(autouse=True)
def recent_bash():
    if not has_prompt_arrays():
        pytest.skip("bash before 5.1 always forks")


@pytest.fixture
def bash(terminals):
    def settled(start_up="", **options):
        terminal = terminals("bash", "", start_up, **options)
        terminal.shell_pid = int(terminal.run("builtin echo $$").split()[-1])
        for _ in range(3):
            terminals.linger()
            terminal.run("true")
        terminals.linger()
        return terminal

    return settled


def childrens_page_faults(terminal):
    return Path(f"/proc/{terminal.shell_pid}/stat").read_text().rpartition(") ")[2].split()[8]


@pytest.mark.parametrize("start_up", ["", "set -o vi", "HISTCONTROL=ignoreboth; alias echo='echo --a=b'"])
def test_a_plain_line_costs_no_process(terminals, bash, start_up):
    terminal = bash(start_up)
    lines = ["echo a", "echo a", "true && echo 'b' /de?", "false", "cd /", "echo $HOME"]
    before = childrens_page_faults(terminal)
    shown = [(terminals.linger(), terminal.run(line))[1] for line in lines]
    assert childrens_page_faults(terminal) == before
    assert [(c.command, c.output or "") for c in terminals.commands()[4:]] == list(zip(lines, shown, strict=True))


def test_a_line_sees_nothing_of_the_trap(terminals, bash):
    lines = ["false | true x", "echo ${PIPESTATUS[@]} $_", "false", "echo $? $LINENO $- $PS1 x", "trap", "fc -l -1"]
    lines += ["echo !!", "history -s added", "history 3", "f() { :; }", "(echo $_)", "echo $BASH_COMMAND"]
    hooked, bare = (bash("PS1='READY> '; export PS1", hooked=flag) for flag in (True, False))
    for line in lines:
        terminals.linger()
        for terminal in (hooked, bare):
            terminal.press(f"{line} | tr -d R\r" if "PS1" in line else f"{line}\r")
        assert hooked.until(PROMPT) == bare.until(PROMPT)
    assert len(terminals.lines()) == 4 + len(lines)


KEYS_AND_OUTPUTS = [
    (["x ", "\t", "\r"], {"x word": "word\n"}),
    (["echo ", "\x14", "a\r"], {"echo a": "a\n"}),
    (["echo 'a\r", "resize", "b'\r"], {"echo 'a\nb'": "a\nb\n"}),
    (["cat <<E\r", "a\r", "resize", "\x14", "E\r"], {"cat <<E\na\nE": "a\n"}),
    (["case a in\r", "\x14", "a) x b;; esac\r"], {"case a in a) x b;; esac": "b\n"}),
    (["[[ a =~ (a|\r", "\x14", "b) ]] && x c\r"], {"[[ a =~ (a|\nb) ]] && x c": "c\n"}),
    (["echo gone", "\x03", "echo a\r"], {"echo a": "a\n"}),
    (["echo )\r", "\r", "# note\r", "echo a\r"], {"echo a": "a\n"}),
    (["echo a\recho b\r"], {"echo a": "a\n", "echo b": "b\n"}),
    ([PASTE.format("echo a\necho b")], {"echo a": "a\n", "echo b": "b\n"}),
]


def test_whatever_happens_at_the_prompt_the_line_runs_and_is_recorded(terminals, bash):
    terminal = bash("x() { echo $1; }; w() { COMPREPLY=(word); }; complete -F w x; bind -x '\"\\C-t\": :'")
    for columns, (keys, outputs) in enumerate(KEYS_AND_OUTPUTS, 150):
        earlier = len(terminals.commands())
        for key in keys:
            terminals.linger()
            terminal.resize(40, columns) if key == "resize" else terminal.press(key)
        assert "trap" not in terminal.start("echo la''st", "last\r\n")
        terminal.until(PROMPT)
        recorded = [(c.command.strip(), c.output) for c in terminals.commands()[earlier:]]
        assert recorded == [*outputs.items(), ("echo la''st", "last\n")]
        terminal.run("true")  # So that the trap is set again.


def test_a_line_that_came_without_a_key_is_recorded_late_and_only_once(terminals, bash):
    terminal = bash(r"""bind '"\C-t": "echo a\recho b\r"'; PS1='$(sleep 0.01)'$PS1""")
    for _ in range(2):
        terminal.press("\x14")
        terminal.until("echo b")
        terminal.until(PROMPT)
    assert [c.output for c in terminals.commands()[4:]] == ["a\n", None, "a\n", "b\n"]


def test_a_restarted_relay_sends_the_signal(terminals, bash):
    terminal = bash()
    os.kill(relay := terminal.relay(), signal.SIGKILL)
    eventually(lambda: not is_alive(relay))
    terminal.run("echo after")
    assert terminals.outputs()["echo after"] == "after\n"


def test_no_function_of_the_hook_leaves_its_status_to_the_trap():
    scripts = [Path(__file__).parents[2] / "shell" / name for name in ("start.sh", "common.sh", "history.bash")]
    scripts += [scripts[0].with_name(f"{name}.bash") for name in ("record", "short_way", "no_fork")]
    assert [script.name for script in scripts if re.search(r"(?m)\breturn *(;|$)", script.read_text())] == []


@pytest.mark.parametrize("trap", ["trap 'echo urgent' URG", "trap 'echo \"$BASH_COMMAND\" | grep ^ec' DEBUG"])
def test_the_users_traps_fire_as_without_hark(terminals, bash, trap):
    hooked, bare = bash(), bash(hooked=False)
    for line in (trap, "echo a", "echo b", "echo c", "kill -URG $$", "trap"):
        terminals.linger()
        assert hooked.run(line) == bare.run(line)
