"""Options that several commands share."""

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
all_option = click.option("--all", "everywhere", is_flag=True, help="Cover every project, not only this one.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
project_option = click.option("--project", metavar="NAME", help="That project, instead of the current one.")
workspace_option = click.option("--workspace", metavar="NAME", help="That workspace, instead of the usual one.")
agent_option = click.option("--agent", metavar="NAME", help="The agent that is saving this (default: $HARK_AGENT).")
