"""Recognising a test that was written to fail."""

from collections.abc import Sequence

from recorder.extract.diagnosis.kinds import Stage
from recorder.extract.reasoning.diffs import changed_lines
from recorder.extract.reasoning.step import Step
from recorder.extract.vocabulary import is_prose, is_test_file, names_file, stem_of, telling_words
from recorder.records import FileChange


def was_written_to_fail(failed: Step, before: Sequence[Step]) -> bool:
    """Whether the failure is in lines of a test that were added since anything last ran or was committed."""
    error = failed.error
    if error.stage in (Stage.LAUNCH, Stage.SYNTAX) or error.kind in ("connection", "permission", "busy", "variable"):
        return False
    changes = list(failed.command.edits)
    for step in reversed(before):
        if any(action.role not in ("write", "editor", "format") for action in step.intent.effects):
            break
        changes += [*step.command.changes, *step.command.edits]
        changes += [
            FileChange(path) for action in step.intent.effects for path in action.writes if not step.command.changes
        ]
    changes = [change for change in changes if not is_prose(change.path)]
    tests = [change for change in changes if _adds_test(change)]
    return len(tests) == len(changes) and any(_is_what_fails(change, failed) for change in tests)


def _adds_test(change: FileChange) -> bool:
    if change.diff is None:
        return is_test_file(change.path)
    added, removed = changed_lines(change.diff, "+"), changed_lines(change.diff, "-")
    return len(added) > len(removed) and (is_test_file(change.path) or any("#[test]" in line for line in added))


def _is_what_fails(change: FileChange, failed: Step) -> bool:
    error = failed.error
    if change.diff is None:
        return any(
            names_file(mention, change.path) or stem_of(mention) == stem_of(change.path)
            for mention in error.files_nearby
        )
    added = changed_lines(change.diff, "+")
    words = error.subject | telling_words(" ".join(error.tests))
    return (
        any(len(line.strip()) > 8 and line.strip() in error.context for line in added)
        or bool(words & telling_words("\n".join(added)))
        or any(names_file(mention, change.path) for mention in error.files)
    )
