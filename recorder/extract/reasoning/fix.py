"""Of all that was done between a failure and a passing run, what fixed it."""

import posixpath
from typing import NamedTuple

from recorder.extract.commands.comparison import Comparison, is_within
from recorder.extract.commands.intent import WRITING
from recorder.extract.commands.tools import Role
from recorder.extract.diagnosis.kinds import Stage
from recorder.extract.error import Error
from recorder.extract.reasoning.edit_relevance import Bearing, bearing, first_halves, most_relevant
from recorder.extract.reasoning.remedies import Fit, action_fit, fit, lacks_build_product
from recorder.extract.reasoning.step import Step
from recorder.extract.reasoning.trail import Edit, Trail
from recorder.extract.vocabulary import is_lock_file, is_test_file, names_file, shared_words, telling_words

_MOST_GUESSES = 2
_MOST_REMEDIES = 6
"""With more commands than these that could each be the fix, none is named."""
# They carry an earlier edit to where it takes effect.
_CARRIERS: tuple[Role, ...] = ("build", "install", "service", "env", "record", "prepare")


class Fix(NamedTuple):
    steps: tuple[Step, ...] = ()
    edits: tuple[Edit, ...] = ()
    certain: bool = False
    """Something ties it to the error, beyond having happened in between."""
    unexplained: bool = False
    """Nothing is named, but something happened that may have been the fix."""

    @property
    def found(self) -> bool:
        return bool(self.steps or self.edits)

    @property
    def only_writes_code(self) -> bool:
        """As when a test was written first: nothing was installed or set up, and the test itself was not at fault."""
        return all(step.only_does(*WRITING) for step in self.steps) and not all(
            is_test_file(e.path) for e in self.edits
        )


def find_fix(trail: Trail, error: Error, comparison: Comparison) -> Fix:
    fits = _command_fits(trail, error)
    bearings = _edit_bearings(trail, error, fits)
    edits = most_relevant(bearings, error, trail)
    sure_of_edits = any(bearings[edit] >= Bearing.RELATED for edit in edits)
    edits = [*first_halves(edits, trail), *edits]

    # A command that wrote to the worktree stands or falls with what it wrote.
    commands = {step: found for step, found in fits.items() if not (step.command.changes and step.only_does(*WRITING))}
    best = max(commands.values(), default=Fit.NONE)
    steps = [step for step, found in commands.items() if found == best >= Fit.POSSIBLE]
    if edits:
        steps = [step for step in steps if _counts_beside(step, best, edits, error, sure_of_edits)]
        if best == Fit.NATURAL and steps and not sure_of_edits and not carried_by(steps, edits):
            edits = []
    certain = sure_of_edits or (best >= Fit.LIKELY and bool(steps))

    # The order of arguments matters to a linker, and seldom otherwise.
    merely_retyped = comparison.reordered and bool(steps) and error.stage != Stage.LINK and error.kind != "usage"
    changed = _changed_command(trail, error, comparison, fixed_otherwise=bool(edits) or certain or merely_retyped)
    if changed and not certain:
        steps = []
        edits = [] if _answers(comparison, error) or comparison.moved else edits
    if len({step.line for step in steps}) > (_MOST_REMEDIES if best == Fit.NATURAL else _MOST_GUESSES):
        return Fix(unexplained=True)
    steps += changed or ([] if steps or edits else _slow_starts(trail, error))
    steps += [author for edit in edits for author in _recent_authors(edit, trail, error)]
    steps += _prerequisites(steps, trail)
    edits += [edit for edit in trail.edits if edit not in edits and _is_product(edit, steps, error)]
    edits = [edit for edit in edits if not _was_moved_away(edit)]
    unexplained = best > Fit.NONE or bool(bearings) or any(map(_is_unseen_change, fits))
    unexplained |= any(_was_rewritten_by_a_run(edit, error, trail) for edit in trail.edits)
    in_order = tuple(step for step in [*trail.steps, trail.last] if step in steps)
    return Fix(in_order, tuple(edits), certain or bool(changed), unexplained)


