"""What is private in a live terminal reaches no file."""

import os
import signal
import stat

import pytest

from recorder.capture.processes import is_alive
from recorder.capture.runtime import run_directory
from recorder.privacy.masking import names
from tests.support.disk import eventually, stored_bytes
from tests.support.terminal import PROMPT

PRIVATE = "zebra" + "-quartz-91"


@pytest.fixture(autouse=True)
def vault(home):
    """An excluded program. With an argument, it prints only once that file exists."""
    (home / "bin").mkdir()
    (home / "value").write_text(PRIVATE)
    (home / "bin/vault").write_text(
        f'#!/bin/sh\necho waiting\nuntil [ -e "${{1:-/}}" ]; do sleep 0.01; done\necho {PRIVATE}\n: >printed\n'
    )
    (home / "bin/vault").chmod(0o755)


def private_terminal(terminals, shell, after=""):
    return terminals(shell, "", f"PATH=~/bin:$PATH\n{after}")


def assert_nothing_private(terminals):
    terminals.commands()
    stored = stored_bytes(terminals.paths.data)
    assert PRIVATE.encode() not in stored
    assert b"vault" not in stored


def test_aliases_functions_and_variables_are_seen_through(terminals, shell):
    terminal = private_terminal(terminals, shell, "alias v=vault; inner() { v; }; outer-most() { inner; }; tool=vault")
    hidden = ["v", "outer-most", "outer-most now", "true | inner x", "$tool", "true | v", " alias w=v", "w"]
    for line in hidden:
        terminal.run("true")
        terminal.run(line)
    assert terminals.lines() == ["true"] * len(hidden)
    assert_nothing_private(terminals)


def test_zsh_global_and_suffix_aliases_and_reduced_blanks(terminals, home):
    (home / "a.enc").touch()
    terminal = private_terminal(terminals, "zsh", "alias -g V='| vault'; alias -s enc=vault; setopt hist_reduce_blanks")
    for line in ("true", "true V", "true", "a.enc", "true", f" echo {PRIVATE}"):
        terminal.run(line)
        terminals.commands()
    assert terminals.lines() == ["true"] * 3
    assert_nothing_private(terminals)


@pytest.mark.parametrize(
    ("start_up", "lines"),
    [
        ("export SHOP_API_TOKEN=$(cat value)", []),
        ("db_password=$(cat value)", []),
        ("", ["true", "true", "read -r my_secret <value"]),
        ("typeset -i api_token=1", ["true", "unset api_token; api_token=$(cat value)"]),
        ("", ["true", " DEPLOY_TOKEN=$(cat value)", "true"]),
        (
            "hook() { [ ! -e flag ] || export CI_TOKEN=$(cat value); }; PROMPT_COMMAND=hook; precmd() { hook; }",
            ["true", "touch flag"],
        ),
    ],
)
def test_the_values_of_secret_named_variables_are_masked(terminals, shell, start_up, lines):
    terminal = private_terminal(terminals, shell, start_up)
    for line in [*lines, "cat value"]:
        terminal.run(line)
        terminals.commands()
    assert terminals.outputs()["cat value"].startswith("[")
    assert_nothing_private(terminals)


def test_a_secret_set_and_printed_in_one_line_is_masked(terminals, shell):
    terminal = private_terminal(terminals, shell)
    terminal.start("NEW_TOKEN=$(cat value); echo $NEW_TOKEN; read x", PRIVATE)
    assert_nothing_private(terminals)
    terminal.start("", PROMPT)
    assert_nothing_private(terminals)
    assert terminals.commands()[0].output


def test_a_new_recorder_is_sent_the_secrets_again(terminals, shell):
    terminal = private_terminal(terminals, shell, "db_password=$(cat value)")
    terminal.run("true")
    terminals.commands()
    terminal.run("true")
    os.kill(old := terminals.recorder(), signal.SIGKILL)
    eventually(lambda: not is_alive(old))
    terminal.run("head -c 99 value")
    assert eventually(lambda: terminals.outputs().get("head -c 99 value")).startswith("[")
    assert_nothing_private(terminals)


