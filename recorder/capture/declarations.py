"""A shell's variables, as its hook sends them."""

import os
import re
from codecs import escape_decode
from collections.abc import Mapping

from recorder.capture.events import Event

_QUOTED = r""""(?:[^"\\]++|\\.)*+"|\$'(?:[^'\\]++|\\.)*+'"""
_DECLARATION = re.compile(rf"""^declare -\S+ (\w+)=((?:{_QUOTED}|[^\n"])*+)""", re.MULTILINE | re.DOTALL)
_VALUE = re.compile(_QUOTED, re.DOTALL)
_ACTIVATIONS = {
    "VIRTUAL_ENV": "venv",
    "CONDA_DEFAULT_ENV": "conda",
    "PYENV_VERSION": "pyenv",
    "NVM_BIN": "nvm",
    "NODENV_VERSION": "nodenv",
    "RBENV_VERSION": "rbenv",
    "RUBY_ROOT": "chruby",
    "MY_RUBY_HOME": "rvm",
    "GOENV_VERSION": "goenv",
    "JENV_VERSION": "jenv",
    "RUSTUP_TOOLCHAIN": "rustup",
    "OPAM_SWITCH_PREFIX": "opam",
    "IN_NIX_SHELL": "nix",
    "GUIX_ENVIRONMENT": "guix",
}
_SHELL_OVERRIDE = re.compile(r"(?:ASDF|MISE)_[A-Z0-9_]+_VERSION")


class ShellVariables:
    """They come with each event of a line that the shell has told. shell/common.sh says which.

    A bash that was opened under release 0.1 sends what ``declare -p`` prints, at times only the exported ones.
    """

    def __init__(self) -> None:
        self.values: dict[str, str] | None = None
        """None until all have been sent."""

    def learn(self, event: Event) -> None:
        if "variables" in event.fields:
            self.values = event.definitions["variable"]
        elif "declared" in event.fields:
            declared = declared_variables(event.fields["declared"])
            if event.fields.get("scope") != "-px":
                self.values = declared
            elif self.values is not None:
                self.values = self.values | declared


def active_environment(variables: Mapping[str, str]) -> str:
    """What has been activated, in the form of ``Command.environment``."""
    found = {kind: value for name, kind in _ACTIVATIONS.items() if (value := variables.get(name))}
    if "nvm" in found:  # As in ~/.nvm/versions/node/v20.11.0/bin.
        found["nvm"] = os.path.basename(os.path.dirname(found["nvm"]))
    for name in sorted(filter(_SHELL_OVERRIDE.fullmatch, variables)):
        found[name.removesuffix("_VERSION").lower().replace("_", "-")] = variables[name]
    return " ".join(f"{kind}:{value}" for kind, value in found.items())


def declared_variables(listing: str) -> dict[str, str]:
    """An array's value is its elements, with spaces between them."""
    return {name: _value(quoted) for name, quoted in _DECLARATION.findall(listing) if not name.startswith("__hark_")}


def _value(quoted: str) -> str:
    return " ".join(map(_unquoted, _VALUE.findall(quoted)))


def _unquoted(word: str) -> str:
    if word.startswith('"'):
        return re.sub(r"""\\([$`"\\])""", r"\1", word[1:-1]) if "\\" in word else word[1:-1]
    # bash writes only these escapes, and octal ones. Anything else stays as it is.
    escaped = re.sub(r"\\([0-3][0-7]{2}|.)", _python_escape, word[2:-1], flags=re.DOTALL)
    return os.fsdecode(escape_decode(os.fsencode(escaped))[0])


def _python_escape(match: re.Match[str]) -> str:
    if match[1] in "eE":
        return "\x1b"
    return match[0] if len(match[1]) == 3 or match[1] in "abfnrtv\\'" else "\\" + match[0]
