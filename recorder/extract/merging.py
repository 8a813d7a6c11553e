"""A finding as a memory, and what a repeat of it adds to a memory that exists."""

from typing import Any

from recorder.extract.error import Error
from recorder.extract.reasoning.diffs import changed_lines
from recorder.extract.reasoning.problem import Finding
from recorder.extract.reasoning.step import Step
from recorder.extract.reasoning.trail import Edit
from recorder.records import Conclusion, Memory, derived_id

AUTHOR = "hark"
DIFF_LIMIT = 16_000
MOST_ITEMS = 20
MOST_SOURCES = 200
_LONGEST_COMMAND = 4000


def memory_of(finding: Finding) -> Memory:
    problem, status, error, attempts, fix, proof = finding
    first = problem.first
    attempts, edits = attempts[-MOST_ITEMS:], fix.edits[:MOST_ITEMS]
    conclusion = Conclusion(
        status=status,
        problem=first.line[:_LONGEST_COMMAND],
        root_cause=error.cause,
        failed_attempts=tuple(text[:_LONGEST_COMMAND] for text, _ in attempts),
        solution=tuple(dict.fromkeys(step.line[:_LONGEST_COMMAND] for step in fix.steps))[-MOST_ITEMS:],
        files=tuple(edit.path for edit in edits),
        diff=_bounded_diff(edits),
        verified_by=proof.line[:_LONGEST_COMMAND] if proof else None,
        signature=signature_of(first, error),
        last_seen=problem.failed_at,
        last_verified=proof.command.ended_at if proof else None,
    )
    carriers = [step for edit in edits for step in edit.recorded_with[-5:]]
    sources = [first, *(step for _, step in attempts), *carriers, *fix.steps, *([proof] if proof else [])]
    return Memory(
        text="",
        id=derived_id("conclusion", first.command.id),
        type="bug",
        project=first.command.project,
        session=first.command.session,
        author=AUTHOR,
        sources=tuple(dict.fromkeys(step.command.id for step in sources)),
        created_at=first.command.started_at,
        updated_at=(proof or problem.runs[-1]).command.ended_at,
        conclusion=conclusion,
    )


def signature_of(failed: Step, error: Error) -> str:
    """A failure that printed nothing is known by its command."""
    return error.signature or derived_id(failed.line, failed.command.exit)


def parts(memory: Memory) -> Conclusion:
    assert memory.conclusion, "only conclusions have a signature"
    return memory.conclusion


def with_parts(memory: Memory, **changed: Any) -> Memory:
    return memory._replace(conclusion=parts(memory)._replace(**changed))


def without_fix(memory: Memory) -> Memory:
    return with_parts(
        memory, status="unresolved", solution=(), files=(), diff=None, verified_by=None, last_verified=None
    )


def was_rejected(known: Conclusion, found: Conclusion) -> bool:
    """Whether the user has called this very fix wrong."""
    rejected = known.concluded_by == "user" and known.status == "unresolved"
    return rejected and bool(found.solution) and not found.files and set(found.solution) <= set(known.failed_attempts)


def has_same_outcome(known: Conclusion, found: Conclusion) -> bool:
    if known.status != found.status or set(known.files) != set(found.files):
        return False
    if known.diff and found.diff:  # By sed one day and in an editor the next, it is the same edit.
        writes_only = not known.solution or not found.solution
        return _gist(known.diff) == _gist(found.diff) and (writes_only or _commands(known) == _commands(found))
    return _commands(known) == _commands(found)


def was_applied(known: Conclusion, lines: set[str], diffs: dict[str, str | None]) -> bool:
    """Whether these commands and edits amount to a known fix."""
    ran = _commands(known) <= {_without_ids(line) for line in lines}
    if known.diff and not (known.solution and ran):
        return _gist(known.diff) == _gist("".join(diffs.get(path) or "" for path in known.files))
    return bool(known.solution) and ran


def is_untouched(memory: Memory) -> bool:
    """Whether it is still as extraction wrote it, as far as can be told."""
    plain = not (memory.text or memory.topic or memory.pinned) and memory.state == "active"
    return plain and parts(memory).concluded_by == "rules" and not parts(memory).solution


def seen_again(old: Memory, new: Memory, *, times: int) -> Memory:
    """Only counts, times and sources change, and a fix that has worked again is no longer in doubt."""
    known, found = parts(old), parts(new)
    merged = with_parts(
        old,
        times_seen=known.times_seen + times,
        last_seen=max(known.last_seen or 0, found.last_seen or 0),
        last_verified=max(known.last_verified or 0, found.last_verified or 0) or None,
        doubtful=known.doubtful
        and (known.concluded_by == "user" or (found.last_verified or 0) < (known.last_seen or 0)),
    )
    return _with_sources(merged, new.sources[:1], new)


def continued(old: Memory, new: Memory, *, times: int) -> Memory:
    """An unresolved conclusion takes in what has happened since. What a person wrote in it stays."""
    known, found = parts(old), parts(new)
    attempts = dict.fromkeys(a for a in (*known.failed_attempts, *found.failed_attempts) if a not in found.solution)
    merged = with_parts(seen_again(old, new, times=times), failed_attempts=tuple(attempts)[-MOST_ITEMS:])
    if known.status == "unresolved" != found.status:
        merged = with_parts(
            merged,
            status=found.status,
            solution=tuple(dict.fromkeys((*known.solution, *found.solution))),
            files=tuple(dict.fromkeys((*known.files, *found.files))),
            diff=known.diff or found.diff,
            verified_by=found.verified_by,
            doubtful=False,
            concluded_by="rules",
        )
    return _with_sources(merged, new.sources, new)


def _with_sources(memory: Memory, sources: tuple[str, ...], new: Memory) -> Memory:
    together = tuple(dict.fromkeys((*memory.sources, *sources)))
    if len(together) > MOST_SOURCES:
        together = together[: MOST_SOURCES // 2] + together[-MOST_SOURCES // 2 :]
    return memory._replace(sources=together, updated_at=max(memory.updated_at, new.updated_at))


def _commands(conclusion: Conclusion) -> set[str]:
    return set(map(_without_ids, conclusion.solution))


def _without_ids(line: str) -> str:
    """``kill 8675`` and ``kill 9120`` are one fix."""
    return " ".join("#" if word.isdigit() and line.startswith(("kill", "sudo kill")) else word for word in line.split())


def _gist(diff: str) -> tuple[list[str], ...]:
    return tuple(sorted(line.strip() for line in changed_lines(diff, sign)) for sign in "+-")


def _bounded_diff(edits: tuple[Edit, ...]) -> str | None:
    diffs = [edit.diff.rstrip("\n") for edit in edits if edit.diff]
    share = DIFF_LIMIT // max(1, len(diffs))
    return "\n".join(d if len(d) <= share else d[:share].rpartition("\n")[0] + "\n[…]" for d in diffs) or None
