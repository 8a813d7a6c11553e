import pytest

from tests.support.agent_samples import FILES, Hooks
from tests.support.disk import repository


@pytest.fixture(autouse=True)
def shop(home, monkeypatch):
    monkeypatch.chdir(repository(home / "shop", FILES))
    return home / "shop"


@pytest.fixture
def claude(paths):
    yield (hooks := Hooks(paths, "claude"))
    hooks.agents.reload()


@pytest.fixture
def codex(paths):
    yield (hooks := Hooks(paths, "codex"))
    hooks.agents.reload()
