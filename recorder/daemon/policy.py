"""The settings and their gate, kept up to date with the settings file."""

from typing import NamedTuple

from recorder.errors import HarkError
from recorder.paths import Paths
from recorder.privacy.gate import Gate
from recorder.settings import Settings, load_settings


class Policy(NamedTuple):
    settings: Settings
    gate: Gate


class PolicyFile:
    """One for each thread, since a gate's parser is not shared."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._version: object = "unread"
        self._policy: Policy | None = None

    def current(self) -> Policy | None:
        """None while the file is broken. Nothing may be recorded then."""
        try:
            status = self._paths.settings.stat()
            version: object = (status.st_ino, status.st_size, status.st_ctime_ns)
        except OSError as error:
            version = error.errno
        if version != self._version:
            self._version = version
            try:
                settings = load_settings(self._paths)
                self._policy = Policy(settings, Gate(settings, self._paths))
            except HarkError:
                self._policy = None
        return self._policy
