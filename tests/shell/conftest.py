import pytest

from tests.support.terminal import SHELLS, Terminals


@pytest.fixture
def terminals(home):
    opener = Terminals()
    yield opener
    opener.close()


@pytest.fixture(params=SHELLS)
def shell(request):
    return request.param
