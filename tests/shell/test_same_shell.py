"""Whatever the user has set up, the shell shows what it would without hark, and each command is recorded once."""

import os
import re
from pathlib import Path
from shutil import which

import pytest

from tests.support.terminal import has_prompt_arrays

LINES = [
    "echo first",
    "true | false | (exit 4) || echo failed",
    "mkdir -p made/deep",
    "echo $_ $?",
    "(echo alone)",
    "echo again",
    "echo again",
    "echo $- $SHLVL ${REPLY-} ${BASH_REMATCH-}${MATCH-}; echo $!",
]
FAILING = [
    "(exit 3)",
    "echo $? $_",
    "false | true",
    "echo ${PIPESTATUS[@]} ${pipestatus[@]}",
    "true | false",
    "",
    "echo last",
]

EITHER = {
    "nounset": "set -u",
    "allexport": "set -a",
    "noclobber and noglob": "set -o noclobber -o noglob",
    "vi keys": "set -o vi",
    "odd IFS": "IFS=_0e",
    "aliases of builtins": "alias printf=false read=false local=false kill=false builtin=false exec=false",
    "functions for builtins": "printf() { :; }; read() { :; }; kill() { :; }; mkfifo() { :; }",
    "traps": "trap 'echo ERR' ERR; trap 'echo USR1' USR1; trap '' USR2 HUP",
    "read-only names": "readonly line=1 name=2 status_code=3 text=4",
    "strict umask": "umask 777",
    "comma locale": "LC_ALL=C",
    "few descriptors": "ulimit -n 64",
}
BASH = {
    "prompt code reads the status": "PROMPT_COMMAND='echo \"[$? ${PIPESTATUS[*]} $_]\"'",
    "prompt code is appended": 'PROMPT_COMMAND="${PROMPT_COMMAND:+$PROMPT_COMMAND; }echo [\\$?]"',
    "prompt code is exported": "export PROMPT_COMMAND='echo [$?]' PS0='<go>'",
    "prompt code is an array": "PROMPT_COMMAND=('echo a $?' 'echo b ${PIPESTATUS[*]}')",
    "PS0 is set": "PS0='<go>'",
    "a timer in a DEBUG trap": "trap 'n=${n:-$BASH_COMMAND}' DEBUG\n"
    "s() { echo ${n:0:4} | grep ech; n=; }; PROMPT_COMMAND=s",
    "options": "shopt -s extglob nullglob failglob nocasematch nocaseglob lithist lastpipe; set -k -o pipefail",
    "a preexec library in the manner of bash-preexec": """
        before() { [ -t 1 ] && [ -n "$armed" ] || return 0; armed=
            [ "$BASH_COMMAND" = after ] || echo "<$BASH_COMMAND>" >&2; }
        after() { echo "[$? ${PIPESTATUS[*]}]"; }
        arm() { armed=1; }
        begin() { trap before DEBUG; PROMPT_COMMAND=$'after\\narm'; after; arm; }
        PROMPT_COMMAND=begin""",
    "posix mode": "set -o posix",
    "history with times": "HISTTIMEFORMAT='%F %T ' HISTSIZE=3",
    "shared history": "HISTCONTROL=ignoreboth; PROMPT_COMMAND='history -a; history -c; history -r'",
}
ZSH = {
    "hooks read the status": 'precmd() { echo "[$? $pipestatus]" }; a() { echo "<$?>" }; precmd_functions+=(a)',
    "hook lists are replaced": "a() { echo a }; precmd_functions=(a) preexec_functions=(a) zshaddhistory_functions=()",
    "options": "setopt ksh_arrays sh_word_split rc_expand_param warn_create_global extended_glob glob_subst rc_quotes",
    "history options": "setopt hist_ignore_all_dups hist_reduce_blanks share_history; HISTFILE=~/h SAVEHIST=9",
    "global aliases": "alias -g true=true '$1'=x local=nothing return=nothing",
    "csh quotes": "setopt csh_junkie_quotes",
    "sh emulation": "emulate sh",
    "print exit value": "setopt print_exit_value",
    "own end mark": "PROMPT_EOL_MARK=''",
}
SETUPS = [
    pytest.param(shell, setup, id=f"{shell}: {name}")
    for shell, own in (("bash", BASH), ("zsh", ZSH))
    for name, setup in (EITHER | own).items()
]

