"""Secrets planted in a live terminal, and a scan of every file of the store while its recorder runs."""

import random

import pytest

from recorder.capture import control
from tests.support.disk import eventually, git, repository, stored_bytes
from tests.support.made_up_secrets import draw, key_lines, leaks, token
from tests.support.private_home import MARKER, furnish
from tests.support.terminal import PROMPT, SHELLS


class Planted(dict):
    """Draws a secret for each name that is asked for. Only ``token`` ones can be told by their shape."""

    def __init__(self, paths):
        self.paths, self.rng = paths, random.Random(4)

    def __missing__(self, name):
        self[name] = token(self.rng) if name.startswith("token") else draw("low:20", self.rng)
        return self[name]

    def on_disk(self):
        """The search index keeps its terms in lower case."""
        stored = stored_bytes(self.paths.data).decode("latin-1").lower()
        return {name for name, secret in self.items() if leaks(secret.removeprefix("ghp_").lower(), stored)}


@pytest.fixture
def planted(paths):
    return Planted(paths)


@pytest.fixture(params=SHELLS)
def terminal(request, terminals, home):
    furnish(home)
    repository(
        home / "shop", {"settings.py": "RATE = 0\n", "check.sh": "grep -q 'RATE = 1' settings.py || cat rates\n"}
    )
    return terminals(request.param, "PATH=~/bin:$PATH; cd ~/shop")


def test_no_secret_reaches_any_file(terminals, terminal, planted, home, hark):
    def run(line):
        terminal.run(line)
        control.flush(terminals.paths)
        assert not planted.on_disk(), line

    def outside(name, text=None):
        (home / name).write_text(text or planted[name] + "\n")
        return f"~/{name}"

    planted["excluded content"] = MARKER
    recorder = terminals.recorder()
    run(f"echo {planted['token typed']} in-command")
    run(f"true mysql --password={planted['flag']}")
    run(f"cat {outside('token-printed')}; echo in-output")
    run(f"seq 3000; cat {outside('token-in-long-output')}; seq 3000")
    key = key_lines(planted.rng)
    planted["key"] = key[3]
    run(f"cat {outside('block.txt', chr(10).join(key))}")
    coloured = planted["token coloured"]
    run("cat " + outside("coloured", f"{coloured[:20]}\x1b[1m{coloured[20:]}\x1b[0m\n"))

    run(f"export DEPLOY_TOKEN={planted['exported']}")
    run("echo $DEPLOY_TOKEN in-variable")
    run(f"DB_PASSWORD=$(cat {outside('unexported')}); echo $DB_PASSWORD")

    run(f" echo {planted['space-led']}")
    run(f"vault {planted['excluded program']}")
    run(f"cat ~/.ssh/config; echo {planted['excluded path']}")
    for line in ("cd ~/.aws", f"cat credentials; echo {planted['excluded directory']}", "cd ~/shop"):
        run(line)

    git(home / "shop", "switch", "-qc", f"fix/{planted['token branch']}")
    run("sh check.sh")
    (home / "shop/settings.py").write_text(f"RATE = 1\nAPI_KEY = '{planted['in diff']}'\n")
    (home / "shop/.env").write_text(f"ANYTHING={planted['in secret file']}\n")
    run("sh check.sh")

    # The scan means something only if all that stands around the secrets was recorded.
    outputs = "".join(output or "" for output in terminals.outputs().values())
    assert [word for word in ("in-command", "in-output", "in-variable", "\n3000\n") if word not in outputs] == []
    assert terminals.commands()[-1].git_branch.startswith("fix/")
    assert any("+RATE = 1" in (memory.get("diff") or "") for memory in hark.json("memory", "list", "--all"))
    assert (planted.on_disk(), terminals.recorder()) == (set(), recorder)
    terminal.close()
    control.stop_recorder(terminals.paths)
    assert not planted.on_disk()


def test_a_running_command_stores_neither_half_a_secret_nor_what_is_typed(terminals, terminal, planted, home):
    secret = planted["token across reads"]
    (home / "half").write_text(f"first line\n{secret[:24]}")
    (home / "rest").write_text(f"{secret[24:]}\nlast line\n")
    terminal.start("cat ~/half; read -s x; cat ~/rest; until [ -e ~/go ]; do sleep 0.02; done", secret[:24])
    eventually(lambda: "first line" in "".join(output or "" for output in terminals.outputs().values()))
    assert not planted.on_disk()

    terminal.start(planted["answer to a password prompt"], "last line")
    terminal.start(f" echo {planted['typed ahead']}", planted["typed ahead"])
    terminal.start(f"vault {planted['excluded and typed ahead']}", planted["excluded and typed ahead"])
    terminals.commands()
    assert not planted.on_disk()

    (home / "go").touch()
    terminal.until(MARKER)
    terminal.until(PROMPT)
    (command,) = terminals.commands()
    assert command.exit == 0 and "last line" in command.output
    assert not planted.on_disk()


def test_forgotten_text_leaves_every_file_under_a_running_recorder(terminals, terminal, planted, home, hark):
    word = planted["no rule knows this"]
    git(home / "shop", "switch", "-qc", f"fix/{word}")
    terminal.run("true on the branch")
    git(home / "shop", "switch", "-q", "main")
    terminal.run("echo kept")
    (home / "word").write_text(word + "\n")
    for line in (f"echo {word}", "seq 3000; cat ~/word; seq 3000", "sh check.sh"):
        terminal.run(line)
    terminals.commands()
    (home / "shop/settings.py").write_text(f"RATE = 1  # {word}\n")
    terminal.run("sh check.sh")
    terminal.run(f"sh {word}.sh")  # Its problem stays open.
    running = terminals(terminal.shell)
    running.start("cat ~/word; read x; echo more", word)
    eventually(lambda: terminals.commands()[-1].output == word + "\n")
    assert word in hark("memory", "list", "--all", "--json")
    recorder = terminals.recorder()
    assert planted.on_disk()

    terminal.run(f"hark forget --yes --text {word}")
    assert not planted.on_disk()

    running.run("")
    terminal.run("echo later")
    assert {"echo kept", "echo later"} <= set(terminals.lines())
    assert (planted.on_disk(), terminals.recorder()) == (set(), recorder)
    terminals.close()
    assert not planted.on_disk()
