"""hark export"""

import click

from recorder.cli.screen import print_json
from recorder.paths import current_paths
from recorder.recall.scope import open_to_read
from recorder.transfer.export import documents


@click.command("export")
def export_command() -> None:
    """Write everything as JSON Lines, which `hark import jsonl` reads back.

    \b
    Examples:
      hark export > backup.jsonl
    """
    with open_to_read(current_paths()) as store:
        for document in documents(store):
            print_json(document)
