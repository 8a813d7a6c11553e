"""One command as reasoning sees it: what it set out to do, and whether it failed."""

import re
from collections.abc import Callable
from functools import cached_property

from recorder.extract.commands import tools
from recorder.extract.commands.comparison import OTHER, Comparison, compare, is_within
from recorder.extract.commands.intent import Action, Intent, intent_of
from recorder.extract.diagnosis.diagnose import Diagnosis, diagnose
from recorder.extract.diagnosis.kinds import Stage
from recorder.extract.diagnosis.tool_output import Rank
from recorder.extract.error import Error
from recorder.records import Command

# Hang-up, Ctrl-C, a closed pipe, `kill`, and Ctrl-Z on macOS and Linux; an agent reports a killed command as negative.
_INTERRUPTIONS = frozenset({129, 130, 141, 143, 146, 148, -1, -2, -13, -15})
_CTRL_C = re.compile(r"(?:^|\n)\^C|KeyboardInterrupt\s*$")


class Step:
    """``read_output`` fetches the output of a command that was read back from the store."""

    def __init__(self, command: Command, read_output: Callable[[str], str | None] | None = None) -> None:
        self.command = command
        self.line = command.command.strip()
        self.folder = command.cwd or ""
        self._read_output = read_output

    @cached_property
    def intent(self) -> Intent:
        return intent_of(self.line)

    @cached_property
    def captured(self) -> str | None:
        """None where no output was captured."""
        return self._read_output(self.command.id) if self._read_output else self.command.output

    @property
    def output(self) -> str:
        return self.captured or ""

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        if not self.output:
            return None
        work = self.intent.work
        return diagnose(self.output, work[-1].program if work else "")

    @cached_property
    def error(self) -> Error:
        found = self.diagnosis
        # What is left on the screen when errors go to a file is no cause.
        silent = found and found.rank <= Rank.TROUBLE and any(action.writes for action in self.intent.work)
        return Error(None if silent else found, self.command.exit, self.folder)

    @cached_property
    def interrupted(self) -> bool:
        code = self.command.exit
        if not code or (self._read_output and self.command.signature):
            return False
        return code in _INTERRUPTIONS or bool(_CTRL_C.search(self.output[-3000:]))

    @cached_property
    def failed(self) -> bool:
        if self.command.exit is None or self.interrupted:
            return False
        if self._read_output and not self.command.exit:
            return bool(self.command.signature)
        return self.command.exit != 0 or self._hides_failure()

    @cached_property
    def culprit(self) -> Action | None:
        """The action of a failed line that failed. None where failing is an answer, as for grep."""
        actions = self.intent.actions
        if self.command.exit in (126, 127):
            named = [action for action in actions if action.program.lower() in self.error.message]
            return named[0] if named else actions[-1] if actions else None
        work = self.intent.work
        if len(work) > 1:
            if self.error.stage in (Stage.SYNTAX, Stage.COMPILE, Stage.LINK):
                work = [action for action in work if action.role == "build"] or work
            work = [action for action in work if self.error.cause.startswith(action.program + ":")] or work
        elif (
            work
            and self.command.exit == 1
            and not self.diagnosis
            and (self.intent.filters or actions[-1].role == "probe")
        ):
            return None  # `make | grep error` found nothing.
        return work[-1] if work else None

    def does(self, *roles: tools.Role) -> bool:
        return not self.intent.roles.isdisjoint(roles)

    def only_does(self, *roles: tools.Role) -> bool:
        return self.intent.roles.issubset(roles)

    def compared_with(self, failed: "Step", error: Error) -> tuple[Comparison, Action | None]:
        """How closely this line tries again what ``failed`` tried, and with which of its actions."""
        best: tuple[Comparison, Action | None] = (OTHER, None)
        if culprit := failed.culprit:
            for action in self.intent.actions:
                found = compare(culprit, failed.folder, action, self.folder, error)
                if found is not OTHER and found.closeness >= best[0].closeness:
                    best = (found, action)
        return best

    def shares_worktree(self, other: "Step") -> bool:
        mine, theirs = self.command, other.command
        if mine.project != theirs.project or (mine.host and theirs.host and mine.host != theirs.host):
            return False
        if mine.worktree and theirs.worktree:
            return mine.worktree == theirs.worktree
        return mine.session == theirs.session or self.is_near(other)

    def is_near(self, other: "Step") -> bool:
        """One's directory is, or is within, the other's."""
        return is_within(self.folder, other.folder) or is_within(other.folder, self.folder)

    def _hides_failure(self) -> bool:
        """Whether the output tells of a failure that the exit code does not, as after ``| tail``."""
        if not self.output or not any(mark in self.line for mark in ("|", ";", "\n", "sql")):
            return False
        work = [action for action in self.intent.work if action.role != "view"]
        if not any(action.status in ("piped", "ignored") or action.program in tools.FORGIVING for action in work):
            return False
        found = self.diagnosis
        if found is None or any(action.goal in ("logs", "log") for action in work):
            return False
        return (
            found.rank >= Rank.DIAGNOSTIC
            or (found.gave_up and found.rank > Rank.TROUBLE)
            or self._ends_in_trailer(found)
        )

    def _ends_in_trailer(self, found: Diagnosis) -> bool:
        return found.rank == Rank.TRAILER and bool(re.search(r"\b[1-9]\d* fail|\*\*\*|FAIL", found.cause))
