"""Modes and pauses, without a shell."""

import os

import pytest

from recorder import clock
from recorder.capture import modes
from recorder.capture.runtime import run_directory


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("HARK_TERMINAL", f"{os.getpid()}-abc:output:/dev/pts/9")


@pytest.fixture
def at(monkeypatch):
    return lambda moment: monkeypatch.setattr(clock, "now", lambda: moment)


def test_off_is_the_default_and_asking_writes_nothing(hark, paths):
    status = hark.json("status")
    assert (status["mode"], status["recorder_pid"], status["hooked"]) == ("off", None, False)
    assert hark("stop") == "No recorder is running.\n"
    assert not paths.data.exists()


def test_each_switch_says_how_far_it_reaches(hark, terminal):
    assert "every terminal" in hark("on")
    assert "this terminal" in hark("incognito")
    assert hark.json("status")["mode"] == "incognito"
    assert "every terminal" in hark("off")
    assert hark.json("status")["mode"] == "off"
    assert "Incognito has ended" in hark("on")
    assert hark.json("status")["mode"] == "recording"
    assert "not incognito" in hark("incognito", "--end")


def test_incognito_needs_a_terminal_and_a_sound_duration(hark, request):
    assert "hark setup" in hark.refusal("incognito")
    request.getfixturevalue("terminal")
    assert "30m" in hark.refusal("incognito", "--for", "soon")
    assert "zero" in hark.refusal("incognito", "--for", "0m")
    assert "not both" in hark.refusal("incognito", "--for", "1m", "--end")


def test_pauses_are_remembered_for_later_imports(paths, terminal, at):
    for moment, switch in ((1000, True), (2000, False), (3000, True)):
        at(moment)
        modes.set_recording(paths, switch)
    at(4000)
    modes.start_incognito(paths, 2000)
    modes.note_incognito_agent(paths, "hidden")
    at(7000)
    assert modes.current_mode(paths) == "recording"
    paused = [moment for moment in range(500, 7000, 1000) if modes.paused_at(paths, moment)]
    assert paused == [2500, 4500, 5500]
    assert not modes.paused_at(paths, 4500, "other", seen_live=True)
    assert modes.paused_at(paths, 6500, "hidden", seen_live=True)


def test_an_unreadable_flag_counts_as_incognito(paths, terminal):
    modes.set_recording(paths, True)
    modes.start_incognito(paths, clock.MINUTE)
    next(run_directory(paths).glob("*.incognito")).write_bytes(b"\xff")
    assert modes.current_mode(paths) == "incognito"


def test_links_are_kept_for_the_terminal(paths, terminal):
    modes.update_terminal(paths, linked_project="shop")
    modes.update_terminal(paths, task="t1")
    assert modes.current_terminal(paths)[-2:] == ("shop", "t1")
    modes.update_terminal(paths, linked_project=None)
    assert modes.current_terminal(paths)[-2:] == (None, "t1")
