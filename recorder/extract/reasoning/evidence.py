"""What a later run says about a problem."""

import re
from difflib import SequenceMatcher

from recorder import clock
from recorder.extract.commands.comparison import Comparison
from recorder.extract.commands.intent import Action
from recorder.extract.diagnosis.kinds import Stage
from recorder.extract.diagnosis.tool_output import Rank
from recorder.extract.error import Error
from recorder.extract.reasoning.diffs import changed_lines
from recorder.extract.reasoning.filters import would_show
from recorder.extract.reasoning.step import Step
from recorder.extract.reasoning.tallies import runs_fewer_tests, totals_of
from recorder.extract.reasoning.trail import Trail
from recorder.extract.vocabulary import is_test_file, language_of, names_file, shared_words, stem_of, telling_words

_TELLING_LENGTH = 24
_SUCCESS = re.compile(r"(?i)\b(?:[1-9]\d* passed|passing|success\w*|ok|pass|finished|built|0 failures)\b")
_READY = re.compile(r"(?i)\b(?:listening|serving|ready|started|running (?:on|at)|compiled successfully)\b|https?://")
_FINITE = ("test", "build", "check", "install", "format", "record", "sync")
_SURROUNDINGS = ("dependency", "connection", "permission", "busy", "variable", "schema", "file")
_SKIP = re.compile(r"\.[Ss]kip\b|^\s*skip\b|\bxfail\b|\bx(?:it|describe)\b|@Disabled|@Ignore|#\[ignore", re.MULTILINE)
_IN_SCRIPT = re.compile(r"(\S*[./]\S+): (?:line )?\d+: ")
_FILLING = re.compile(r"[\d\s]|\\[nrt]")
_VALUE = re.compile(r"""'[^']*'|"[^"]*"|-?\d[\d.]*""")


def shows(step: Step, error: Error) -> bool:
    """Whether the error is anywhere in this run's output."""
    found = step.diagnosis
    if not (found and error.diagnosis):
        return False
    if not step.failed and error.diagnosis.rank < Rank.FAILED_TEST:  # A mere guess at the cause may be in any run.
        return False
    if found.message == error.message:
        return found.signature == error.signature
    short, long = sorted((found.message, error.message), key=len)
    after_progress = len(short) > _TELLING_LENGTH and long.endswith(" " + short)  # Both were on one line of the screen.
    return found.signature == error.signature or after_progress or error.message in found.errors


def proves(step: Step, action: Action, failed: Step, error: Error) -> bool:
    """Whether a run that did not fail shows that the error is gone."""
    if action.status in ("ignored", "background") or shows(step, error):
        return False
    if step.command.exit != 0:  # Still running, or stopped by hand: only a server proves anything that way.
        outlasted = (step.command.duration_ms or 0) > 2 * (failed.command.duration_ms or 0) + clock.SECOND
        said_more = bool(step.output.replace("^C", "").strip()) and step.output[:200] not in failed.output
        at_start = error.stage < Stage.RUN or error.kind in _SURROUNDINGS
        ready = bool(_READY.search(step.output)) and not _READY.search(failed.output)
        return action.role not in _FINITE and (ready or (outlasted and said_more and at_start and step.interrupted))
    if (error.tests or action.role == "test") and runs_fewer_tests(step.output, failed.output):
        return False
    if action.status == "piped":  # The exit code is another command's, so only the output can tell.
        shown_alike = step.intent.filters == failed.intent.filters and step.line.count(">") <= failed.line.count(">")
        seen_alike = shown_alike and error.diagnosis is not None
        verdicts = set(_SUCCESS.findall(step.output[-400:])) - set(_SUCCESS.findall(failed.output[-200:]))
        tests = action.role == "test" or totals_of(step.output) is not None
        tally = tests and bool(_SUCCESS.search(step.output[-400:]))
        return step.captured is not None and (seen_alike or tally or bool(verdicts) or would_show(step, failed, error))
    return True


def still_fails(step: Step, error: Error, comparison: Comparison) -> bool:
    """Whether a run that exited 0 has the error all the same, or was started so that it carries on after errors."""
    found = step.diagnosis
    carried_on = comparison.relation == "variant" and found and found.gave_up and found.rank >= Rank.CAUSE
    return bool(carried_on) or shows(step, error)


def dodges_the_error(trail: Trail) -> bool:
    return trail.left_the_failing_code or _skips_a_test(trail) or _builds_without_sanitizer(trail)


def _builds_without_sanitizer(trail: Trail) -> bool:
    if "Sanitizer" not in trail.first.error.cause:
        return False
    builds = (action for step in [*trail.recent, trail.last] for action in step.intent.effects)
    by_hand = [action for action in builds if action.program == "gcc"]
    return bool(by_hand) and not any(word.startswith("-fsanitize") for word in by_hand[-1].words)