def test_every_name_that_the_gate_takes_for_a_secrets_is_sent(terminals, shell, home):
    words = {*names._KEYWORDS, *names._PASSWORD_ENDINGS, *names._PASSWORD_WORDS, *names._SECRET_ENDINGS}
    words |= {*names._DOUBTFUL_WORDS, "TKOEN", "Sceret", "psasword", "SONAR_LOGIN", "recovery_words", "RECOVERY_PHRASE"}
    spelled = {f"{start}{word}" for word in words for start in ("shop_", "API_", "device")}
    secret = sorted(name for name in spelled if name.isidentifier() and names.is_secret_name(name))
    (home / "values").write_text("".join(f"{PRIVATE}-{number:03}x\n" for number in range(len(secret))))
    start_up = "; ".join(f"read -r {name}" for name in secret)
    private_terminal(terminals, shell, f"{{ {start_up}; }} <values").run("cat values")
    assert len(terminals.outputs()["cat values"].splitlines()) == len(secret) > 50
    assert_nothing_private(terminals)


@pytest.mark.parametrize(
    ("start_up", "line"),
    [
        ("inner() { vault; }; tool=inner", "$tool"),
        ("tool=vault; chosen=tool", r'eval "\$$chosen"'),
        ("tool=vault; long() { " + ": some filler; " * 400 + "$tool; }", "long"),
        ("tools=(vault)", '"${tools[@]}"'),
    ],
    ids=["a function in a variable", "a variable in a variable", "in a long function", "an array"],
)
def test_a_variable_is_followed_wherever_the_line_reaches_it(terminals, shell, start_up, line):
    terminal = private_terminal(terminals, shell, start_up)
    terminal.run("true")
    assert PRIVATE in terminal.run(line)
    assert terminals.lines() == ["true"]
    assert_nothing_private(terminals)


def test_what_a_zsh_key_sets_at_the_prompt_counts_for_that_line(terminals):
    widget = "pick() { tool=vault; API_TOKEN=$(<value) }; zle -N pick; bindkey ^T pick"
    terminal = private_terminal(terminals, "zsh", f"tool=true API_TOKEN=none-yet; {widget}")
    terminal.run("true")
    terminal.start("\x14cat value; echo; read x", PRIVATE)
    assert eventually(lambda: terminals.commands()[-1].output).startswith("[")
    terminal.start("", PROMPT)
    terminal.run("tool=true")
    assert PRIVATE in terminal.run("\x14$tool")
    assert_nothing_private(terminals)


@pytest.mark.parametrize("job", ["vault go &", " vault go &", "vault go & disown", "(vault go &)", " (vault go &)"])
def test_an_unrecorded_background_job_takes_the_output_of_later_commands(terminals, shell, job):
    terminal = private_terminal(terminals, shell)
    terminals.recorder()
    terminal.run(job)
    terminals.commands()
    wait = "touch go; until [ -e printed ]; do sleep 0.01; done; sleep 0.05"
    assert PRIVATE in terminal.run(wait)
    assert terminals.outputs() == {wait: None}
    eventually(lambda: terminal.run("echo clear") and terminals.commands()[-1].output == "clear\n")
    assert_nothing_private(terminals)


def test_an_excluded_job_brought_back_by_fg_keeps_no_output(terminals, shell, home):
    terminal = private_terminal(terminals, shell)
    (home / "bin/vault").write_text(f"#!/bin/sh\necho waiting\nread x\necho {PRIVATE}\n")
    terminal.start("vault", "waiting")
    terminal.press("\x1a")
    terminal.until(PROMPT)
    terminal.run("echo meanwhile")
    terminals.commands()
    terminal.start("fg", "vault")
    terminal.start("", PRIVATE)
    terminal.until(PROMPT)
    assert terminals.outputs() == {"echo meanwhile": "meanwhile\n", "fg": None}
    assert_nothing_private(terminals)


def test_an_allowed_background_job_costs_no_output(terminals, shell):
    terminal = private_terminal(terminals, shell)
    terminal.run("sleep 60 &")
    terminal.run("echo beside")
    assert terminals.outputs()["echo beside"] == "beside\n"


