"""What Claude Code keeps outside its tool results, and other clients that run its hooks."""

import pytest

from recorder import clock
from recorder.settings_file import save_setting
from tests.support.agent_samples import CHECK, CLAUDE, claude_call, claude_record, sample, write_transcript
from tests.support.made_up_secrets import token

FAILURE = "checking totals\nAssertionError: total is wrong\n"


def saved(home, name, text):
    (home / name).parent.mkdir(parents=True, exist_ok=True)
    (home / name).write_text(text)
    return str(home / name)


def last_output(hark):
    return hark("output", hark.json("history")[-1]["id"])


def test_long_output_is_read_from_its_file_and_masked(claude, hark, home, paths):
    secret = token()
    file = saved(home, "session/tool-results/a.txt", "line\n" * 600_000 + f"{secret}\n3 passed\n")
    save_setting(paths, "output_limit_mb", 1)
    claude.tool("Bash", {"command": "make"}, {"stdout": "line", "persistedOutputPath": file})
    assert last_output(hark).endswith("3 passed\n") and secret not in last_output(hark)

    for name in ("notes.txt", "session/tool-results/gone.txt"):
        saved(home, "notes.txt", "private")
        claude.tool("Bash", {"command": "make"}, {"stdout": "preview", "persistedOutputPath": str(home / name)})
        assert last_output(hark).strip() == "preview"


@pytest.mark.parametrize("form", ["attachment", "queue-operation"])
def test_a_background_failure_is_completed_in_mid_turn_and_answered(claude, hark, home, form):
    claude.feed(*sample("claude-hook-events")[1:16])
    claude.common |= {"transcript_path": str(write_transcript([]))}
    started = {"backgroundTaskId": "b1", "stdout": ""}
    claude.tool("Bash", {"command": CHECK}, started)
    file = saved(home, "tasks/b1.output", f"{FAILURE}\n[exited with code 1]\n")
    notice = (
        f"<task-notification>\n<task-id>b1</task-id>\n<output-file>{file}</output-file>\n"
        '<summary>Background command "echo exit code 3" failed with exit code 1</summary>\n</task-notification>'
    )
    fields = (
        {"attachment": {"type": "queued_command", "prompt": notice}} if form == "attachment" else {"content": notice}
    )
    now = clock.now()
    ended = {"type": form, "timestamp": clock.to_iso(now), **fields}
    write_transcript(
        [*claude_call("call-1", "Bash", {"command": CHECK}, at=now - clock.MINUTE, details=started), ended]
    )

    assert "solved before" in claude.bash("true")
    [command] = [command for command in hark.json("history") if (command["duration_ms"] or 0) >= clock.MINUTE]
    assert (command["exit"], hark("output", command["id"])) == (1, FAILURE)


@pytest.mark.parametrize("line", [f"{CHECK} 2>&1 | tail -5", f"{CHECK}; echo done", f"{CHECK} || true"])
def test_a_hidden_failure_is_answered(claude, line):
    claude.feed(*sample("claude-hook-events")[1:16])
    failure = sample("claude-hook-events")[3]["error"].partition("\n")[2]
    assert "solved before" in claude.bash(line, failure)


def test_an_interruption_or_an_error_from_the_model_ends_the_turn(claude, hark):
    claude.common["transcript_path"] = str(write_transcript([]))
    claude("SessionStart", source="startup")
    claude("UserPromptSubmit", prompt="Go.")
    at = clock.now() + clock.SECOND
    stopped = claude_call("1", "Bash", {"command": "sleep 60"}, "The user doesn't want to", at, is_error=True)
    stopped[1]["toolCallEnded"] = "stopped_during_run"
    write_transcript(stopped)
    assert hark.json("agent", "list")[0]["state"] == "working"
    for ending in (
        claude_record("assistant", "API Error: 400", at, isApiErrorMessage=True),
        claude_record("user", "[Request interrupted by user for tool use]", at),
    ):
        write_transcript([*stopped, ending])
        assert hark.json("agent", "list")[0]["state"] == "waiting"
    claude("SessionEnd")
    assert [(command["command"], command["exit"]) for command in hark.json("history")] == [("sleep 60", None)]


def test_a_subagents_work_in_progress_records_is_imported(hark):
    at = clock.now() - clock.MINUTE
    edit = {"file_path": "cart.py", "old_string": "sum(prices[1:])", "new_string": "sum(prices)"}
    work = [
        *claude_call("1", "Bash", {"command": CHECK}, f"Exit code 1\n{FAILURE}", at, is_error=True),
        *claude_call("2", "Edit", edit, "Updated.", at + 10),
        *claude_call("3", "Bash", {"command": CHECK}, "ok", at + 20),
    ]
    inner = [{key: record[key] for key in ("type", "message", "timestamp")} for record in work]
    outer = claude_record("progress", None, at)
    write_transcript([outer | {"data": {"type": "agent_progress", "message": record}} for record in inner])
    hark("import", "claude")
    assert [(command["exit"], command["session"]) for command in hark.json("history")] == [(1, CLAUDE), (0, CLAUDE)]
    assert "+sum(prices)" in hark.json("history")[1]["edits"][0]["diff"]


@pytest.mark.parametrize("mark", [{"cursor_version": "3.18"}, {"timestamp": "2026-12-01T09:00:00Z"}])
def test_another_client_that_runs_its_hooks_is_not_taken_for_it(claude, hark, mark):
    assert claude("SessionStart", source="startup", **mark) is None
    assert claude.bash("ls", **mark) is None
    assert hark.json("session", "--all") == []
