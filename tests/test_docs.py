import re
import shlex
from itertools import takewhile
from pathlib import Path

import click
import pytest

from docs.make_reference import FILE, each_command, reference
from recorder.cli.main import hark as program

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def commands():
    return {each.command_path: each.command for each in each_command(program, click.Context(program, info_name="hark"))}


def test_the_reference_is_complete():
    assert FILE.read_text() == reference(), "run python docs/make_reference.py"


def test_the_help_fits_one_screen(hark):
    lines = hark("--help").splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80


def test_every_command_has_examples(commands):
    assert [path for path, command in commands.items() if path != "hark" and "Examples:" not in command.help] == []


def test_every_example_names_real_commands_and_options(commands):
    texts = [page.read_text() for page in PAGES] + [command.help for command in commands.values()]
    examples = [found for text in texts for found in re.findall(r"(?m)^ *(?:\$ )?(hark [a-z].*)", _code(text))]
    assert len(examples) > 100
    for example in examples:
        words = list(takewhile(lambda word: word not in ("|", ">", "&&"), shlex.split(example, comments=True)))
        path = next(path for length in (4, 3, 2) if (path := " ".join(words[:length])) in commands or length == 2)
        assert path in commands, example
        known = {name for parameter in commands[path].params for name in (*parameter.opts, *parameter.secondary_opts)}
        flags = words[: words.index("--")] if "--" in words else words
        assert {flag.partition("=")[0] for flag in flags if re.match(r"--\w", flag)} <= known | {"--help"}, example


def _code(text):
    return "\n".join([*re.findall(r"(?s)```(?:sh|console)\n(.*?)```", text), text.partition("Examples:")[2]])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text())
    ):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
        assert anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []
