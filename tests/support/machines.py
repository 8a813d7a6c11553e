"""Several users' homes within one test."""

from tests.support.cli import Hark
from tests.support.disk import repository
from tests.support.records import solved_story

SHOP = "git@git.example.com:acme/shop.git"


class Machine(Hark):
    """A home of its own, with a clone of the team's code."""

    def __init__(self, home, monkeypatch, remote=SHOP, folder=None):
        self.data = home / "data"
        self.clone = repository(home / (folder or f"shop-of-{home.name}"), remote=remote)
        self._home, self._monkeypatch = home, monkeypatch

    def attempt(self, *words, input=""):
        self._monkeypatch.setenv("HOME", str(self._home))
        self._monkeypatch.setenv("HARK_HOME", str(self.data))
        self._monkeypatch.chdir(self.clone)
        return super().attempt(*words, input=input)

    def sync(self):
        return self("sync", "--yes")

    def texts(self, *flags):
        return sorted(memory["text"] for memory in self.json("memory", "list", *flags))

    def file(self, memory_id):
        return next(self.data.rglob(f"{memory_id}.md"))

    def solve(self, *arguments, **options):
        """Record ``solved_story`` in the clone."""
        self.load(*({**step, "cwd": str(self.clone), "project": None} for step in solved_story(*arguments, **options)))
