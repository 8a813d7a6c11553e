"""hark search"""

from typing import Any

import click

from recorder.cli.options import all_option, json_option, project_option
from recorder.cli.quick.search import USUAL_LIMIT, answer
from recorder.records import SAVED_TYPES


@click.command("search")
@click.argument("words", metavar="QUERY", nargs=-1)
@click.option("--related", "subject", metavar="FILE|WORD", help="The commands, fixes and memories that touched it.")
@all_option
@project_option
@click.option("--memories", "memories_only", is_flag=True, help="Leave out commands and session summaries.")
@click.option(
    "--type",
    "kind",
    type=click.Choice([*SAVED_TYPES, "handoff", "summary", "page"]),
    metavar="TYPE",
    help="Only memories of this type; page for notes.",
)
@click.option("--topic", metavar="TOPIC", help="Only memories with this topic.")
@click.option("--workspace", metavar="NAME", help="Only memories in this workspace.")
@click.option("--limit", "-n", type=click.IntRange(1, 500), default=USUAL_LIMIT, show_default=True, help="How many.")
@json_option
def search_command(words: tuple[str, ...], subject: str | None, **options: Any) -> None:
    """Find fixes, memories, notes and commands, by keywords or a pasted error.

    With no match in this project, it looks in the others. Put -- before a query that starts with a dash.

    \b
    Examples:
      hark search address already in use
      hark search "ModuleNotFoundError: No module named 'yaml'"
      make 2>&1 | hark search -
      hark search -- --force-with-lease
      hark search --related src/cart.py
    """
    if bool(words) == (subject is not None):
        raise click.UsageError("give either a query or --related FILE|WORD")
    answer(words, subject, **options)
