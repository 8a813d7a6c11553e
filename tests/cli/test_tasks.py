from tests.support.records import solved_story


def test_a_task_passes_between_sessions_and_says_who_has_it(hark, monkeypatch):
    hark.load(*solved_story("first"))
    task = hark.json("task", "new", "Load rates", "--project", "shop", "--assign", "dana")["id"]
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "first")
    hark("task", "continue", task[:6])
    assert hark.json("task", "assign", task, "codex")["assignee"] == "codex"

    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    monkeypatch.setenv("CODEX_THREAD_ID", "second")
    shown = hark("task", "continue", task)
    assert all(part in shown for part in ("Load rates", "with codex", "fixed by: cp sample rates.csv", "(exit 3)"))
    hark.load({"command": "make", "session": "second", "project": "shop"})
    assert [session["id"] for session in hark.json("task", "show", task)["sessions"]] == ["first", "second"]

    hark("task", "done", task)
    assert hark.json("task", "list", "--all", "--open") == []
    assert hark.json("task", "list") == []
    assert [found["status"] for found in hark.json("task", "list", "--all")] == ["done"]


def test_a_handoff_is_drafted_from_the_session(hark, monkeypatch):
    hark.load(*solved_story("first"))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "first")
    hark("task", "new", "Load rates", "--project", "shop")
    hark("remember", "Rates come from the bank", "--type", "decision", "--project", "shop")
    handoff = hark.json("handoff", "--to", "codex", "--project", "shop")
    assert (handoff["type"], handoff["audience"], handoff["author"]) == ("handoff", "codex", "claude")
    assert all(part in handoff["text"] for part in ("Load rates", "from the bank", "cp sample rates.csv"))


def test_a_handoff_needs_something_to_say(hark):
    assert "give its text" in hark.refusal("handoff")
