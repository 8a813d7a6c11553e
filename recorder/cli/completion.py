"""``hark completion``."""

import sys

import click
from click.shell_completion import BashComplete, ZshComplete

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete}
_ZSH_REGISTRATION = "compdef _hark_completion hark"
_START_ZSH_COMPLETION = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }; "


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that completes hark's commands, options and settings on Tab.

    \b
    Examples:
      eval "$(hark completion zsh)"
      hark completion bash > ~/.local/share/bash-completion/completions/hark
    """
    script = _SHELLS[shell](context.find_root().command, {}, "hark", "_HARK_COMPLETE").source()
    sys.stdout.write(script.replace(_ZSH_REGISTRATION, _START_ZSH_COMPLETION + _ZSH_REGISTRATION))
