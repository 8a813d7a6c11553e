"""Where hark keeps things. ``$HARK_HOME`` moves all of them."""

import os
import sys
from pathlib import Path
from typing import NamedTuple


class Paths(NamedTuple):
    data: Path
    config: Path

    @property
    def settings(self) -> Path:
        return self.config / "config.toml"

    @property
    def projects(self) -> Path:
        return self.data / "projects.json"

    @property
    def workspaces(self) -> Path:
        return self.data / "workspaces.json"

    @property
    def sync(self) -> Path:
        return self.data / "sync"

    @property
    def memory(self) -> Path:
        return self.data / "memory"

    @property
    def output(self) -> Path:
        return self.data / "output"

    @property
    def vectors(self) -> Path:
        return self.data / "vectors"

    @property
    def log(self) -> Path:
        return self.data / "log" / "hark.log"

    def lock(self, name: str) -> Path:
        return self.data / "locks" / name


def current_paths() -> Paths:
    if moved := os.environ.get("HARK_HOME"):
        home = Path(moved).expanduser().absolute()
        return Paths(home, home)

    # The places that platformdirs gives, and a test holds that. Importing it costs up to two interpreter starts.
    return Paths(_user_folder("XDG_DATA_HOME", "~/.local/share"), _user_folder("XDG_CONFIG_HOME", "~/.config"))


def _user_folder(variable: str, usual: str) -> Path:
    chosen = os.environ.get(variable, "").strip()
    if not os.path.isabs(chosen):
        chosen = os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else usual)
    return Path(chosen, "hark")