@pytest.mark.parametrize("keystrokes", ["at once", "one by one"])
def test_keys_typed_ahead_are_not_in_the_running_commands_output(terminals, shell, home, keystrokes):
    terminal = private_terminal(terminals, shell)
    line = "echo be''fore; until [ -e go ]; do sleep 0.01; done; echo after"
    terminal.start(line, "before\r\n")
    typed = f" echo {PRIVATE}x\x7f\rvault\r"
    for keys in [typed] if keystrokes == "at once" else typed:
        terminal.press(keys)
        terminal.until({"\r": "\n", "\x7f": "\b"}.get(keys, keys[-6:].strip() or " "))
    terminal.exit_status(0.15)
    (home / "go").touch()
    terminal.until("waiting")
    terminal.until(PROMPT)
    assert terminals.outputs() == {line: "before\nafter\n"}
    assert_nothing_private(terminals)


def test_keys_typed_into_a_flood_are_not_in_its_output(terminals, home):
    terminal = private_terminal(terminals, "bash")
    terminal.start("until [ -e go ]; do echo 0000; done", "0000\r\n0000")
    for key in " echo qwerty":
        terminal.press(key)
        terminal.exit_status(0.005)
    (home / "go").touch()
    terminal.until(PROMPT)
    lines = terminals.commands()[0].output.splitlines()
    assert {line for line in lines if not line.startswith("[gap")} <= {"0000"}


def test_a_password_prompt_works_and_keeps_nothing(terminals, shell):
    terminal = private_terminal(terminals, shell)
    terminal.start("sh -c 'stty -echo; printf Pass\"\"phrase:; read x; stty echo; echo; echo ${#x}'", "Passphrase:")
    assert "15" in terminal.start(PRIVATE, PROMPT)
    assert_nothing_private(terminals)


def test_a_nested_shell_without_the_hook_keeps_no_output(terminals, shell, home):
    (home / "enter").write_text("zsh -f\n")
    terminal = private_terminal(terminals, shell)
    terminal.start("sh enter", "\x1b[?2004h")
    terminal.start("vault; exit", PROMPT)
    assert terminals.outputs() == {"sh enter": None}
    assert_nothing_private(terminals)


def test_a_command_that_ends_in_an_excluded_directory_is_dropped(terminals, shell, home):
    (home / ".ssh").mkdir()
    terminal = private_terminal(terminals, shell, "jump() { cd \"$(echo fcc.~ | rev | tr fc hs | tr -d '~')\"; }")
    for line in ("jump", "ls", "cd", "echo out"):
        terminal.run(line)
    assert terminals.lines() == ["echo out"]


def test_everything_is_private_under_any_umask_and_no_core_is_dumped(terminals, shell, paths):
    terminal = terminals(shell, "umask 0; ulimit -c unlimited")
    terminal.run("seq 9000")
    terminal.run("hark incognito")
    assert terminal.run("ulimit -c") == "unlimited\n"
    terminals.commands()
    assert stat.S_ISSOCK((run_directory(paths) / "socket").stat().st_mode)
    assert [path for path in (paths.data, *paths.data.rglob("*")) if path.lstat().st_mode & 0o077] == []
    for pid in (terminals.recorder(), terminal.relay()):
        with open(f"/proc/{pid}/limits") as limits:
            assert next(line for line in limits if "core" in line).split()[4:6] == ["0", "0"]


@pytest.mark.parametrize("keys", ["\x1b[200~# note\n cat value\x1b[201~\r", "!tr:p\r cat value\r"])
def test_a_history_that_grew_without_a_command_gives_a_hidden_line_no_name(terminals, keys):
    terminal = private_terminal(terminals, "bash", "HISTCONTROL=ignorespace; bind 'set enable-bracketed-paste on'")
    terminal.run("true")
    terminal.press(keys)
    terminal.until(PRIVATE)
    terminal.until(PROMPT)
    terminal.run("echo a \\\nb")
    assert terminals.lines() == ["true", "echo a b"]
    assert_nothing_private(terminals)


def test_a_read_only_time_format_hides_no_leading_space(terminals):
    terminal = private_terminal(terminals, "bash", "readonly HISTTIMEFORMAT='%F %T '")
    for line in ("true", "true", " cat value", "vault"):
        terminal.run(line)
    assert terminals.lines() == ["true", "true"]


