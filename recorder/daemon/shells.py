"""One recording shell: its events become runs, which go to the keeper in order."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from recorder import clock
from recorder.capture.declarations import ShellVariables, active_environment
from recorder.capture.events import Event
from recorder.capture.modes import is_paused, terminal_links
from recorder.capture.runtime import ShellAddress
from recorder.daemon.edit_watch import Interval
from recorder.daemon.fifos import Fifos
from recorder.daemon.keeper import Keeper
from recorder.daemon.policy import PolicyFile
from recorder.daemon.private_jobs import PrivateJobs
from recorder.daemon.prompt_answers import PromptAnswers
from recorder.daemon.raw_output import RawOutput
from recorder.daemon.runs import UNSEEN, Run, judge, readable, uses_last_argument, with_place
from recorder.daemon.watching import Watching
from recorder.privacy.cleared import Cleared
from recorder.records import Command, Session, derived_id

SAVE_RUNNING_SECONDS = 1.0
_MOST_SAVES_PUT_OFF = 10
OUTPUT_WAIT_SECONDS = 2.5
"""How long after a command's end its output is waited for. A relay may need that long to find a new recorder."""


class Services(NamedTuple):
    run: Path
    policy: PolicyFile
    keeper: Keeper
    answers: PromptAnswers


class Shell:
    def __init__(self, address: ShellAddress, services: Services, jobs: PrivateJobs) -> None:
        """Raises OSError if its FIFOs cannot be opened."""
        self.address = address
        self.jobs = jobs
        self.runs: list[Run] = []
        self.has_exited = False
        self.cwd: str | None = None
        self._services = services
        self._keeper = services.keeper
        self._session = Session(address.session, 0, host=os.uname().nodename, shell=address.program, pid=address.pid)
        self._after_gap = True
        self._has_recorded = False
        self._follows_private = False
        self._last_number = self._last_start = 0
        self._variables = ShellVariables()
        self._told_project: tuple[str | None, str | None] | None = None
        self._sent_hint: tuple[int, str, Cleared[Command]] | None = None
        """Its command's number, its memory and the failure, until the shell's next event says if it was shown."""
        self._unrecorded: Interval | None = None
        self._watching = Watching(address, services.keeper, services.policy)
        self.fifos = Fifos(address, services.run)

    def read(self) -> None:
        for event in self.fifos.events():
            self._variables.learn(event)
            if (number := event.number("number")) is None:
                continue
            if event.kind == "start":
                self._watching.saw_start(event)
                self._start(event, number)
            elif event.kind == "end":
                self._end(event, number)
            elif event.kind == "shown" and self._sent_hint and self._sent_hint[0] == number:
                self._keeper.note_hint(*self._sent_hint[1:])
            self._sent_hint = None

    def find_run(self, number: int) -> Run | None:
        return next((run for run in self.runs if run.number == number), None)

    def advance(self, now: float) -> float | None:
        """Hand over the runs that are complete, and those that are due a save. Returns when to call again."""
        while self.runs and (run := self.runs[0]).has_ended and (not run.awaits_output or now >= run.due):
            self._finish(self.runs.pop(0))
            if self.runs:  # Only now is it known whether the one before opened a problem.
                self._keeper.begin(self.runs[0])
        if not self.runs or not ((run := self.runs[0]).has_ended or _needs_saving(run)):
            return None
        if now >= run.due and _puts_save_off(run):
            run.due, run.saves_put_off = now + SAVE_RUNNING_SECONDS, run.saves_put_off + 1
        elif now >= run.due:
            self.save_running()
        return run.due

    def save_running(self) -> None:
        for run in self.runs:
            if _needs_saving(run):
                run.due = time.monotonic() + max(SAVE_RUNNING_SECONDS, 20 * run.saving_seconds)
                run.saves_put_off = 0
                if self.jobs.may_print():
                    run.raw = None
                self._keeper.save(run)

    def forget(self, command_ids: set[str]) -> None:
        for run in self.runs:
            if run.command.id in command_ids:
                run.policy = run.raw = None

    def exit(self) -> None:
        """A command that is still running is kept, with no exit code."""
        self.read()
        self.has_exited = True
        self._watching.end()
        if self.runs and not (last := self.runs[-1]).has_ended:
            if not self._has_recorded and len(self.runs) == 1 and last.command.command.strip() in ("exit", "logout"):
                last.policy = None
            self._close(last, None, clock.now())
        self._end_unrecorded(clock.now())

    def tell_project(self, *, always: bool = True) -> None:
        linked = terminal_links(self._services.run, self.address.terminal)[0]
        if not always and self._told_project == (self.cwd, linked):
            return
        self._told_project = (self.cwd, linked)
        name = self._services.answers.project_name(self.cwd, linked)
        self.fifos.reply("linked" if linked else "project", self._last_number, name)

    def _start(self, event: Event, number: int) -> None:
        started_at = event.moment(clock.now())
        if 0 <= self._last_start - started_at < 1000:
            started_at = self._last_start + 1  # bash 4.4's clock is too coarse to keep pasted lines in order.
        self._last_start = started_at
        if self.runs and not (previous := self.runs[-1]).has_ended:
            previous.raw = None  # With its end lost, a prompt and the line typed at it may be in there.
            self._close(previous, None, started_at)
        self._after_gap |= number != self._last_number + 1
        self._last_number, self.cwd = number, event.fields.get("cwd") or None
        self._session = self._session._replace(started_at=self._session.started_at or started_at)
        policy = self._services.policy.current()
        if is_paused(self._keeper.paths, self.address.terminal, started_at):
            policy = None  # The pause began just as the hook sent this, or the hook cannot see it.
        try:
            verdict = judge(event, policy, self._variables.values or {})
        except Exception as error:
            self._keeper.log("a line could not be judged", error)
            verdict = UNSEEN
        if self._follows_private and not verdict.own and uses_last_argument(event):
            verdict = UNSEEN
        self._follows_private = verdict.action == "exclude"
        command = Command(
            readable(event.fields.get("line", "")),
            self._command_id(number),
            self._session.id,
            cwd=self.cwd,
            started_at=started_at,
            host=self._session.host,
            running=True,
            environment=None if self._variables.values is None else active_environment(self._variables.values),
        )
        linked_project, task = terminal_links(self._services.run, self.address.terminal)
        run = Run(number, command, verdict, self._session._replace(task=task), linked_project=linked_project)
        run.due = time.monotonic() + SAVE_RUNNING_SECONDS
        self.runs.append(run)
        is_mixed = self.jobs.note_start(event, started_at) or (verdict.resumes_job and bool(self.jobs))
        if not self.jobs:
            self._end_unrecorded(started_at)
        if policy is None or verdict.action == "exclude":
            if not verdict.own:
                self._begin_unrecorded(started_at, stays_near="incognito" in event.fields)
            return
        run.policy, run.awaits_secrets = policy, True
        run.command = with_place(command)._replace(after_gap=self._after_gap)
        run.learn_secrets(self._variables.values)
        self._after_gap = False
        has_output = self.address.capture == policy.settings.capture == "output" and "late" not in event.fields
        if has_output and verdict.action == "record" and not is_mixed:
            run.raw, run.awaits_output = RawOutput(policy.settings.output_limit_mb << 20), True
        if run is self.runs[0]:
            self._keeper.begin(run)

    def _end(self, event: Event, number: int) -> None:
        ended_at, status = event.moment(clock.now()), event.number("status")
        self._last_number, self.cwd = number, event.fields.get("cwd") or None
        run = self.find_run(number)
        if run is None or run.has_ended:
            # It began while recording was off, or under an earlier recorder.
            self.jobs.note_end(event, is_private=True)
            self._after_gap = True
            self._keeper.complete_stored(self._command_id(number), status, ended_at)
            self._answer(None)
            return
        if self.jobs.may_print():
            run.raw = None
        if run.gate and self.cwd and self.cwd != run.command.cwd and run.gate.excludes_path(self.cwd):
            run.policy = run.raw = None  # As after `cd -` or `z ssh`, where the line does not say where it leads.
        is_private = run.policy is None or run.verdict.action != "record"
        self.jobs.note_end(event, is_private)
        if is_private and not run.verdict.own:
            self.jobs.note_strays(self.address.pid, run.command.started_at, ended_at)
        if not self.jobs:
            self._end_unrecorded(ended_at)
        run.wants_hint, run.end_mark = bool(event.fields.get("waits")), event.fields.get("mark")
        self._close(run, status, ended_at)
        run.learn_secrets(self._variables.values)

    def _close(self, run: Run, status: int | None, ended_at: int) -> None:
        duration = max(0, ended_at - run.command.started_at)
        run.command = run.command._replace(exit=status, duration_ms=duration, running=False)
        run.has_ended, run.due = True, time.monotonic() + OUTPUT_WAIT_SECONDS
        run.awaits_output &= run.raw is not None

    def _finish(self, run: Run) -> None:
        if run.raw and run.awaits_output and run.command.exit is not None:
            run.raw = None  # Without its end marker, a prompt and what was typed at it may be in there.
        elif run.raw and run.end_mark is not None:
            run.raw.remove_end_mark(run.end_mark)
        self._has_recorded |= run.policy is not None
        try:
            if not self.has_exited:
                self._answer(run)
        finally:
            self._keeper.save(run)

    def _answer(self, run: Run | None) -> None:
        """The prompt may be waiting for the first reply."""
        if run and run.wants_hint and (found := self._services.answers.hint(run)):
            hint, failure = found
            self.fifos.reply("hint", run.number, hint.line)
            self._sent_hint = (run.number, hint.memory.id, failure) if hint.memory else None
        if self._services.policy.current() is None:
            self.fifos.reply("trouble", 0, "its settings file is broken")
        elif trouble := self._keeper.trouble:
            self.fifos.reply("trouble", 0, trouble)
        self.tell_project(always=run is None or run.wants_hint or run.verdict.own)

    def _command_id(self, number: int) -> str:
        return derived_id(self._session.id, number)

    def _begin_unrecorded(self, started_at: int, *, stays_near: bool) -> None:
        self._after_gap = True
        if self._unrecorded is None:
            self._unrecorded = self._keeper.edits.begin_unrecorded(started_at, stays_near=stays_near)
        self._unrecorded.folders.append(self.cwd or "/")

    def _end_unrecorded(self, ended_at: int) -> None:
        if self._unrecorded:
            self._unrecorded.folders.append(self.cwd or "/")
            self._unrecorded.end, self._unrecorded = ended_at, None
            self._keeper.sweep()


def _needs_saving(run: Run) -> bool:
    is_new = not run.is_stored or bool(run.raw and run.raw.has_news)
    return run.policy is not None and is_new and not (run.has_ended or run.is_queued)


def _puts_save_off(run: Run) -> bool:
    """Masking megabytes that are soon replaced would take a core from the flood. A query still saves them at once."""
    return run.raw is not None and run.raw.is_flood and run.saves_put_off < _MOST_SAVES_PUT_OFF
