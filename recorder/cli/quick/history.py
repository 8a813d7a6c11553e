"""What `hark history` prints."""

import os

from recorder import clock
from recorder.cli.rendering import command_rows, reading, scope_of
from recorder.cli.screen import notice, print_json, table
from recorder.recall.documents import command_document
from recorder.store.history import CommandFilter, find_commands
from recorder.store.sessions import get_session

USUAL_LIMIT = 25


def answer(
    everywhere: bool = False,
    project: str | None = None,
    session: str | None = None,
    directory: str | None = None,
    since: str | None = None,
    until: str | None = None,
    failed: bool = False,
    limit: int = USUAL_LIMIT,
    as_json: bool = False,
) -> None:
    with reading() as store:
        wanted = CommandFilter(
            project=scope_of(store, project, everywhere or bool(session or directory)),
            session=session and get_session(store, session).id,
            directory=directory and os.path.realpath(directory),
            since=clock.parse_moment(since) if since else None,
            until=clock.parse_moment(until) if until else None,
            failed=failed,
        )
        commands = find_commands(store, wanted, limit)
        if as_json:
            print_json([command_document(store, command) for command in commands])
        elif commands:
            table(command_rows(store, commands, with_project=wanted.project is None), right={3})
        elif wanted.project and find_commands(store, wanted._replace(project=None), 1):
            notice(f"No such commands in {store.projects.get(wanted.project).name}; --all covers the other projects.")
        else:
            notice("No commands found. `hark status` shows whether this terminal is recording.")