def test_keys_typed_while_output_is_held_are_not_in_it(terminals, home):
    terminal = private_terminal(terminals, "bash")
    terminal.start("echo rea''dy; read x", "ready\r\n")
    for keys in ("\x13", f" echo {PRIVATE}", "\x11"):
        terminal.press(keys)
        terminal.exit_status(0.15)
    terminal.start("", PROMPT)
    assert_nothing_private(terminals)


def test_output_whose_end_marker_was_lost_is_dropped(terminals):
    terminal = private_terminal(terminals, "bash", "bind 'set enable-bracketed-paste off'")
    terminal.run("marker=$__hark_marker __hark_marker=%.0s")
    terminal.run(f" __hark_marker=$marker # {PRIVATE}")
    assert [command.output for command in terminals.commands()] == [None]
    assert_nothing_private(terminals)


def test_a_space_led_line_within_a_zsh_paste_hides_the_paste(terminals):
    terminal = private_terminal(terminals, "zsh")
    indented = ["for n in 1\ndo\n  echo $n\ndone", "cat <<E\n a\nE", "echo 'a\n b' \\\n c |\n cat"]
    for block in ["true\n cat value", *indented]:
        terminal.start(f"\x1b[200~{block}\x1b[201~", PROMPT)
    assert terminals.lines() == indented
    assert_nothing_private(terminals)


def test_bash_announces_a_private_job_in_no_stored_output(terminals, home):
    terminal = private_terminal(terminals, "bash")
    job = int(terminal.run("vault go >/dev/null &").split()[-1])
    terminals.commands()
    (home / "go").touch()
    eventually(lambda: not is_alive(job))
    assert "vault" in terminal.run("sleep 0.01")
    terminals.commands()
    terminal.run("echo clear")
    assert terminals.outputs() == {"sleep 0.01": None, "echo clear": "clear\n"}


def test_a_nested_shell_without_a_line_editor_keeps_no_output(terminals, home):
    (home / "enter").write_text("PS1='inner> ' bash --norc --noediting\n")
    terminal = private_terminal(terminals, "bash")
    terminal.start("sh enter", "inner> ")
    terminal.start("vault; exit", PROMPT)
    assert terminals.outputs() == {"sh enter": None}


def test_a_shells_child_that_has_yet_to_run_a_program_is_no_nested_shell(terminals):
    terminal = private_terminal(terminals, "bash")
    line = "(trap '' TSTP TTOU; echo be''fore; read; echo after)"
    terminal.start(line, "before\r\n")
    terminal.start("", PROMPT)
    assert terminals.outputs() == {line: "before\n\nafter\n"}


def test_keys_echoed_by_a_programs_own_terminal_are_not_in_its_output(terminals, home):
    """As under sudo, `ssh -t` and `docker run -t`."""
    (home / "wrap.py").write_text("import pty\npty.spawn(['sh', '-c', 'echo before; read x; echo after'])\n")
    terminal = private_terminal(terminals, "bash")
    terminal.start("python -S wrap.py", "before\r\n")
    terminal.start(f" echo {PRIVATE}", PROMPT)
    assert terminals.outputs() == {"python -S wrap.py": "before\nafter\n"}


def test_a_prompt_whose_hook_was_interrupted_is_no_output(terminals):
    terminal = private_terminal(terminals, "zsh", "unset zle_bracketed_paste")
    terminal.start("precmd_functions=(); sh -c 'echo rea\"\"dy; exec sleep 60'", "ready\r\n")
    terminal.press("\x03")
    terminal.until(PROMPT)
    terminal.press(f" echo {PRIVATE}")
    terminal.until(PRIVATE)
    assert PRIVATE not in str(eventually(terminals.commands)[0].output)
    terminal.run("")
    eventually(lambda: not terminals.commands()[0].output)


def test_an_alias_or_function_is_seen_through_anywhere_in_a_list(terminals, shell):
    start_up = "alias v=vault w='v / --all=1' loop='loop; w' '?'=vault f=inner; inner() { v; }"
    terminal = private_terminal(terminals, shell, start_up)
    for line in ("true && w", "true;w", "false || f", "true&w", "loop", "echo 'a' * | ?", "{ w;}", "w>out", "'inner'"):
        terminal.run(line)
        terminal.run("wait")
    assert set(terminals.lines()) == {"wait"}
    assert_nothing_private(terminals)