needs_prompt_arrays = pytest.mark.skipif("not has_prompt_arrays()", reason="needs bash 5.1")


def transcript(terminals, shell, lines, *start_up, **options):
    for history in (".bash_history", "h"):
        (Path.home() / history).unlink(missing_ok=True)
    with terminals(shell, *start_up, **options) as terminal:
        assert "hark" not in terminal.greeting.replace(str(Path.home()), "")
        terminal.run(" : The first prompt installs the hook, which a DEBUG trap sees.")
        shown = [*map(terminal.run, lines)]
        terminal.press("exit\r")
        terminal.exit_status()
    return shown


def assert_same_and_recorded(terminals, shell, lines, *start_ups):
    """The ``start_ups`` differ only in where the hook stands."""
    bare = transcript(terminals, shell, lines, *start_ups[0], hooked=False)
    for start_up in start_ups:
        assert transcript(terminals, shell, lines, *start_up) == bare
    recorded = [command for command in terminals.commands() if command.command != "exit"]
    assert [command.command for command in recorded] == list(filter(None, lines)) * len(start_ups)
    return recorded


@pytest.mark.parametrize(("shell", "setup"), SETUPS)
def test_a_setup_before_or_after_the_hook_changes_nothing(terminals, shell, setup):
    if "PS0" in setup and not has_prompt_arrays():
        setup = setup.replace("PS0=", "PS0+=")
    recorded = assert_same_and_recorded(terminals, shell, LINES + FAILING, (setup, ""), ("", setup))
    assert {c.exit for c in recorded if c.command == "(exit 3)"} == {3}
    assert {c.output.removeprefix("<go>") for c in recorded if c.command == "(echo alone)"} == {"alone\n"}


def test_the_hook_launches_a_recorder_under_all_those_setups_at_once(terminals, shell):
    terminals.is_cold = True
    terminals(shell, "\n".join(setup for name, setup in EITHER.items() if "aliases" not in name)).run("echo a")
    terminals.recorder()
    assert terminals.outputs() == {"echo a": "a\n"}


def test_errexit_never_ends_the_shell(terminals, shell):
    lines = [*LINES[:-1], "! true", " echo hidden", "", "echo alive"]
    for start_up in (("set -eu", ""), ("", "set -eu")):
        assert transcript(terminals, shell, lines, *start_up)[-1] == "alive\n"
    assert terminals.lines().count("echo alive") == 2


def test_reading_the_start_up_file_again_adds_nothing(terminals, shell):
    wrap = 'old=$PROMPT_COMMAND; wrapper() { eval "$old"; echo w; }; PROMPT_COMMAND=wrapper'
    own = "PROMPT_COMMAND='echo [$?]'; precmd() { echo $?; }"
    lines = ["echo one", f". ~/.{shell}rc", "false", wrap, "echo two", f". ~/.{shell}rc", "echo three", "echo $SHLVL"]
    recorded = assert_same_and_recorded(terminals, shell, lines, ("", own))
    assert len({command.session for command in recorded}) == 1


def test_prompt_code_sees_the_status_of_a_negated_pipeline(terminals):
    lines = ["! false | true", "! true | false", "alias", "set -o pipefail", "(exit 3) | true", "! false | true"]
    assert_same_and_recorded(terminals, "bash", lines, ("", "PROMPT_COMMAND='echo [$? ${PIPESTATUS[*]}]'"))


