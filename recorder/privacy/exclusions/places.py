"""Excluded directories, and the files that hold earlier commands or output."""

import os
import re
import sys
import time
from collections.abc import Sequence
from glob import glob

from recorder.paths import Paths
from recorder.privacy.exclusions.named_paths import resolved
from recorder.privacy.shell_line.expansion import UNKNOWN

BASELINE_DIRECTORIES = ("~/.ssh", "~/.gnupg", "~/.aws", "~/.kube", "~/.password-store")

_SYMLINKS_TRUSTED_SECONDS = 0.05
_ANY_HOME = rf"(?:/(?:home|Users)/[^/]+/|/(?:var/)?root/|.*{UNKNOWN}/|(?:\.\./)*)"
_HISTORY = re.compile(
    r"""/(?:\.[\w.-]{0,40}(?:hist|history|histfile|hst)(?:[-_.][\w.-]*)?|(?:ba|z|fi)sh[-_]history[\w.-]*
           |\.?(?:zsh|bash)_sessions(?:/.*)?|(?:zsh|bash|less)/\.?history|\.histdb/.*|screenlog\.\d+|[^/]*\.cast
           |share/(?:atuin|mcfly)(?:/.*)?|\.claude/(?:projects|history).*|\.codex/(?:\w*sessions|history).*
           |dev/vcs\w*)$""",
    re.VERBOSE,
)


class Places:
    def __init__(self, directories: Sequence[str], paths: Paths, home: str) -> None:
        self._directories = (*BASELINE_DIRECTORIES, *directories)
        self._paths = paths
        self._home = home
        self._resolved_at = float("-inf")
        self.landmarks: Sequence[str] = ()
        """Every spelling of the excluded directories and of hark's own."""
        self._excluded = self._own = re.compile("")

    def refresh(self) -> None:
        """Look again where the directories lead: ``~/.ssh`` may have become a link into a dotfiles repository."""
        if time.monotonic() - self._resolved_at < _SYMLINKS_TRUSTED_SECONDS:
            return
        spellings = [self._spellings(directory) for directory in self._directories]
        groups = ["|".join(map(_as_pattern, group)) for group in spellings]
        for number, directory in enumerate(BASELINE_DIRECTORIES):  # Also root's, a remote user's, or under $UNSET.
            groups[number] += f"|{_ANY_HOME}{re.escape(directory[2:])}"
        own = self._spellings(str(self._paths.data))
        flags = re.DOTALL | (re.IGNORECASE if sys.platform == "darwin" else 0)
        self._excluded = re.compile(f"(?:{'|'.join(f'({group})' for group in groups)})(?:/|$)", flags)
        self._own = re.compile(f"(?:{'|'.join(map(re.escape, own))})(?:/|$)", flags)
        self.landmarks = [*own, *(path for group in spellings for path in group)]
        self._resolved_at = time.monotonic()

    def excluding(self, path: str) -> str | None:
        """The directory, as the settings spell it, that holds this normalised path."""
        match = self._excluded.match(path)
        return self._directories[match.lastindex - 1] if match and match.lastindex else None

    def holds_history(self, path: str) -> bool:
        return bool(self._own.match(path) or _HISTORY.search(path))

    def _spellings(self, directory: str) -> list[str]:
        path = os.path.normpath(os.path.join(self._home, os.path.expanduser(os.path.expandvars(directory.strip()))))
        return sorted({path, resolved(path), *map(resolved, glob(path) if "*" in path else ())})


def _as_pattern(path: str) -> str:
    return re.escape(path.rstrip("/")).replace(r"\*", "[^/]*")
