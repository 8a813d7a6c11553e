"""Projects, tasks, handoffs, erasing and a teammate's fix, in recording shells."""

import pytest

from tests.support.disk import eventually, git, repository, stored_bytes
from tests.support.machines import SHOP, Machine
from tests.support.records import ago, solved_story

CHECK = 'test -e rates.csv || { echo "error: cannot open rates.csv: No such file or directory" >&2; exit 3; }\n'
SERVER = "echo quokka''zebra; read -r line; echo wombat''lynx"


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.chdir(folder := repository(home / "shop", {"check.sh": CHECK, "sample": "1\n"}, SHOP))
    return folder


def test_a_teammates_fix_arrives_as_a_hint(home, shop, terminals, hark, monkeypatch):
    git(home, "init", "-q", "--bare", "team.git")
    with monkeypatch.context() as their_home:
        one = Machine(home / "one", their_home)
        one("workspace", "add", "team", home / "team.git", "--author", "one")
        one("project", "link", "shop", "--workspace", "team")
        one.solve()
        one("memory", "share", one.json("memory", "list")[0]["id"])
        one.sync()
    terminal = terminals("bash")
    assert "solved before" not in terminal.run("sh check.sh")
    hark("workspace", "add", "acme", home / "team.git")
    hark("sync")
    eventually(lambda: "solved before by one (acme): cp sample rates.csv" in terminal.run("sh check.sh"))


def test_a_linked_terminal_carries_its_project_task_and_handoff(home, shop, terminals, hark):
    linked, other = terminals("zsh"), terminals("bash")
    linked.run("hark project link platform")
    task = hark.json("task", "new", "Load rates", "--project", "platform", "--assign", "codex")["id"]
    assert "with codex" in linked.run(f"hark task continue {task}")
    for line in ("sh check.sh", "cp sample rates.csv", "sh check.sh", "cd /"):
        linked.run(line)
    other.run("echo apart")
    draft = linked.run("hark handoff --to codex")
    assert all(part in draft for part in ("Load rates", "fixed by: cp sample rates.csv", "on branch main"))
    assert "apart" not in draft and "fixed by: cp sample rates.csv" in hark("task", "show", task)
    linked.run(f"hark project unlink; cd {shop}")
    linked.run("echo back")
    projects = {command["command"]: command["project"] for command in hark.json("history", "--all")}
    assert [projects[line] for line in ("cd /", "echo apart", "echo back")] == ["platform", "shop", "shop"]


@pytest.mark.parametrize("erase", [("forget", "--text", "quokkazebra"), ("data", "clear")])
def test_erasing_takes_a_running_command_for_good_and_recording_goes_on(shop, terminals, hark, paths, erase):
    terminal = terminals("bash")
    terminals.recorder()
    terminal.start(SERVER, "quokkazebra")
    hark(*erase, "--yes")
    terminal.run("")
    terminal.run("echo later")
    assert [(c["command"], c["project"]) for c in hark.json("history")] == [("echo later", "shop")]
    terminals.close()
    assert not any(word in stored_bytes(paths.data) for word in (b"quokka", b"wombat"))


def test_old_history_expires_when_a_session_ends(shop, terminals, hark, paths):
    staying, leaving = terminals("bash"), terminals("bash")
    staying.run("true")
    leaving.run("true")
    assert terminals.lines() == ["true", "true"]
    hark.load({"command": "cat log", "output": "quokkazebra", "started_at": ago(40)}, *solved_story(days=40))
    hark("config", "set", "retention_days", "30")
    leaving.close()
    eventually(lambda: len(hark.json("history", "--all")) == 2)
    eventually(lambda: b"quokka" not in stored_bytes(paths.data))
    assert len(hark.json("memory", "list", "--all")) == 1
