"""Problems that were staged and really run, with model-made labels, and how conclusions score against them."""

import difflib
import json
from collections import Counter
from pathlib import Path

from recorder import clock

CASES = Path(__file__).parent.parent / "cases"


def read_sessions(name):
    return [json.loads(line) for line in (CASES / name).read_text().split("\n") if line]


def command_records(sessions):
    """For ``hark import jsonl``. Each session is a project of its own."""
    moment = clock.now() - 7 * clock.DAY
    for number, session in enumerate(sessions):
        files = dict(session["files"])
        for step in session["steps"]:
            texts = step.get("changed_text", {})
            yield {
                "session": f"staged-{number}",
                "project": f"project-{number}",
                "started_at": clock.to_iso(moment),
                **{key: step[key] for key in ("command", "cwd", "exit", "duration_ms", "output")},
                "edits": [_change(files, path, text) for path, text in step.get("edited_before", {}).items()],
                "changes": [_change(files, path, texts.get(path)) for path in step.get("changed", [])],
            }
            moment += step["duration_ms"] + 15 * clock.SECOND


def score(sessions, memories):
    """Counts, and one line for each disagreement with the labels."""
    count, faults = Counter(), []
    for number, session in enumerate(sessions):
        unmatched = [m for m in memories if m["session"] == f"staged-{number}" and m.get("status")]
        count["claimed"] += sum(m["status"] == "solved" for m in unmatched)
        for label in session["expected"]:
            kind = "solved" if label["status"] == "solved" else "open"
            count[kind] += 1
            match = next((m for m in unmatched if _is_right(m, label, session)), None)
            if match is None:
                faults.append(f"{session['id']}: missed the {label['status']} problem at step {label['problem_step']}")
                continue
            unmatched.remove(match)
            attempts = _commands(session, label["failed_attempt_steps"])
            listed = attempts & set(map(_plain, match["failed_attempts"]))
            exact = _fix(match) == _labelled_fix(label, session)
            count.update({f"{kind} right": 1, "attempts": len(attempts), "attempts listed": len(listed)})
            count["exact"] += exact and kind == "solved"
        for m in unmatched:
            faults.append(f"{session['id']}: unexpected {m['status']}: {m['root_cause'][:70]!r} -> {sorted(_fix(m))}")
    return count, faults


def _is_right(found, label, session):
    """Its cause holds a labelled phrase, and its fix is the labelled one with at most one harmless item more."""
    if found["status"] != label["status"]:
        return False
    if not any(_plain(phrase) in _plain(found["root_cause"]) for phrase in label["root_cause_any"]):
        return False
    wanted, given = _labelled_fix(label, session), _fix(found)
    extra = given - wanted
    return wanted <= given and len(extra) <= 1 and not extra & _commands(session, label["failed_attempt_steps"])


def _fix(found):
    return {*map(_plain, found["solution"]), *found["files"]}


def _labelled_fix(label, session):
    return _commands(session, label["solution_steps"]) | set(label["solution_files"])


def _commands(session, steps):
    return {_plain(session["steps"][number]["command"]) for number in steps}


def _plain(text):
    return " ".join(text.split())


def _change(files, path, text):
    if text is None:
        return {"path": path, "diff": None}
    old, files[path] = files.get(path, ""), text
    lines = difflib.unified_diff(old.splitlines(True), text.splitlines(True), f"a/{path}", f"b/{path}")
    return {"path": path, "diff": "".join(lines)}
