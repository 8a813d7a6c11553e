"""Every test runs in a temporary HOME, with nothing of the developer's own environment."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from recorder.paths import current_paths
from recorder.store.database import Store
from tests.support.cli import Hark
from tests.support.terminal import SHELLS, Terminals

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

KEPT_VARIABLES = ("PATH", "CI", "PYTEST_", "TEST_")


@pytest.fixture(autouse=True)
def home(monkeypatch):
    # Not tmp_path, whose long names do not fit a socket's address.
    path = Path(tempfile.mkdtemp(prefix="hark")).resolve()
    for name in list(os.environ):
        if not name.startswith(KEPT_VARIABLES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(path))
    monkeypatch.setenv("HARK_HOME", str(path / "data"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.chdir(path)
    yield path
    shutil.rmtree(path, ignore_errors=True)


@pytest.fixture
def paths(home):
    return current_paths()


@pytest.fixture
def store(paths):
    with Store.write(paths) as opened:
        yield opened


@pytest.fixture
def hark(home):
    return Hark()


@pytest.fixture
def terminals(home):
    opener = Terminals()
    yield opener
    opener.close()


@pytest.fixture(params=SHELLS)
def shell(request):
    return request.param
