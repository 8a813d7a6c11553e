"""hark import"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO

import click

from recorder.cli.screen import counted, json_option, print_json, say
from recorder.errors import HarkError
from recorder.paths import current_paths
from recorder.recall.scope import open_to_write
from recorder.transfer.importing import Importer, Report


@click.group("import")
def import_command() -> None:
    """Bring history in. Everything passes the privacy gate, and repeating an import adds no duplicates.

    \b
    Examples:
      hark import jsonl backup.jsonl
    """


@import_command.command("jsonl")
@click.argument("file", type=click.File("rb"))
@json_option
def jsonl(file: IO[bytes], as_json: bool) -> None:
    """Import what `hark export` wrote, or command records of your own. FILE may be - for standard input.

    \b
    Examples:
      hark import jsonl backup.jsonl
    """
    from recorder.transfer.jsonl import import_lines

    with importing(as_json) as importer:
        import_lines(importer, file)
    if importer.report.unreadable:
        others = f" (and {importer.report.unreadable - 1:,} more)" if importer.report.unreadable > 1 else ""
        raise HarkError(f"{importer.report.first_fault}{others}; the rest was imported, so correct it and import again")


@contextmanager
def importing(as_json: bool) -> Iterator[Importer]:
    """Whatever was read before an interrupt is kept and reported."""
    with open_to_write(current_paths()) as store:
        importer = Importer(store)
        try:
            yield importer
        except KeyboardInterrupt:
            _show(importer.finish(), importer.settings.retention_days, as_json)
            raise
        _show(importer.finish(), importer.settings.retention_days, as_json)


def _show(report: Report, retention_days: int, as_json: bool) -> None:
    if as_json:
        print_json(asdict(report))
        return
    say(
        f"Imported {counted(report.imported, 'command')} ({report.masked:,} masked); {report.excluded:,} excluded, "
        f"{report.unreadable:,} unreadable, {report.already_stored:,} already stored."
    )
    if report.other_records:
        say(f"Read {counted(report.other_records, 'other record')}: memories, notes, sessions, tasks and projects.")
    if report.too_old:
        say(
            f"Left out {counted(report.too_old, 'command')} older than {retention_days} days. To keep them, "
            "run `hark config set retention_days 0` and import again."
        )
