"""Write reference.md from the program's own help and settings. A test fails when it is out of date."""

from collections.abc import Iterator
from inspect import cleandoc
from pathlib import Path

import click

from recorder.cli.main import COMMANDS, hark
from recorder.settings import DESCRIPTIONS, Settings
from recorder.settings_file import toml_text

FILE = Path(__file__).with_name("reference.md")

OPENING = """\
# Reference

`python docs/make_reference.py` writes this page from the program's own help.

With `--json`, standard output is one JSON document, and an empty result is `[]`; [storage](storage.md#json-lines) has
the fields. An ID may be shortened to any unique start of three characters or more. The exit status is 0 for success,
1 for a failure, 2 for a mistake in the command line and 130 after Ctrl-C.
"""

VARIABLES = {
    "HARK_HOME": "Moves the data, the settings and the socket.",
    "HARK_AGENT": "An agent's name, in place of its provider's.",
    "HARK_DIRECTORY": "The folder that `hark mcp serve` works in.",
    "HARK_MODE": "Set by the hook, for prompts: `off`, `recording` or `incognito`.",
    "HARK_PROJECT": "Set by the hook, for prompts: the current project's name.",
    "NO_COLOR": "Turns colour off.",
    "VISUAL`, `EDITOR": "The editor for `edit` and `--edit`.",
}


def each_command(command: click.Command, context: click.Context) -> Iterator[click.Context]:
    yield context
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            child = command.get_command(context, name)
            if child and not child.hidden:
                yield from each_command(child, click.Context(child, context, name))


def section(context: click.Context) -> str:
    command = context.command
    is_group = isinstance(command, click.Group)
    arguments = [] if is_group else [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    description = cleandoc(command.help or "").partition("\b")[0].strip()
    options = filter(None, (parameter.get_help_record(context) for parameter in command.params))
    lines = [f"- `{names}`: {' '.join(text.split())}" for names, text in options if text]
    heading = f"### `{' '.join([context.command_path, *arguments])}`"
    return "\n\n".join(filter(None, [heading, description, "\n".join(lines)]))


def reference() -> str:
    top = click.Context(hark, info_name="hark")
    contexts = list(each_command(hark, top))[1:]
    parts = [OPENING.rstrip()]
    for heading, names in COMMANDS.items():
        parts += [f"## {heading}", *(section(each) for each in contexts if each.command_path.split()[1] in names)]
    settings = (
        f"| `{key}` | `{toml_text(value)}` | {DESCRIPTIONS[key]} |" for key, value in Settings()._asdict().items()
    )
    parts += ["## Settings", "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *settings])]
    variables = (f"| `{name}` | {meaning} |" for name, meaning in VARIABLES.items())
    parts += ["## Environment", "\n".join(["| Variable | Meaning |", "|---|---|", *variables])]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    FILE.write_text(reference(), "utf-8")
