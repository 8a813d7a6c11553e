"""Other pty proxies, line editors and terminals see, and leave, what they would without hark."""

import os
import signal
import subprocess
import sys
import termios

import pytest

from recorder.capture.modes import set_recording
from tests.support.disk import eventually
from tests.support.terminal import PROMPT, has_prompt_arrays, only_in, program

PROXY = 'import pty, sys; pty.spawn(["sh", "-c", \'PROXY_TTY=$(tty) {} "$0" -i; exit\', sys.argv[1]])'


def proxy_line(home, run):
    """Like atuin's, it wraps each terminal that is not its own. The count keeps a failure from using up the ptys."""
    (home / "proxy.py").write_text(PROXY.format(run))
    wrap = f'[ "$PROXY_TTY" = "$(tty)" ] || exec {sys.executable} -IS ~/proxy.py "$SHELL"'
    return f"echo >>~/starts; if [ $(wc -l <~/starts) -lt 9 ]; then {wrap}; fi"


@pytest.mark.parametrize(("place", "starts"), [("before", 4), ("after", 2)])
def test_a_pty_proxy_shares_the_relay(terminals, shell, home, place, starts):
    terminal = terminals(shell, **{place: proxy_line(home, "exec")})
    if shell == "bash" and not has_prompt_arrays():
        terminal.run(" : The hook first runs after a command.")
    assert terminal.run('echo "[${HARK_STARTING-}]"') == "[]\n"
    assert list(terminals.outputs().values()) == ["[]\n"]
    assert (home / "starts").read_text() == "\n" * starts


@only_in("zsh")
def test_a_proxy_that_cannot_be_recognised_is_wrapped_only_twice(terminals, shell, home):
    terminals(shell, after=proxy_line(home, "")).run("echo a")
    assert terminals.lines() == ["echo a"]
    assert (home / "starts").read_text() == "\n" * 3


@pytest.mark.parametrize("replaced", ["PROMPT_COMMAND=(title)", "unset PROMPT_COMMAND; PROMPT_COMMAND=title"])
def test_a_substitution_in_ps0_beside_a_replaced_prompt_command(terminals, replaced):
    terminal = terminals("bash", after=f"title() {{ [[ $PS0 == *stamp* ]] || PS0+='$(: stamp)'; }}; {replaced}")
    assert [terminal.run(f"echo {number}") for number in range(3)] == ["0\n", "1\n", "2\n"]
    assert list(terminals.outputs().values()) == ["0\n", "1\n", "2\n"]


def test_a_line_that_replaces_prompt_command_keeps_no_later_line_as_output(terminals):
    terminal = terminals("bash", after="bind 'set enable-bracketed-paste off'")
    for line in ("true", "unset PROMPT_COMMAND", " echo hidden", "echo seen"):
        terminal.run(line)
    assert terminals.outputs() == {"true": "", "unset PROMPT_COMMAND": None, "echo seen": "seen\n"}


def test_under_ble_sh_the_hook_says_once_that_it_does_not_record(terminals):
    terminal = terminals("bash", after="BLE_VERSION=0.4.0")
    shown = terminal.greeting + terminal.run("echo a") + terminal.run("echo b")
    assert shown.count("hark is not recording: ble.sh") == 1
    assert terminals.lines() == []


@pytest.mark.parametrize(("mode", "keys"), [("emacs", "\x18\x05"), ("vi", "\x1bv")])
def test_a_line_finished_in_the_editor_is_recorded(terminals, home, mode, keys):
    terminal = terminals("bash", after=f"set -o {mode}; TMPDIR=~ VISUAL='sed -i s/draft/final/'")
    if mode == "vi" and "vi-edit-and-execute" not in terminal.run(" bind -l"):
        pytest.skip("this bash does not name the key's function")
    terminal.run(" true")
    terminal.press(f"echo draft; (exit 3){keys}")
    terminal.until("final\r\n")
    terminal.until(PROMPT)
    terminal.run(" unset VISUAL; ln -s /bin/false editor; PATH=~:$PATH")
    terminal.press(f"touch abandoned{keys}")
    terminal.start("echo la''st", "last\r\n")
    terminal.until(PROMPT)
    recorded = [(c.command, c.exit, c.output) for c in terminals.commands()]
    assert recorded == [("echo final; (exit 3)", 3, "final\n"), ("echo la''st", 0, "last\n")]
    assert list(home.glob("bash-fc*")) == []


def test_the_editor_is_seen_in_a_shell_that_started_while_off(terminals, paths):
    set_recording(paths, False)
    terminal = terminals("bash", after="TMPDIR=~ VISUAL='sed -i s/draft/final/'")
    terminal.run(" true")
    set_recording(paths, True)
    terminal.run(" true")
    terminal.press("echo draft\x18\x05")
    terminal.until("final\r\n")
    terminal.until(PROMPT)
    assert terminals.lines() == ["echo final"]


def test_an_editor_key_of_the_users_stays(terminals):
    terminal = terminals("bash", after=r"""bind '"\C-x\C-e": "echo own"'""")
    terminal.run("true")
    assert terminal.run("\x18\x05") == "own\n"