def _skips_a_test(trail: Trail) -> bool:
    for edit in trail.edits:
        added, removed = ("\n".join(changed_lines(edit.diff or "", sign)) for sign in "+-")
        if is_test_file(edit.path) and len(_SKIP.findall(added)) > len(_SKIP.findall(removed)):
            return True
    return False


def is_same_trouble(old: Error, new: Error) -> bool:
    """Whether a different error is the old one in another guise: the same check, failing with other values."""
    if old.tests and old.tests <= new.tests and old.kind not in _SURROUNDINGS and new.stage >= old.stage == Stage.RUN:
        return True
    if old.tests and new.tests:
        return False
    if old.kind == "dependency" and new.kind == "file":  # It is looked for somewhere else, and still not found.
        return any(name in new.cause.lower() for name in re.findall(r"'\w{3,}'", old.message)[:1])
    if old.kind == "assertion" == new.kind:
        alike = _VALUE.sub("", old.message) == _VALUE.sub("", new.message)
        return alike or SequenceMatcher(None, old.message, new.message).ratio() > 0.6
    return _FILLING.sub("", old.message) == _FILLING.sub("", new.message)


def is_refused_alike(old: Error, new: Error) -> bool:
    """As in "cannot rebase: …", where only the reason has changed."""
    refusal, colon, _ = old.message.partition(": ")
    return bool(colon) and " " in refusal and new.message.startswith(refusal + colon)


def fails_the_same_tests(old: Error, new: Error) -> bool:
    return bool(old.tests) and old.tests == new.tests and is_same_trouble(old, new)


def was_brought_in(old: Error, new: Error, trail: Trail) -> bool:
    """Whether the new error is in a line that the attempt at the old one wrote."""
    if new.stage > old.stage:
        return False
    for edit in trail.edits:
        if not edit.is_handmade or edit.supplies(old):
            continue
        added, removed = (changed_lines(edit.diff or "", sign) for sign in "+-")
        written = {line.strip() for line in added} - {line.strip() for line in removed}
        if any(len(line) > 8 and line in new.context for line in written):
            return True
        new_text, old_text = "".join(added).lower(), "".join([*removed, old.context]).lower()
        if any(name in new_text and name not in old_text for name in re.findall(r"'(\w{3,})'", new.message)):
            return True
    return False


def may_hide(old: Error, new: Error, trail: Trail) -> bool:
    """Whether the new error stops the work before the old one could show."""
    if (old.tests and new.tests) or _was_there_all_along(old, new, trail):
        return False
    if old.stage == Stage.RUN and old.kind in _SURROUNDINGS and not old.tests:
        return new.stage <= Stage.SYNTAX
    tests_did_not_run = bool(old.tests) and not new.tests
    lost_footing = old.kind == "assertion" and new.kind in _SURROUNDINGS
    return new.stage < old.stage or (new.stage == old.stage and (tests_did_not_run or lost_footing))


def _was_there_all_along(old: Error, new: Error, trail: Trail) -> bool:
    """A build or a script now fails in code that nobody has touched, which it had not reached."""
    if new.stage == Stage.LAUNCH and (script := _IN_SCRIPT.match(new.cause)):
        return not any(names_file(script[1], edit.path) for edit in trail.edits)
    outside_code = trail.first.does("build") and old.stage == Stage.RUN and not (old.tests or _names_in(old))
    return outside_code and bool(_names_in(new)) and not any(language_of(edit.path) for edit in trail.edits)


def variant_got_further(old: Error, new: Error, comparison: Comparison) -> bool:
    """A command that was changed and fails differently is mostly just another wrong guess."""
    if comparison.moved:
        return new.kind != "file" and (old.lacks_project or new.kind != "dependency")
    blames_the_change = any(word.startswith("--") and word in new.cause for word in comparison.added)
    if new.kind in ("usage", "typo") or new.stage < old.stage or blames_the_change:
        return False
    if old.kind in _SURROUNDINGS and new.kind == "assertion":
        return True
    if old.kind == "dependency" and new.kind == "other" and (old.subject & _names_in(new) or new.stage == Stage.LINK):
        return True  # What could not be found has been, and now fails in its own right.
    asked_for = shared_words(old.subject, telling_words(" ".join(comparison.added))) - new.subject
    return (old.stage < new.stage and new.kind != "file") or (bool(asked_for) and new.kind != old.kind)


def _names_in(error: Error) -> set[str]:
    return {stem_of(path) for path in error.files_nearby if language_of(path)}


def ends_conflict(step: Step) -> bool:
    """A merge, a rebase or a pick is not run again: it is committed or continued."""
    return any(a.program == "git" and (a.goal == "commit" or "--continue" in a.words) for a in step.intent.effects)


def abandons_conflict(step: Step) -> bool:
    return any(a.program == "git" and {"--abort", "--hard", "--skip"} & set(a.words) for a in step.intent.effects)
