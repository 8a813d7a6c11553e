"""Where the time at a prompt goes: the hook is cut down to its parts, each beside a bare shell in the same round.

python -m tests.benchmarks.prompt_profile [ROUNDS]
"""

import random
import sys
import time
from contextlib import ExitStack
from statistics import median

from tests.benchmarks.shell import SETTLE_SECONDS, interpreter_start, recording_home, seconds
from tests.support.terminal import Terminal

ZSH_ONLY_WRITES = r"""
__hark_preexec() {
  syswrite -o $__hark_fd $'\0hark1 start\0number='$((++n))$'\0at='$EPOCHREALTIME$'\0cwd='$PWD$'\0line='$3$'\0.\0'
  syswrite -o $__hark_marker_fd $__hark_opening$n$'\a'
}
__hark_precmd() {
  syswrite -o $__hark_marker_fd $__hark_closing$n$'\a'
  syswrite -o $__hark_fd $'\0hark1 end\0number='$n$'\0status=0\0at='$EPOCHREALTIME$'\0cwd='$PWD$'\0.\0'
}
"""
# What is typed at the first prompt to leave only that part.
PARTS = {
    "zsh": {
        "The relay alone": "precmd_functions=() preexec_functions=() zshaddhistory_functions=()",
        "The relay, and the hook's four writes with no checks": ". ~/only_writes",
        "All of hark": "",
        "All of hark, for a line that may set a variable": "true() { x=1; }",
    },
    "bash": {
        "The relay alone": "unset PROMPT_COMMAND PS0",
        "The relay, and an empty subshell in `PS0`": "unset PROMPT_COMMAND; PS0='$(:)'",
        "All of hark": "",
        "All of hark, beside prompt code of the user's": "PROMPT_COMMAND+=(:)",
        "All of hark, for a line that may set a variable": "true() { x=1; }",
    },
}


def added_seconds(shell, rounds):
    with ExitStack() as stack:
        terminals = {part: stack.enter_context(Terminal(shell)) for part in PARTS[shell]}
        for part, line in PARTS[shell].items():
            terminals[part].run(line)
        terminals["bare"] = stack.enter_context(Terminal(shell, hooked=False))
        times, order = {part: [] for part in terminals}, random.Random(1)
        for number in range(rounds):
            for part in order.sample(list(times), len(times)):
                times[part].append(seconds(terminals[part].run, f"true {number}"))
                time.sleep(SETTLE_SECONDS)
    bare = times.pop("bare")
    return {part: median(a - b for a, b in zip(own, bare, strict=True)) for part, own in times.items()}


def main(rounds=300):
    with recording_home() as home:
        (home / "only_writes").write_text(ZSH_ONLY_WRITES)
        unit = interpreter_start()
        print(f"S is {unit * 1000:.1f} ms.\n\n| Shell | Part | Added |\n|---|---|--:|")
        for shell in PARTS:
            for part, added in added_seconds(shell, int(rounds)).items():
                print(f"| {shell} | {part} | {added * 1000:.2f} ms, {added / unit:.3f} S |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
