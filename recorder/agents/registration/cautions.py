"""What may still keep a new registration from working, or leak a personal path."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from recorder.agents.registration.entries import location_variables, program
from recorder.agents.registration.parts import Part
from recorder.capture.modes import is_recording
from recorder.paths import Paths


def cautions(parts: Sequence[Part], paths: Paths) -> Iterator[str]:
    for part in parts:
        file = part.file
        if part.error:
            yield str(part.error)
        if file.shared and program("", shared=True) != "hark":
            yield f"hark is not on your PATH, so {file.path.name} names its place. Put it there before you commit that."
        if file.shared and part.name == "server" and (moved := location_variables()):
            yield f"{file.path.name} holds no personal path, so start the agent with {' and '.join(moved)} set."
        if file.project_root and not file.shared and _is_unignored(file.project_root, file.path):
            yield f"{file.path.name} is personal, but git does not ignore it; add it to .gitignore."
    if not is_recording(paths):
        yield "Recording is off: until `hark on`, agents can read but not save, and their work is not recorded."


def _is_unignored(root: Path, file: Path) -> bool:
    """False outside a repository."""
    words = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "check-ignore", "-q", os.fspath(file)]
    try:
        return subprocess.run(words, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=5).returncode == 1
    except (OSError, subprocess.TimeoutExpired):
        return False
