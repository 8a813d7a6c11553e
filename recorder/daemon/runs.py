"""One command, from its start to its end. The listening thread owns it, and gives the keeper snapshots."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from recorder.capture.events import Event
from recorder.daemon.policy import Policy
from recorder.daemon.raw_output import Piece, RawOutput
from recorder.privacy.exclusions.verdict import ShellState, Verdict
from recorder.privacy.gate import Gate
from recorder.privacy.masking.names import is_secret_name
from recorder.records import Command, Session
from recorder.shell_line.parse import parse_line
from recorder.store.projects.locators import project_root
from recorder.worktree.git_state import find_checkout, read_head

UNSEEN = Verdict("exclude", background=True, resumes_job=True)
"""For a line that the hook kept to itself. It may have done anything."""

_BEFORE_INDENT = re.compile(r"^(?! ).*(?<!\\)\n(?= +[^\s#])", re.MULTILINE)
_LAST_ARGUMENT = re.compile(r"\$\{?_\b")
_COMPUTED_VARIABLE = re.compile(r"""\b(\w{1,99})=["']?(?:\$\(|`)|\bread\b[^;&\n]{0,200}?(\w{1,99})\s*[;&<\n]""")


class Snapshot(NamedTuple):
    command: Command
    verdict: Verdict
    session: Session
    policy: Policy | None
    linked_project: str | None
    variables: Mapping[str, str]
    awaits_secrets: bool
    was_interrupted: bool
    has_lost_output: bool
    output: deque[Piece] | None
    """What has come since the last snapshot. None if no output is to be stored."""


@dataclass(eq=False)
class Run:
    number: int
    command: Command
    verdict: Verdict
    session: Session
    policy: Policy | None = None
    """With the secrets of the shell's variables. None if nothing of it is to be stored."""
    linked_project: str | None = None
    raw: RawOutput | None = None
    """None if its output is not to be stored."""
    awaits_output: bool = False
    """The relay has yet to report the end of its output."""
    awaits_secrets: bool = False
    """Until the shell sends its variables, the output cannot be masked."""
    wants_hint: bool = False
    end_mark: str | None = None
    has_ended: bool = False
    due: float = 0
    """When to save it while it runs, or to stop waiting for its output. Monotonic seconds."""
    saves_put_off: int = 0
    has_lost_output: bool = False
    """By a fault, and not to keep it private."""
    variables: Mapping[str, str] = field(default_factory=dict)
    is_stored: bool = False
    is_queued: bool = False
    """The keeper has yet to save its last snapshot."""
    saving_seconds: float = 0

    @property
    def gate(self) -> Gate | None:
        return self.policy and self.policy.gate

    def is_overdue(self, now: float) -> bool:
        return self.has_ended and self.awaits_output and now >= self.due

    def snapshot(self, *, takes_output: bool) -> Snapshot:
        status, raw = self.command.exit, self.raw
        return Snapshot(
            self.command,
            self.verdict,
            self.session,
            self.policy,
            self.linked_project,
            self.variables,
            self.awaits_secrets,
            was_interrupted=status is None or status > 128 or bool(raw and b"^C" in raw.recent[-2000:]),
            has_lost_output=self.has_lost_output or (self.awaits_output and raw is None and self.has_ended),
            output=raw.take() if raw and takes_output else None,
        )

    def learn_secrets(self, variables: Mapping[str, str] | None) -> None:
        if self.policy and variables is not None:
            self.variables = {**self.variables, **variables}  # Those that the line names come only at its start.
            self.policy = self.policy._replace(gate=self.policy.gate.with_variables(variables))
            self.awaits_secrets = not self.has_ended and _prints_computed_secret(self.command.command)


def judge(event: Event, policy: Policy | None, variables: Mapping[str, str]) -> Verdict:
    line = event.fields.get("line", "")
    if policy is None or not line.strip() or _has_space_led_command(line):
        return UNSEEN
    named = event.definitions
    state = ShellState(named["alias"], named["function"], variables, named["global_alias"], named["suffix_alias"])
    return policy.gate.judge(readable(line), event.fields.get("cwd"), state)


def uses_last_argument(event: Event) -> bool:
    """As in ``cat $_``, which may name what the line before was excluded for."""
    return bool(_LAST_ARGUMENT.search(event.fields.get("line", "")))


def with_place(command: Command) -> Command:
    """With its worktree and the state of git, as they are now."""
    if not command.cwd:
        return command
    checkout = find_checkout(command.cwd)
    branch, commit = read_head(checkout) if checkout else (None, None)
    return command._replace(worktree=project_root(command.cwd), git_branch=branch, git_commit=commit)


def readable(text: str) -> str:
    """A line need not be UTF-8, but the store's text must."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _has_space_led_command(line: str) -> bool:
    """zsh takes a pasted block as one line. Indentation within a loop, a string or a here-document hides nothing."""
    if line.lstrip("\n").startswith(" "):
        return True
    starts = islice(_BEFORE_INDENT.finditer(line[:20_000]), 20)
    return any(parse_line(line[: start.end()]).understood for start in starts)


def _prints_computed_secret(line: str) -> bool:
    """As in ``TOKEN=$(cat file); echo $TOKEN; sleep 9``, where the value is known only when the line has ended."""
    names = {first or second for first, second in _COMPUTED_VARIABLE.findall(line[:10_000])}
    return any(is_secret_name(name) and re.search(rf"\$\{{?{name}\b", line) for name in names)