def test_no_list_is_assigned_at_a_bash_prompt(terminals, home):
    """bash exits if Ctrl-C comes while it parses one, which takes too few microseconds to aim at."""
    trace = "exec 5>trace; BASH_XTRACEFD=5 PS4='+$BASH_SUBSHELL '; set -x"
    lines = [trace, "true", "false | true", "sleep 0 &", "", "cd /"]
    transcript(terminals, "bash", lines, "", "HISTCONTROL=ignoreboth PROMPT_COMMAND=:")
    traced = (home / "trace").read_text()
    assert "0 __hark_end" in traced
    assert re.findall(r"(?m)^\++0 (?:local .*)?\w+\+?=\(.*", traced) == []


def test_ctrl_c_during_the_hook_loses_no_option(terminals):
    terminal = terminals(
        "bash", "", "set -au; __hark_prepare_statuses() { [ ! -e stop ] || { rm stop; kill -INT $$; }; }"
    )
    options = terminal.run("echo $-")
    terminal.run(": >stop")
    terminal.run("")
    assert terminal.run("echo $-") == options


@pytest.mark.parametrize("start_up", [("readonly PS0", ""), ("readonly PROMPT_COMMAND=:", ""), ("", "readonly IFS")])
def test_a_read_only_variable_that_stops_recording_is_named_once(terminals, start_up):
    terminal = terminals("bash", *start_up)
    shown = terminal.greeting + terminal.run("echo one") + terminal.run("echo two")
    assert shown.count("is read-only") == 1
    assert shown.endswith("\ntwo\n")


def test_naming_a_special_variable_does_not_read_it(terminals, shell):
    lines = ["RANDOM=7", "echo RANDOM watch history", "echo $RANDOM $RANDOM", "zmodload 2>&1 | grep -c zsh/watch"]
    bare, hooked = terminals(shell, hooked=False), terminals(shell)
    assert [hooked.run(line) for line in lines] == [bare.run(line) for line in lines]


def test_a_word_is_never_evaluated_as_a_subscript(terminals, shell, home):
    terminal = terminals(shell, after="list=(a b); index='list[$(touch ran)]'")
    terminal.run("echo 'list[index]' index '$index'")
    assert terminals.lines() == ["echo 'list[index]' index '$index'"]
    assert not (home / "ran").exists()


def test_an_idle_timeout_does_not_hold_up_the_prompt(terminals, shell):
    """bash's read takes TMOUT as its time limit, and with one it waits even on a descriptor that does not block."""
    lines = ["first=1 second=2", "echo $first", "unset first second", "echo done"]
    terminal = terminals(shell, after="readonly TMOUT=900")
    for line in lines:
        terminal.run(line)
    assert terminals.lines() == lines


def test_a_debug_trap_keeps_firing(terminals):
    trap = "trap '[[ $BASH_COMMAND != echo* ]] || echo \"about to $BASH_COMMAND\"' DEBUG"
    assert_same_and_recorded(terminals, "bash", ["echo a", "echo b", "trap -p DEBUG"], (trap, ""), ("", trap))


def test_tracing_shows_little_of_the_hook(terminals, shell):
    shown = transcript(terminals, shell, ["set -x", "echo traced", "set +x"])
    assert "traced\n" in shown[1]
    assert len(shown[1].splitlines()) <= (2 if shell == "bash" else 4)


def test_children_get_the_same_descriptors_signals_and_environment(terminals, shell):
    lines = [
        "ls /dev/fd/ | xargs",
        "grep -E '^Sig(Ign|Blk)' /proc/self/status",
        "env | grep -v ^HARK_ | sort",
        "stty -g; stty size; umask",
        "yes | head -1",
        "exec 10>ten 2>&2; echo x >&10; cat ten" if shell == "bash" else "exec 9>ten; echo x >&9; cat ten",
        "jobs; wait",
    ]
    assert_same_and_recorded(terminals, shell, lines, ("PATH=~/bin:$PATH", "export LATER=1"))


