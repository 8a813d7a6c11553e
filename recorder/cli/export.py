"""hark export"""

import click

from recorder.cli.rendering import reading, report_faults
from recorder.cli.screen import print_json
from recorder.transfer.export import documents


@click.command("export")
def export_command() -> None:
    """Write everything as JSON Lines, which `hark import jsonl` reads back.

    \b
    Examples:
      hark export > backup.jsonl
    """
    with reading() as store:
        for document in documents(store):
            print_json(document)
        report_faults(store)
