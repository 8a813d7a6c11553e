"""A merge conflict is the one failure that is not fixed by making the same command pass."""

from recorder.extract.reasoning.fix import Fix
from recorder.extract.reasoning.step import Step
from recorder.extract.reasoning.trail import Trail


def conflict_fix(trail: Trail) -> Fix:
    """The edits of the conflicted files, the commands that made and staged them, and the one that ended the merge."""
    conflicts = [line for line in trail.first.output.splitlines() if line.startswith("CONFLICT")]
    edits = tuple(edit for edit in trail.edits if edit.diff != "" and any(edit.path in line for line in conflicts))
    authors = [author for edit in edits for author in edit.authors]
    steps = [step for step in trail.steps if not step.failed and (step in authors or _stages(step))]
    return Fix((*steps, trail.last), edits, certain=True)


def _stages(step: Step) -> bool:
    return any(
        action.program == "git"
        and (action.goal in ("add", "rm", "mergetool") or {"--ours", "--theirs"} & set(action.words))
        for action in step.intent.effects
    )
