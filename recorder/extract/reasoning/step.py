"""One command as reasoning sees it: what it set out to do, and whether it failed."""

import posixpath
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
from recorder.extract.reasoning.task_runners import delegated_jobs, ran_the_same_tests, repeats_its_jobs
from recorder.records import Command

# Hang-up, Ctrl-C, a closed pipe, `kill`, and Ctrl-Z on macOS and Linux; an agent reports a killed command as negative.
_INTERRUPTIONS = frozenset({129, 130, 141, 143, 146, 148, -1, -2, -13, -15})
_ALREADY_SO = re.compile(
    r"(?:^|\n)(?:nothing to commit, working tree clean|mkdir: .*File exists|.*\bkill\b.*[Nn]o such process)\s*$"
)
_RESTORED = re.compile(r"Updated \d+ paths? from")
_COMMIT_MESSAGE = re.compile(r"(?i)commit[- ]?(?:msg|message|lint)|\bsubject\b")
_NPM_BANNER = re.compile(r"> \S+@\d\S* \S+\n")
_QUOTES = str.maketrans("", "", "'\"\\")
_CTRL_C = re.compile(r"(?:^|\n)(?:\^C|signal: interrupt\n)|KeyboardInterrupt\s*$")


class Step:
    """``read_output`` fetches the output of a command that was read back from the store."""

    def __init__(self, command: Command, read_output: Callable[[str], str | None] | None = None) -> None:
        self.command = command
        self.line = command.command.strip()
        self.folder = command.cwd or ""
        self._read_output = read_output

    @cached_property
    def intent(self) -> Intent:
        intent = intent_of(self.line)
        if intent.roles == {"switch"} and _RESTORED.match(self.output):  # `git checkout src` could name a branch.
            actions = (
                action._replace(role="restore") if action in intent.effects else action for action in intent.actions
            )
            return Intent(tuple(actions), intent.filters)
        return intent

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
        if len(work) == 1 and _ALREADY_SO.search(self.output[-300:]):
            return None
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
        elif not work and len(actions) == 1 and actions[0].goal and self.error.kind in ("permission", "connection"):
            return actions[0]  # `docker ps` could not even ask.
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
            if best[0] is OTHER and self.may_be_another_name_for(failed):
                return self._compared_by_output(failed, culprit, error)
            if best[0] is OTHER and (job := self._job_that_includes(failed, culprit)):
                return Comparison("same"), job
            if best[0] is OTHER and (job := self._default_task_that_includes(failed, culprit, error)):
                return Comparison("same"), job
        if best[0].relation == "partial" and best[1] and self._leaves_nothing_out(best[1], failed, error):
            return Comparison("same"), best[1]
        if best[0].relation == "same" and self.line != failed.line and self._respells(failed, error):
            return Comparison("variant"), best[1]
        return best

    def _leaves_nothing_out(self, action: Action, failed: "Step", error: Error) -> bool:
        """``rspec spec`` only looks narrower than ``rspec``: it takes in the failed test, and as many others."""
        if not (action.role == "test" and len(action.words) == 1 and self.folder == failed.folder):
            return False
        chosen = posixpath.normpath(action.words[0])
        takes_in = any(is_within(posixpath.normpath(name), chosen) for name in error.files_nearby)
        return takes_in and ran_the_same_tests(self.output, failed.output)

    def _respells(self, failed: "Step", error: Error) -> bool:
        """Whether the error was about what mostly makes no difference: quoting, or a commit's message."""
        if error.cause.startswith(("zsh:", "bash:")):
            return self.line.translate(_QUOTES) == failed.line.translate(_QUOTES)
        return self.does("record") and bool(_COMMIT_MESSAGE.search(error.cause))

    def _job_that_includes(self, failed: "Step", culprit: Action) -> Action | None:
        """The same task at the top of a workspace, if its output shows that it went into the package that failed."""
        job = (culprit.program, culprit.goal, "")
        action = next((a for a in self.intent.work if (a.program, a.goal, a.place) == job), None)
        if not (action and action.words in ((), ("--workspaces",)) and is_within(failed.folder, self.folder)):
            return None
        package = posixpath.normpath(posixpath.join(failed.folder, culprit.place))
        signs = [*_NPM_BANNER.findall(failed.output[:300]), f"Entering directory '{package}'"]
        return action if package != self.folder and any(sign in self.output for sign in signs) else None

    def _default_task_that_includes(self, failed: "Step", culprit: Action, error: Error) -> Action | None:
        """``rake`` after ``rake test``, or the reverse, if its output shows that it did the work that had failed."""
        work = self.intent.work
        if len(work) != 1 or self.folder != failed.folder or culprit.program not in tools.TASK_RUNNERS:
            return None
        action = work[0]
        mine, theirs = ((a.program, a.words, a.setup, a.place) for a in (action, culprit))
        if (action.goal and culprit.goal) or mine != theirs:
            return None
        if error.tests:
            return action if ran_the_same_tests(self.output, failed.output) else None
        return action if repeats_its_jobs(self.output, failed.output, error.cause) else None

    def may_be_another_name_for(self, failed: "Step") -> bool:
        """One of the two is a task runner, and the other may be what it runs, or another task that runs the same."""
        culprit, work = failed.culprit, self.intent.work
        if not (culprit and len(work) == 1 and self.folder == failed.folder):
            return False
        if work[0].program == culprit.program:
            return culprit.program == "npm" and not (culprit.words or culprit.place or work[0].words or work[0].place)
        runners = [action for action in (culprit, work[0]) if action.program in tools.TASK_RUNNERS]
        same_role = culprit.role == work[0].role or (bool(failed.error.tests) and work[0].role == "test")
        runs_script = any(action.script and action.setup for action in (culprit, work[0]))
        return len(runners) == 1 and (same_role or runs_script) and not (runners[0].words or runners[0].place)

    def _compared_by_output(self, failed: "Step", culprit: Action, error: Error) -> tuple[Comparison, Action | None]:
        action = self.intent.work[0]
        if culprit.program in tools.TASK_RUNNERS:
            jobs = failed.delegated
            own = self.delegated if action.program == culprit.program else [action]
            pairs = [(jobs[0], job) for job in own] if len(jobs) == 1 else []
        else:
            pairs = [(culprit, job) for job in self.delegated]
        bare = [(old._replace(setup=frozenset()), new._replace(setup=frozenset())) for old, new in pairs]
        same = any(compare(old, self.folder, new, self.folder, error).relation == "same" for old, new in bare)
        if same or (error.tests and not action.words and not pairs and ran_the_same_tests(self.output, failed.output)):
            return Comparison("same"), action
        return OTHER, None

    @cached_property
    def delegated(self) -> list[Action]:
        return delegated_jobs(self.output)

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
        return found.rank == Rank.TRAILER and bool(
            re.search(r"\b[1-9]\d* (?:fail|error)|(?i:fail\w*)[ :=]+[1-9]|\*\*\*|FAIL", found.cause)
        )
