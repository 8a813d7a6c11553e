"""How many tests a run ran, from the totals that test runners print."""

import re

_TAIL = 4000
_OUTCOMES = re.compile(r"\b(\d+) (?:passed|passing|failed|failing)\b")
_TOTAL = re.compile(
    r"\b(\d+) (?:runs|examples?),|^Ran (\d+) tests?|Tests(?: run: |=)(\d+)|^[#ℹ] tests (\d+)|out of (\d+)$", re.M
)
_SKIPPED = re.compile(r"\b(\d+) (?:skips|pending)\b|[Ss]kipped[=:]? ?(\d+)")
_NONE_RAN = re.compile(r"no tests? (?:to run|ran|found|were found)", re.IGNORECASE)


def runs_fewer_tests(output: str, failed_output: str) -> bool:
    """A pass with fewer tests than the failure had was narrower, whatever its command line looks like."""
    now, before = _tests_run(output[-_TAIL:]), _tests_run(failed_output[-_TAIL:])
    if now is None:
        last_lines = output.strip().split("\n")[-3:]
        return any(map(_NONE_RAN.search, last_lines)) and not any(
            line.startswith("ok") and not _NONE_RAN.search(line) for line in output.split("\n")
        )
    return now < (before or 1)


def _tests_run(text: str) -> int | None:
    if totals := [int("".join(groups)) for groups in _TOTAL.findall(text)]:
        return totals[-1] - sum(int("".join(groups)) for groups in _SKIPPED.findall(text)[-1:])
    outcomes = _OUTCOMES.findall(text)
    return sum(map(int, outcomes)) if outcomes else None
