import sys

import pytest
from platformdirs.macos import MacOS
from platformdirs.unix import Unix

from recorder.paths import current_paths


@pytest.mark.parametrize(("platform", "oracle"), [("linux", Unix), ("darwin", MacOS)])
@pytest.mark.parametrize("xdg", [None, "", "relative", "/somewhere/else"])
def test_the_places_are_those_of_platformdirs(monkeypatch, platform, oracle, xdg):
    monkeypatch.delenv("HARK_HOME")
    monkeypatch.setattr(sys, "platform", platform)
    if xdg is not None:
        monkeypatch.setenv("XDG_DATA_HOME", xdg)
        monkeypatch.setenv("XDG_CONFIG_HOME", xdg and f"{xdg}/config")
    assert current_paths() == (oracle("hark").user_data_path, oracle("hark").user_config_path)
