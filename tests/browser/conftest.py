import pytest

from recorder.browser import link
from tests.support.recall_records import Records


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(link, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(link, "LONGEST_REST_SECONDS", 0)
    monkeypatch.setattr(link, "WRITE_WAIT_SECONDS", 0.05)


@pytest.fixture
def records(store):
    return Records(store)
