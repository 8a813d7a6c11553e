"""The usual forms of a query mean the same with click and without it."""

import inspect
import subprocess
import sys
from importlib import import_module

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.cli.main import hark as program
from recorder.cli.quick import OPTIONS, usual_parameters
from tests.support.cli import PROGRAM

ARGUMENTS = sorted({option for options in OPTIONS.values() for option in options})
ARGUMENTS += ["--", "-", "", "word", "two words", "0", "7", "500", "501", "٣", "²", "-1", "-n5", "--limit=5", "--help"]


@pytest.mark.parametrize("query", OPTIONS)
@given(arguments=st.lists(st.sampled_from(ARGUMENTS), max_size=4), start=st.sampled_from([[], ["word"]]))
def test_what_is_read_without_click_is_what_click_reads(query, arguments, start):
    if (parameters := usual_parameters(query, start + arguments)) is None:
        return
    declared = inspect.signature(import_module(f"recorder.cli.quick.{query}").answer).parameters
    defaults = {name: parameter.default for name, parameter in declared.items()}
    command = program.get_command(click.Context(program), query)
    assert defaults | parameters == command.make_context(query, start + arguments).params


@pytest.mark.parametrize("line", ["search --all --json -- --force push", "history -n 5", "context --agent codex"])
def test_a_usual_query_does_not_load_click(store, line):
    done = subprocess.run([sys.executable, "-X", "importtime", PROGRAM, *line.split()], capture_output=True, text=True)
    loaded = {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "sqlite3" in loaded
    assert "click" not in loaded
