"""hark mcp"""

import os
import sys

import click

from recorder.cli.screen import notice
from recorder.paths import current_paths
from recorder.recall.scope import chosen_project, open_to_read


@click.group("mcp")
def mcp_command() -> None:
    """Serve this memory to agents over the Model Context Protocol. `hark agent install` registers the server.

    \b
    Examples:
      hark mcp serve --read-only
    """


@mcp_command.command("serve")
@click.option("--read-only", is_flag=True, help="Leave out the tools that save.")
@click.option("--only-project", metavar="NAME", help="Read and write this project and no other.")
def serve_command(read_only: bool, only_project: str | None) -> None:
    """Answer an agent on standard input and output. It needs no running recorder.

    \b
    Examples:
      hark mcp serve
      hark mcp serve --only-project shop --read-only
    """
    paths = current_paths()
    # Not a directory where the client did not expand its variable, as when no folder is open.
    if os.path.isdir(folder := os.environ.get("HARK_DIRECTORY", "")):
        os.chdir(folder)
    only = None
    if only_project is not None:
        with open_to_read(paths) as store:
            only = chosen_project(store, only_project)
    if sys.stdin.isatty():
        notice("Waiting for an MCP client; Ctrl-D ends it. To connect an agent, run `hark agent install`.")

    from recorder.agents.mcp.calls import Service
    from recorder.agents.mcp.server import serve

    serve(Service(paths, only, read_only))
