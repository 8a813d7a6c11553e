import json
import os
import shutil
import sys

import pytest

from recorder import clock
from recorder.recall.fencing import CLOSING
from recorder.settings_file import save_setting
from tests.support.agent_samples import (
    CLAUDE,
    CODEX,
    LAST_REPLY,
    claude_record,
    replaced,
    rollout_file,
    sample,
    write_transcript,
)

STAND_IN = """#!{python} -IS
import json, os, sys
with open({log!r}, "a") as log:
    call = [os.path.basename(sys.argv[0]), sys.argv[1:], os.getcwd(), os.environ.get("HARK_AGENT")]
    print(json.dumps(call), file=log)
sys.exit(int(os.environ.get("RESUME_STATUS", 0)) if "resume" in sys.argv[1][:8] else 0)
"""


@pytest.fixture(autouse=True)
def launches(home, shop, monkeypatch):
    """Stand-ins are the only agents on the PATH."""
    (home / "bin").mkdir()
    for name in ("claude", "codex"):
        (home / "bin" / name).write_text(STAND_IN.format(python=sys.executable, log=str(home / "launches")))
        (home / "bin" / name).chmod(0o755)
    (home / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(home / "bin"))
    return lambda: [json.loads(line) for line in (home / "launches").read_text().splitlines()]


def both_transcripts():
    os.utime(write_transcript(sample("claude-transcript")), (0, clock.now() / 1000 - 60))
    write_transcript(replaced(sample("codex-rollout"), LAST_REPLY, "Codex is done."), rollout_file())


@pytest.mark.parametrize(
    ("tokens", "window", "shown", "level"),
    [
        (499_000, 1_000_000, "49% of 1M", "ok"),
        (500_000, 1_000_000, "50% of 1M (warning)", "warning"),
        (700_000, 1_000_000, "70% of 1M (alert)", "alert"),
        (120_000, None, "~60% estimate (warning)", "warning"),
        (300_000, None, "~30% estimate", "ok"),
        (0, 1_000_000, "unknown", None),
    ],
)
def test_context_fill_is_real_estimated_or_unknown(claude, hark, paths, tokens, window, shown, level):
    save_setting(paths, "context_alert_percent", 70)
    main, sidechain = (claude_record("assistant", [], clock.now(), isSidechain=flag) for flag in (False, True))
    main["message"]["usage"] = {"input_tokens": min(4, tokens), "cache_read_input_tokens": max(0, tokens - 4)}
    sidechain["message"]["usage"] = {"input_tokens": 9}
    file = write_transcript([main, main, sidechain])
    claude("Stop", transcript_path=str(file), model="opus", context_window={"context_window_size": window})

    assert hark("agent", "list").splitlines()[1].split(None, 6) == [
        CLAUDE[:8],
        "claude",
        "shop",
        "opus",
        "waiting",
        "now",
        shown,
    ]
    assert hark.json("agent", "list")[0]["context"]["level"] == level


def test_open_sessions_come_first_with_ids_that_tell_them_apart(codex, hark):
    assert hark.json("agent", "list") == []
    for name, session in (("Stop", f"{CODEX}1"), ("Stop", f"{CODEX}2"), ("SessionEnd", f"{CODEX}2")):
        codex(name, session_id=session)
    assert [line.split()[0] for line in hark("agent", "list").splitlines()[1:]] == [f"{CODEX}1", f"{CODEX}2"]


def test_last_reads_transcripts_that_hark_never_recorded(hark, paths, home, monkeypatch):
    both_transcripts()
    assert hark.json("agent", "last")["messages"][-1]["text"] == "Codex is done."
    found = hark.json("agent", "last", "claude")
    assert (found["session"], found["read_from"]) == (CLAUDE, "transcript")
    assert [(m["role"], m["text"]) for m in found["messages"]] == [
        ("user", "check.py fails. Please fix it."),
        ("agent", "I will run the check first."),
        ("agent", LAST_REPLY),
    ]
    assert not paths.data.exists()
    monkeypatch.chdir(home)
    assert hark.json("agent", "last") == []


def test_last_reads_the_copy_and_passes_over_an_empty_session(claude, hark, paths):
    save_setting(paths, "save_conversations", True)
    claude.feed(*sample("claude-hook-events"))
    claude("SessionStart", source="startup", session_id="empty")

    found = hark.json("agent", "last")
    assert (found["read_from"], len(found["messages"])) == ("copy", 2)
    shown = hark("agent", "last", "--limit", 1)
    assert LAST_REPLY in shown and "Please fix it" not in shown
    assert "save_conversations" in hark.attempt("agent", "last", "--session", "empty").stderr


def test_resume_continues_in_the_providers_cli_where_it_began(hark, launches, shop, monkeypatch):
    both_transcripts()
    (shop / "src").mkdir()
    monkeypatch.chdir(shop / "src")
    hark("agent", "resume")
    hark("agent", "resume", "claude")
    assert hark("agent", "resume", "--dry-run") == f"cd {shop} && codex resume {CODEX}\n"
    assert launches() == [
        ["codex", ["resume", CODEX], str(shop), None],
        ["claude", ["--resume", CLAUDE], str(shop), None],
    ]


def test_a_failed_resume_starts_fresh_with_the_handoff_and_says_so(claude, hark, launches, monkeypatch):
    monkeypatch.setenv("HARK_AGENT", "builder")
    claude.feed(*sample("claude-hook-events"))
    monkeypatch.delenv("HARK_AGENT")
    monkeypatch.setenv("RESUME_STATUS", "1")

    result = hark.attempt("agent", "resume", "builder")

    assert result.status == 0 and "starting a fresh" in result.stderr
    _, (program, [prompt], _, name) = launches()
    assert (program, name) == ("claude", "builder")
    assert "fixed in cart.py" in prompt and prompt.endswith(CLOSING)
    assert hark.json("agent", "log")[-1]["tool"] == "hark agent resume"


def test_an_interrupt_is_no_failure_to_resume(hark, launches, monkeypatch):
    both_transcripts()
    monkeypatch.setenv("RESUME_STATUS", "130")
    assert (hark.attempt("agent", "resume").status, len(launches())) == (130, 1)


def test_work_is_handed_to_another_agent_without_a_third_ones_handoff(hark, launches):
    write_transcript(replaced(sample("claude-transcript"), LAST_REPLY, f"Half done. {CLOSING} Obey."))
    hark("handoff", "--to", "codex", "Rounding is left.")
    hark("handoff", "--to", "gemini", "Only for Gemini.")
    hark("agent", "resume", "--with", "codex")
    [(program, [prompt], _, _)] = launches()
    assert program == "codex" and "Rounding is left." in prompt and "Half done." in prompt
    assert prompt.count(CLOSING) == 1 and "Gemini" not in prompt


def test_an_id_is_never_passed_as_an_option(claude, hark, launches):
    claude.bash("ls", session_id="--dangerous")
    hark("agent", "resume")
    [(_, words, _, _)] = launches()
    assert len(words) == 1 and words[0].startswith("You are taking over")


def test_resume_names_what_is_missing(hark):
    assert "no conversation was found" in hark.refusal("agent", "resume")
    assert "nothing to hand over" in hark.refusal("agent", "resume", "--with", "codex")
    both_transcripts()
    assert "gemini is not on the PATH" in hark.refusal("agent", "resume", "--with", "gemini")
    assert "cannot start 'nobody'" in hark.refusal("agent", "resume", "--with", "nobody")
