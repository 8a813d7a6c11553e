"""What the commands after a pipe can have kept off the screen."""

import re

from recorder.extract.diagnosis.tool_output import Rank
from recorder.extract.error import Error
from recorder.extract.reasoning.step import Step

_COPIES = re.compile(r"cat$|tee\b")
_CUTS = re.compile(r"(head|tail)(?: -(?:n ?)?(\d{1,9}))?")
_USUAL_LINES = 10


def would_show(step: Step, failed: Step, error: Error) -> bool:
    """Whether a piped run shows no trouble, although it would have shown this error."""
    found, filters = step.diagnosis, step.intent.filters
    if not (error.is_telling and len(filters) == 1) or (found and found.rank >= Rank.TRAILER):
        return False
    if ">" in step.line.replace("2>&1", "") or len(step.intent.actions) > 1:
        return False
    if _COPIES.match(filters[0]):
        return True
    if not (cut := _CUTS.fullmatch(filters[0])):
        return False
    kept = int(cut[2] or _USUAL_LINES)
    if len(step.output.splitlines()) < kept:
        return True
    # In one pipe with it, buffered output can come after the error and push it out of the last lines.
    ending = "\n".join(failed.output[-4000:].splitlines()[-kept:])
    return cut[1] == "tail" and "&" not in step.line and error.cause.partition("\n")[0] in ending
