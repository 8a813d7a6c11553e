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
    return [action for action in actions if action.role in _JOBS and action.program != "npm"]


def ran_the_same_tests(output: str, other_output: str) -> bool:
    """Whether both end with the totals of one test runner, and of as many tests."""
    totals = totals_of(output)
    return totals is not None and totals == totals_of(other_output)