@pytest.mark.parametrize(
    "rules",
    [
        "HISTCONTROL=ignoreboth",
        "HISTCONTROL=ignoredups:erasedups:ignorespace",
        "HISTCONTROL=erasedups",
        "HISTIGNORE='&:[ ]*'",
        "HISTCONTROL=ignoreboth; shopt -s histappend; PROMPT_COMMAND='history -a'",
        "HISTCONTROL=ignoreboth:erasedups; shopt -s histappend; PROMPT_COMMAND='history -a'",
    ],
)
def test_repeats_are_recorded_and_the_history_is_as_without_hark(terminals, home, rules):
    lines = ["echo a", "echo a", " echo hidden", "echo a", "echo b", "echo a", "echo a", "history", "echo $HISTCONTROL"]
    results = []
    for hooked in (True, False):
        shown = transcript(terminals, "bash", [*lines, "# note", "# note", "fc -l"], "", rules, hooked=hooked)
        results.append((shown, (home / ".bash_history").read_text()))
    assert results[0] == results[1]
    assert terminals.lines()[:7] == [line for line in lines if "hidden" not in line][:7]


@pytest.mark.parametrize("rules", ["HISTCONTROL=ignoreboth", "HISTCONTROL=ignoredups:erasedups", "HISTIGNORE='&'"])
def test_near_repeats_and_continued_lines_leave_the_same_history(terminals, rules):
    lines = [
        "echo a",
        "echo b",
        "echo b",
        "echo b",
        "echo echo b",
        "echo b",
        "echo a",
        "echo a\\\n",
        "echo a",
        "history",
    ]
    with terminals("bash", "", rules) as terminal:
        shown = [*map(terminal.run, lines)]
    assert len(terminals.lines()) == len(lines)
    with terminals("bash", "", f"{rules} HISTFILE=", hooked=False) as bare:
        assert shown == [*map(bare.run, lines)]


def test_each_line_keeps_what_it_showed(terminals, shell):
    lines = ["echo a", "ll /dev/null && echo 'b' /dev/nul?", "false | true", "echo ${PIPESTATUS[@]} $_", "(echo c)"]
    lines += ["echo d", "exec </dev/tty", "echo e", "echo f"]
    with terminals(shell, "", "alias ll='ls --color=never'") as terminal:
        shown = [*map(terminal.run, lines)]
    assert [(c.command, c.output or "") for c in terminals.commands()] == list(zip(lines, shown, strict=True))
    with terminals(shell, "", "alias ll='ls --color=never'", hooked=False) as bare:
        assert shown == [*map(bare.run, lines)]


@pytest.mark.parametrize("hide", ["HISTIGNORE='echo s*'", "set +o history", "HISTSIZE=0"])
def test_a_line_that_history_did_not_keep_is_dropped_with_its_output(terminals, hide):
    transcript(terminals, "bash", ["echo seen", hide, "echo secret", "echo secret"])
    assert not any("secret" in f"{c.command} {c.output}" for c in terminals.commands())
    assert terminals.lines().count("echo seen") == 1


def test_another_shells_line_is_not_taken_for_a_hidden_one(terminals, home):
    terminal = terminals("bash", "", "HISTCONTROL=ignoreboth; PROMPT_COMMAND='history -a; history -n'")
    terminal.run("echo 'echo theirs' >>~/.bash_history")
    terminal.run(" echo hidden")
    terminal.run("echo mine")
    assert terminals.lines()[1:] == ["echo mine"]


def test_without_promptvars_commands_are_recorded_after_they_ran(terminals):
    recorded = assert_same_and_recorded(terminals, "bash", ["shopt -u promptvars", "echo a", "", "false"], ("", ""))
    assert [command.exit for command in recorded] == [0, 0, 1]


