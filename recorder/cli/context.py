"""hark context"""

import click

from recorder.cli.options import json_option, project_option
from recorder.cli.quick.context import answer
from recorder.recall.context import DEFAULT_BUDGET


@click.command("context")
@click.option("--agent", metavar="NAME", help="Add this agent's handoff and notes (default: $HARK_AGENT).")
@click.option(
    "--budget",
    metavar="TOKENS",
    type=click.IntRange(1, 10**6),
    default=DEFAULT_BUDGET,
    show_default=True,
    help="The most to print. Pins are never cut.",
)
@project_option
@json_option
def context_command(agent: str | None, budget: int, project: str | None, as_json: bool) -> None:
    """Print what an agent should know as it starts work on this project.

    \b
    Examples:
      hark context
      hark context --agent codex --budget 2000
    """
    answer(agent, budget, project, as_json)
