import pytest

from recorder.capture.modes import set_recording
from tests.support.mcp_calls import Agent


@pytest.fixture(autouse=True)
def shop(home, paths, monkeypatch):
    """The project that the agent works in, with recording on."""
    folder = home / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    set_recording(paths, True)
    return folder


@pytest.fixture
def agent(paths):
    return Agent(paths)
