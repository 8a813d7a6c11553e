"""``npm test`` and ``jest`` can be one job under two names. Only what they print can tell."""

import re

from recorder.extract.commands.intent import Action, intent_of
from recorder.extract.reasoning.tallies import totals_of

_ECHO = re.compile(r"^(?:[>$] )?([a-z./][^\n:@]{0,200})$", re.MULTILINE)  # Not npm's banner.
_ECHOES_WITHIN = 1000
_JOBS = ("test", "build", "check")


def delegated_jobs(output: str) -> list[Action]:
    """The commands that a task runner echoed before it ran them."""
    echoes = list(_ECHO.finditer(output[:_ECHOES_WITHIN]))[:8]
    return [
        action
        for echo in echoes
        for action in intent_of(echo[1]).actions
        if (action.role in _JOBS and action.program != "npm") or _is_one_script(echo)
    ]


def _is_one_script(echo: re.Match[str]) -> bool:
    """A prompt marks the whole of a task, whereas a line that make echoes may be one step of many."""
    actions = intent_of(echo[1]).actions
    return echo[0] != echo[1] and len(actions) == 1 and bool(actions[0].script and actions[0].setup)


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