def is_secure(terminal):
    return termios.tcgetattr(terminal.fd)[3] & (termios.ICANON | termios.ECHO) == termios.ICANON


def test_the_terminal_sees_a_password_prompt_and_every_key_works_at_it(terminals):
    terminal = terminals("bash")
    ask = 'sh -c \'trap "stty echo; exit 9" QUIT; stty -echo; read x; echo "[$? $x]"; stty echo\''
    for keys, shown in (("ab\x7fc\r", "[0 ac]"), ("\x04", "[1 ]"), ("a\x03", ""), ("\x1c", ""), ("\x1a", "Stopped")):
        terminal.press(ask + "\r")
        eventually(lambda: is_secure(terminal))
        terminal.press(keys)
        assert shown in terminal.until(PROMPT)
        eventually(lambda: not is_secure(terminal))
    assert [command.exit for command in terminals.commands()] == [0, 0, 130, 9, 128 + signal.SIGTSTP]


def test_a_single_key_arrives_after_a_password_prompt_has_ended_in_silence(terminals, home):
    terminal = terminals("bash")
    terminal.press("stty -echo; until [ -e go ]; do sleep 0.01; done; read -n1 x; stty echo; echo got-$x\r")
    eventually(lambda: is_secure(terminal))
    (home / "go").touch()
    terminal.press("k")
    terminal.until("got-k")


def test_tmux_plugins_can_read_the_whole_command_and_signals_for_it_spare_the_relay(terminals, home):
    terminals("bash").close()

    def run(*words):
        return subprocess.run(words, capture_output=True, text=True).stdout.strip()

    tmux = (program("tmux"), "-S", home / "tmux", "-f", "/dev/null")
    run(*tmux, "new-session", "-d", program("bash"), "-i")
    try:
        run(*tmux, "send-keys", "sleep 50 10", "Enter")
        children = (program("ps"), "--ppid", run(*tmux, "display", "-p", "#{pane_pid}"), "-o")
        eventually(lambda: run(*children, "args=") == "sleep 50 10")
        relay = run(*children, "pid=")
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            os.kill(int(relay), number)
        run(*tmux, "send-keys", "typed", "Enter")
        eventually(lambda: "typed" in run(*tmux, "capture-pane", "-p"))
        assert (run(*children, "pid="), run(*children, "args=")) == (relay, "sleep 50 10")
    finally:
        run(*tmux, "kill-server")


@pytest.mark.parametrize(("inherited", "has_relay"), [("789", True), ("3456789", False)])
def test_inherited_descriptors_reach_the_shell(terminals, shell, home, inherited, has_relay):
    opened = " ".join(f"{number}>>log" for number in inherited)
    terminal = terminals(shell, words=[shell, "-c", f"exec {program(shell)} -i {opened}"])
    terminal.run("; ".join(f"printf {number} >&{number}" for number in inherited))
    assert (home / "log").read_text() == inherited
    assert bool(terminal.relay()) == has_relay


@only_in("zsh")
def test_errors_that_were_sent_to_a_file_go_there(terminals, shell, home):
    terminals(shell, words=[shell, "-c", f"exec {program(shell)} -i 2>errors"]).run("ls missing")
    assert "missing" in (home / "errors").read_text()
    assert terminals.lines() == ["ls missing"]


def test_the_clock_takes_any_decimal_mark(terminals):
    """bash writes the first byte of the locale's mark, which in Arabic is half a character."""
    terminal = terminals("bash", after=r"unset EPOCHREALTIME; printf -v EPOCHREALTIME '%(%s)T\331250000' -1")
    assert terminal.run("echo a") == "a\n"
    assert [(c.started_at % 1000, c.output) for c in terminals.commands()] == [(250, "a\n")]


def test_a_coarse_clock_keeps_the_order_and_one_that_is_set_back_is_believed(terminals):
    terminal = terminals("bash", after="unset EPOCHREALTIME; printf -v now '%(%s)T' -1; EPOCHREALTIME=$now.250000")
    lines = ["EPOCHREALTIME=$now.249000", "echo a", "EPOCHREALTIME=$((now - 60)).500000", "echo b"]
    for line in lines:
        terminal.run(line)
    assert {c.command: c.started_at % 1000 for c in terminals.commands()} == dict(
        zip(lines, (250, 251, 252, 500), strict=True)
    )


@pytest.mark.parametrize(
    ("outermost", "hook_folder", "restored"),
    [("~", "", ""), ("~/ide", "", "ide"), ("~", "ide", "ide"), ("~", "dotfiles", "")],
)
def test_without_proc_an_injected_zdotdir_is_found_again(terminals, home, outermost, hook_folder, restored):
    for file in ("ide/.zshenv", "dotfiles/.zshenv", "dotfiles/.zshrc"):
        (home / file).parent.mkdir(exist_ok=True)
        (home / file).write_text("integrate() { :; }; precmd_functions+=(integrate)\n")
    terminal = terminals("zsh", f". ~/{hook_folder}/.zshenv")
    assert terminal.run(f"__hark_restore_zdotdir {outermost}; echo ${{ZDOTDIR:t}}") == f"{restored}\n"