def test_a_secret_set_anywhere_in_a_list_or_by_an_alias_is_masked(terminals, shell, home):
    (home / "sets").write_text("MY_TOKEN=$(cat value)")
    terminal = private_terminal(terminals, shell, "alias load='. ./sets' load_too='load; true'; S=.")
    lines = ["true && . ./sets", "false || source sets", "true; read -r MY_TOKEN <value", "load", "load_too --now=1"]
    for number, line in enumerate([*lines, "$S ./sets"]):
        (home / "value").write_text(f"{PRIVATE}-{number}x")
        terminal.run(line)
        terminal.run("cat value")
        assert terminals.outputs()["cat value"].startswith("["), line
    assert_nothing_private(terminals)


@pytest.mark.parametrize("keys", ["\x14", "x \t\x15"])
def test_a_secret_that_a_bash_key_or_completion_exports_is_masked(terminals, keys):
    start_up = """login() { export CI_TOKEN=$(cat value); }; bind -x '"\\C-t": login'; complete -F login x"""
    terminal = private_terminal(terminals, "bash", start_up)
    terminal.start(f"{keys}cat value", PRIVATE)
    terminal.until(PROMPT)
    assert terminals.outputs()["cat value"].startswith("[")


def test_a_space_led_line_is_hidden_in_posix_mode(terminals):
    terminal = private_terminal(terminals, "bash", "set -o posix")
    terminal.run("true")
    terminal.run(" cat value")
    assert terminals.lines() == ["true"]


def test_a_secret_that_takes_the_place_of_another_is_masked(terminals, shell):
    hook = "hook() { [ ! -e flag ] || { unset A_TOKEN; export B_TOKEN=$(cat value); }; }"
    terminal = private_terminal(terminals, shell, f"A_TOKEN=1; {hook}; PROMPT_COMMAND=hook; precmd_functions+=(hook)")
    terminal.run("touch flag")
    terminal.run("cat value")
    assert terminals.outputs()["cat value"].startswith("[")


def test_a_secret_that_an_alias_sets_and_prints_is_masked(terminals, shell, home):
    (home / "sets").write_text("MY_TOKEN=$(cat value); echo $MY_TOKEN")
    private_terminal(terminals, shell, "alias login='. ./sets'").run("login")
    assert terminals.outputs()["login"].startswith("[")


def test_the_last_argument_of_an_excluded_line_excludes_the_next(terminals, shell, home):
    (home / ".ssh").mkdir()
    (home / ".ssh/config").write_text(PRIVATE)
    terminal = private_terminal(terminals, shell)
    for line in ("ls .ssh/config", "cat $_", 'head "${_}"', "ls bin", "echo $_"):
        terminal.run(line)
    assert terminals.lines() == ["ls bin", "echo $_"]


def test_a_line_that_history_only_printed_does_not_name_a_hidden_one(terminals):
    terminal = private_terminal(terminals, "bash", "HISTCONTROL=ignorespace")
    terminal.run("echo a && echo b")
    terminal.run("!!:s/a/c/:p")
    terminal.run(" cat value")
    assert terminals.lines() == ["echo a && echo b"]


def test_a_job_that_was_stopped_within_a_list_keeps_its_output(terminals, shell):
    terminal = private_terminal(terminals, shell)
    terminal.start("sh -c 'echo rea\"\"ding; exec sed -u 2q'; true", "reading\r\n")
    terminal.start("ready", "ready\r\nready")
    terminal.press("\x1a")
    terminal.until(PROMPT)
    terminal.start("fg", "sed")
    terminal.start("later", PROMPT)
    assert "later" in terminals.outputs()["fg"]


def test_an_answer_that_a_program_echoes_itself_is_not_in_its_output(terminals, home):
    (home / "ask.py").write_text("import readline\ninput('Code: ')\nprint('thanks')\n")
    terminal = private_terminal(terminals, "bash")
    terminal.start("python ask.py", "Code: ")
    for key in PRIVATE:
        terminal.press(key)
        terminal.until(key)
    terminal.start("", PROMPT)
    assert terminals.outputs() == {"python ask.py": "Code: \nthanks\n"}
