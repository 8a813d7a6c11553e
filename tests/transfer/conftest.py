import pytest

from tests.support.disk import git
from tests.support.machines import Machine


@pytest.fixture
def remote(home):
    git(home, "init", "-q", "--bare", "team.git")
    return home / "team.git"


@pytest.fixture
def member(home, remote, monkeypatch):
    def join(name, workspace="team"):
        machine = Machine(home / name, monkeypatch)
        machine("workspace", "add", workspace, remote, "--author", name)
        if workspace != "personal":
            machine.sync()
            machine("project", "link", "shop", "--workspace", workspace, "--yes")
        return machine

    return join
