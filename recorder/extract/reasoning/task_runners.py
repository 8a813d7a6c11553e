"""``npm test`` and ``jest`` can be one job under two names. Only what they print can tell."""

import re

from recorder.extract.commands.intent import Action, intent_of
from recorder.extract.reasoning.tallies import totals_of

_ECHO = re.compile(r"^(?:[>$] )?([a-z./][^\n:@]{0,200})$", re.MULTILINE)  # Not npm's banner.
_ECHOES_WITHIN = 1000
_JOBS = ("test", "build", "check")


def delegated_jobs(output: str) -> list[Action]:
    """The commands that a task runner echoed before it ran them."""
    lines = _ECHO.findall(output[:_ECHOES_WITHIN])[:8]
    actions = (action for line in lines for action in intent_of(line).actions)
    return [action for action in actions if _is_job(action)]


def _is_job(action: Action) -> bool:
    """Any line of prose parses as a command to run, so only a script with its interpreter is taken for one."""
    is_script = action.role == "run" and bool(action.script and action.setup)
    return (action.role in _JOBS and action.program != "npm") or is_script


def repeats_its_jobs(output: str, failed_output: str, cause: str) -> bool:
    """Whether a task echoed every command that a failed one had echoed before its error."""
    lines = failed_output.partition(cause.partition("\n")[0])[0]
    jobs = delegated_jobs(lines) if len(lines) < min(len(failed_output), _ECHOES_WITHIN) else []
    echoed = set(_ECHO.findall(lines))
    return bool(jobs) and echoed <= set(_ECHO.findall(output))


def ran_the_same_tests(output: str, other_output: str) -> bool:
    """Whether both end with the totals of one test runner, and of as many tests."""
    totals = totals_of(output)
    return totals is not None and totals == totals_of(other_output)