def test_odd_directories_are_recorded(terminals, shell, home):
    odd = home / "a b$(x)'\"%s\n*é"
    odd.mkdir()
    (home / os.fsdecode(b"latin\xe9")).mkdir()
    lines = ["cd a\\ b*", "echo in", "cd ../latin*", "echo latin", "mkdir gone; cd gone; rmdir ../gone", "echo lost"]
    with terminals(shell) as terminal:
        assert [terminal.run(line) for line in lines] == ["", "in\n", "", "latin\n", "", "lost\n"]
        commands = terminals.commands()
    assert [command.command for command in commands] == lines
    assert commands[1].cwd == str(odd)


def plugin(name):
    """Debian's zsh plugins, or a folder of them that TEST_PLUGINS names."""
    return Path(os.environ.get("TEST_PLUGINS", "/usr/share")) / name / f"{name}.zsh"


def tools(shell):
    """Those that are installed. None is needed to run the suite."""
    found = {
        "direnv": f'eval "$(direnv hook {shell})"',
        "starship": f'eval "$(starship init {shell})"',
    }
    lines = {name: line.replace(name, path) for name, line in found.items() if (path := which(name))}
    files = [f"/usr/share/doc/fzf/examples/key-bindings.{shell}"]
    if shell == "zsh":
        files += [plugin("zsh-autosuggestions"), plugin("zsh-syntax-highlighting")]
    elif preexec := os.environ.get("TEST_BASH_PREEXEC"):
        lines["bash-preexec"] = f'source {preexec}; preexec() {{ echo "<$1>"; }}; precmd() {{ echo "[$?]"; }}'
    return lines | {Path(file).stem: f"source {file}" for file in files if os.path.exists(file)}


def test_other_tools_work_before_and_after_the_hook(terminals, shell, home):
    (home / ".config").mkdir()
    (home / ".config/starship.toml").write_text(
        'add_newline = false\nformat = "${status}READY> "\nstatus.disabled = false\n'
    )
    lines = ["echo one", "(exit 3)", "", "false | true", "echo two"]
    expected = []
    for line in ["", *tools(shell).values()]:
        bare = transcript(terminals, shell, lines, line, hooked=False)
        for start_up in ((line, ""), ("", line)):
            assert transcript(terminals, shell, lines, *start_up) == bare, start_up
            expected += [("echo one", 0), ("(exit 3)", 3), ("false | true", 0), ("echo two", 0)]
            assert [(c.command, c.exit) for c in terminals.commands() if c.command != "exit"] == expected, start_up


@needs_prompt_arrays
def test_a_tool_that_insists_on_being_first_and_last_gets_its_way(terminals):
    """As bash-preexec does, which also trims what it finds."""
    insist = r"""tail() { :; }
    lead() {
        local status=$? all=$(printf '%s\n' "${PROMPT_COMMAND[@]}")
        [[ $all == lead*tail ]] && return $status
        all=$(grep -vx -e lead -e tail -e : -e '' <<<"${PROMPT_COMMAND[0]}") moved=$((moved + 1))
        for n in "${!PROMPT_COMMAND[@]}"; do [[ ${PROMPT_COMMAND[n]} != tail ]] || unset 'PROMPT_COMMAND[n]'; done
        PROMPT_COMMAND[0]=lead$'\n'$all PROMPT_COMMAND+=(tail)
        return $status
    }"""
    terminal = terminals("bash", "", f"{insist}\nPROMPT_COMMAND=lead")
    moves = [terminal.run(f"echo $moved; (exit {number})") for number in range(8)]
    assert len(set(moves[4:])) == 1
    assert [(c.exit, c.output) for c in terminals.commands()] == list(enumerate(moves))


def test_an_old_shell_gets_one_line_and_is_left_alone(terminals, home):
    terminal = terminals("zsh", "ZSH_VERSION=5.7.1")
    assert re.findall("hark.*", terminal.greeting) == [
        "hark is not recording: it needs zsh 5.8 or newer, and this is 5.7.1"
    ]
    assert terminal.run("echo ${precmd_functions:-none}") == "none\n"
