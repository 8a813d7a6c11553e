"""How many tests a run ran, from the totals that test runners print."""

import re

_OUTCOMES = re.compile(r"\b(\d{1,9}) (?:passed|passing|failed|failing)\b")
_TOTAL = re.compile(
    r"\b(\d{1,9}) (?:runs|examples?|tests?(?=, \d+ failure)),|(?:^Ran |Tests run: |Tests=|^[#ℹ] tests |failed out of "
    r"|^OK \(|^Tests: (?=\d+, ))(\d{1,9})\b",
    re.MULTILINE,
)
_TESTS_ROW = re.compile(r"^ *Tests:? .*", re.MULTILINE)  # Beside rows for suites and snapshots.
_SKIPPED = re.compile(r"\b(\d{1,9}) (?:skips|pending)\b|failures?, (\d{1,9}) skipped|[Ss]kipped[=:]? ?(\d{1,9})")
_NONE_RAN = re.compile(r"no tests? (?:to run|ran|found|were found)", re.IGNORECASE)


def runs_fewer_tests(output: str, failed_output: str) -> bool:
    """A pass with fewer tests than the failure had was narrower, whatever its command line looks like."""
    now = _tests_run(output)
    if now is not None:
        return now < (_tests_run(failed_output) or 1)
    some_ran = any(line.startswith("ok") and not _NONE_RAN.search(line) for line in output.split("\n"))
    return bool(_NONE_RAN.search(output[-300:])) and not some_ran


def totals_of(output: str) -> tuple[str, int] | None:
    """The wording of the totals, which tells one runner from another, and their number."""
    count = _tests_run(output)
    worded = _TOTAL.search(output)
    return (re.sub(r"[\ds]", "", worded[0]) if worded else "", count) if count else None


def _tests_run(text: str) -> int | None:
    if totals := [int("".join(groups)) for groups in _TOTAL.findall(text)]:
        return totals[-1] - sum(int("".join(groups)) for groups in _SKIPPED.findall(text)[-1:])
    outcomes = _OUTCOMES.findall("\n".join(_TESTS_ROW.findall(text)) or text)
    return sum(map(int, outcomes)) if outcomes else None
