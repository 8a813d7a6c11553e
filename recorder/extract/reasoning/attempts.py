"""What was tried against an error, and did not help."""

from recorder.extract.commands.intent import WRITING
from recorder.extract.error import Error
from recorder.extract.reasoning.edit_relevance import Bearing, bearing
from recorder.extract.reasoning.fix import Fix
from recorder.extract.reasoning.remedies import Fit, fit
from recorder.extract.reasoning.step import Step
from recorder.extract.reasoning.trail import Edit, Trail
from recorder.records import FileChange


def failed_attempts(trail: Trail, error: Error, fix: Fix) -> list[tuple[str, Step]]:
    """Each as it is shown, with the command that it comes from. An edit is followed by the run that it did not cure."""
    first, earlier = trail.first, set(trail.earlier)
    runs = {run.command.id for run in trail.runs}
    needed = {step.line for step in fix.steps} | {f"edit {edit.path}" for edit in fix.edits if not edit.recent}
    attempts: dict[str, Step] = {}
    edited = False
    for step in trail.steps:
        for change in step.command.edits if step in earlier else ():
            if _bears(change, error, first):
                edited = True
                attempts.setdefault(f"edit {change.path}", step)
        if step.command.id in runs:
            tried, edited = edited or not _only_looks_closer(step, first), False
        else:
            tried = (not step.does("build") if step.failed else step in earlier) and _was_a_remedy(step, error, first)
        if tried:
            attempts.setdefault(step.line, step)
    return [(text, step) for text, step in attempts.items() if text not in needed]


def _bears(change: FileChange, error: Error, failed: Step) -> bool:
    return bearing(Edit(change.path, change.diff, (), False), error, failed) >= Bearing.POSSIBLE


def _only_looks_closer(step: Step, first: Step) -> bool:
    """The same again, at most with its output shown differently."""
    mine, theirs = ([action._replace(status="own", writes=()) for action in run.intent.work] for run in (step, first))
    return mine == theirs


def _was_a_remedy(step: Step, error: Error, failed: Step) -> bool:
    if step.command.changes and step.intent.effects and step.only_does(*WRITING):
        return not step.does("restore") and any(_bears(change, error, failed) for change in step.command.changes)
    fetches = failed.does("record", "sync") and any(action.goal == "fetch" for action in step.intent.effects)
    return fetches or step.does("install", "service", "stop", "permit") or fit(step, error, failed) >= Fit.POSSIBLE
