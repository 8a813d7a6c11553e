"""The labelled lines. One test for each kind, which names every line that it got wrong."""

import json
from pathlib import Path

import pytest

from recorder.privacy.exclusions.rules import Exclusions
from recorder.privacy.exclusions.verdict import ShellState
from recorder.settings import Settings
from tests.support.private_home import furnish

CASES = Path(__file__).parents[2] / "cases"


def sections():
    found = {}
    for line in (CASES / "exclusion_lines.txt").read_text().splitlines():
        if line.startswith("## "):
            heading = line[3:]
        elif line:
            found.setdefault(heading, []).append(line.replace("↵", "\n"))
    return found


@pytest.mark.parametrize(("heading", "lines"), sections().items(), ids=list(sections()))
def test_lines_of_one_kind(home, paths, heading, lines):
    furnish(home)
    (home / ".bash_history").touch()
    exclusions, shell = Exclusions(Settings(), paths), ShellState(variables={"PATH": f"{home}/bin"})
    verdicts = {line: exclusions.judge(line, f"{home}/project", shell) for line in lines}
    assert [(line, v.action, v.rule) for line, v in verdicts.items() if v.action != heading.partition(":")[0]] == []


def test_cases_with_their_own_directory_and_setup(home, paths):
    furnish(home)
    (home / "project/keys").symlink_to(home / ".ssh")
    exclusions = Exclusions(Settings(), paths)
    wrong = []
    for case in map(json.loads, (CASES / "exclusion_cases.jsonl").read_text().splitlines()):
        defined = case.get("setup", "") if not case.get("setup", "").startswith("ln ") else ""
        verdict = exclusions.judge(f"{defined}\n{case['command']}", case["cwd"].replace("~", str(home)))
        if (verdict.action == "exclude") != case["excluded"]:
            wrong.append(case["id"])
    assert wrong == []