def _command_fits(trail: Trail, error: Error) -> dict[Step, Fit]:
    """Of the commands since the last failure. One that came before it has shown that it does not help."""
    last, undone = trail.last, _undone(trail.steps)
    standing = (step for step in trail.recent if _took_effect(step, last) and step not in undone)
    fits = {step: fit(step, error, trail.first) for step in standing}
    fits |= {step: Fit.LIKELY for step, found in fits.items() if found == Fit.POSSIBLE and _was_looked_up(step, trail)}
    if len(last.intent.effects) > 1:  # `pip install x && pytest`
        known = {action._replace(status="own") for run in trail.runs for action in run.intent.effects}
        new = [action for action in last.intent.effects[:-1] if action._replace(status="own") not in known]
        fits[last] = max((action_fit(action, error, trail.first) for action in new), default=Fit.NONE)
    return fits


def _was_looked_up(step: Step, trail: Trail) -> bool:
    """It sets a variable whose name the user has come across while looking into the failure."""
    names = [word.partition("=")[0] for action in step.intent.effects if action.role == "env" for word in action.words]
    looks = [look for look in trail.steps[: trail.steps.index(step)] if not look.intent.effects] if names else []
    return any(len(name) > 3 and name.isupper() and name in look.output for name in names for look in looks[-10:])


def _edit_bearings(trail: Trail, error: Error, fits: dict[Step, Fit]) -> dict[Edit, Bearing]:
    standing = (edit for edit in trail.edits if edit.diff != "" and edit.is_handmade and not _was_relocked(edit))
    bearings = {edit: bearing(edit, error, trail.first) for edit in standing}
    return {
        edit: found for edit, found in bearings.items() if found and (edit.recent or _is_carried(edit, found, fits))
    }


def _was_relocked(edit: Edit) -> bool:
    """A lock file that a tool keeps in step with its manifest."""
    return is_lock_file(edit.path) and all(author and author.only_does("run") for author in edit.authors)


def _counts_beside(step: Step, fitness: Fit, edits: list[Edit], error: Error, sure_of_edits: bool) -> bool:
    """Whether a command is part of the fix although there are edits to explain it."""
    if step.only_does("build"):  # Rebuilding after an edit is routine, unless it had been forgotten.
        return not any(edit.recent for edit in edits) or (lacks_build_product(error) and not sure_of_edits)
    if fitness == Fit.NATURAL or carried_by([step], edits) or (fitness == Fit.LIKELY and error.kind == "dependency"):
        return True
    return not sure_of_edits and error.stage == Stage.RUN and (error.kind != "assertion" or step.does("env"))


def carried_by(steps: list[Step], edits: list[Edit]) -> bool:
    """Whether one of the commands reads one of the files, as ``pip install -r`` does."""
    words = [word for step in steps for action in step.intent.effects for word in action.words]
    return any(names_file(word, edit.path) for word in words for edit in edits)


def _took_effect(step: Step, last: Step) -> bool:
    # A variable set in one terminal does nothing for another.
    in_reach = step.command.session == last.command.session or not step.only_does("env")
    return bool(step.intent.effects) and not step.failed and in_reach


def _undone(steps: list[Step]) -> set[Step]:
    """Each ``export`` or install that was replaced or taken back, and the command that took it back."""
    given: dict[str, Step] = {}
    undone = set()
    for step in steps:
        for action in step.intent.effects if step.does("env", "install") else ():
            for name in (word.partition("=")[0] for word in action.words if not word.startswith("-")):
                if action.program != "unset" and action.goal not in ("uninstall", "remove"):
                    if action.program == "export" and name in given and "$" not in step.line:
                        undone |= {given[name]} if given[name].line.count("=") == 1 else set()
                    given[name] = step
                elif name in given:
                    undone |= {step, given.pop(name)}
    return undone


def _is_carried(edit: Edit, found: Bearing, fits: dict[Step, Fit]) -> bool:
    """An edit that did nothing until it was built, staged or installed."""
    carriers = [step for step, fitness in fits.items() if fitness > Fit.UNKNOWN and step.does(*_CARRIERS)]
    rebuilt = any(step.does("build", "service", "record") for step in carriers)
    rebuilt |= any(a.goal == "clean" and a.program == "make" for step in fits for a in step.intent.effects)
    installed = found == Bearing.RELATED and any(step.does("install") for step in carriers)
    return carried_by(carriers, [edit]) or installed or (rebuilt and found >= Bearing.POSSIBLE)


def _is_unseen_change(step: Step) -> bool:
    return step.does("editor") and not step.command.changes


def _was_rewritten_by_a_run(edit: Edit, error: Error, trail: Trail) -> bool:
    """As a snapshot is. No fix is known, yet the failure was not flaky."""
    by_a_run = any(author and author.does("test", "check") and not author.failed for author in edit.authors)
    return by_a_run and edit.diff != "" and bearing(edit, error, trail.first) >= Bearing.RELATED


def _is_product(edit: Edit, steps: list[Step], error: Error) -> bool:
    """A manifest that a command of the fix rewrote, or the file that a formatter was asked to."""
    authors = [author for author in edit.authors if author and author in steps]
    if not authors or not edit.diff or is_lock_file(edit.path):
        return False
    if all(author.does("format") for author in authors):
        return posixpath.basename(edit.path) in error.context
    picks = any(action.goal in ("revert", "cherry-pick") for author in authors for action in author.intent.effects)
    return any((picks or author.does("install", "prepare")) and len(author.command.changes) <= 2 for author in authors)


def _was_moved_away(edit: Edit) -> bool:
    """The old name of a file, which the command and the new name say enough about."""
    author = edit.authors[-1]
    moves = [a for a in author.intent.effects if "mv" in (a.program, a.goal)] if author else []
    return any(names_file(word, edit.path) for move in moves for word in move.words[:-1])


def _recent_authors(edit: Edit, trail: Trail, error: Error) -> list[Step]:
    maker = edit.authors[0]
    if maker and maker in trail.recent and edit.supplies(error):
        return [maker]  # What was done to the missing file once it was there did not bring it about.
    authors = [
        author for author in edit.authors if author and author.does(*WRITING, "run", "stash") and not author.failed
    ]
    undone = max((n + 1 for n, author in enumerate(authors[:-1]) if author.does("restore", "stash")), default=0)
    recent = [author for author in authors[undone:] if author in trail.recent or author is trail.last]
    if len(edit.authors) > 1:
        recent = [author for author in recent if not author.does("restore", "stash")]
    return recent if edit.recent else authors


def _answers(comparison: Comparison, error: Error) -> bool:
    """Whether what a command gained is something that the error asked for."""
    added = " ".join(comparison.added)
    return bool(shared_words(error.subject, telling_words(added))) or any(
        len(word) > 3 and word.partition("=")[0] in error.context for word in comparison.added
    )


def _changed_command(trail: Trail, error: Error, comparison: Comparison, *, fixed_otherwise: bool) -> list[Step]:
    """The change of directory, or the passing line itself if the way that it was run is part of the fix."""
    last = trail.last
    if comparison.moved and (error.lacks_project or not fixed_otherwise):
        moves = [step for step in trail.recent if step.command.session == last.command.session and not step.failed]
        moves = [step for step in moves if any(action.role == "move" for action in step.intent.actions)]
        here = moves[-1:] if last.folder != trail.runs[-1].folder else []
        return [*here, last] if comparison.added or not here else here
    if comparison.relation == "variant" and (comparison.added or not fixed_otherwise):
        return [last]
    # Leaving a file out can itself be the fault, as in `go run main.go`.
    return [last] if comparison.broader and error.stage < Stage.RUN and not fixed_otherwise else []


def _slow_starts(trail: Trail, error: Error) -> list[Step]:
    """A server that was started, and was not yet listening at the next try."""
    if error.kind != "connection":
        return []
    return [step for step in trail.earlier if not step.failed and fit(step, error, trail.first) == Fit.NATURAL][-1:]


def _prerequisites(steps: list[Step], trail: Trail) -> list[Step]:
    """What made something that the fix uses (``cp .env.example .env``), or put to use what it made (``activate``)."""
    others = [step for step in trail.steps if step.does("write", "install", "env") and not step.failed]
    makers = [other for other in others if _made(other) and any(_uses(step, other) for step in steps)]
    users = [other for other in others if other.does("env") and any(_uses(other, step) for step in steps)]
    return makers + [user for user in users if user in trail.recent]


def _made(step: Step) -> list[str]:
    makers = (a for a in step.intent.effects if a.program in ("cp", "mkdir", "ln") or "venv" in (a.program, a.goal))
    return [posixpath.normpath(action.words[-1]) for action in makers if action.words]


def _uses(user: Step, maker: Step) -> bool:
    words = [word for action in user.intent.actions for word in (*action.words, *action.setup, action.script) if word]
    used = any(is_within(posixpath.normpath(word), path) for path in _made(maker) for word in words)
    return used and user.command.started_at > maker.command.started_at
