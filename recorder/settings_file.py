"""Changing the settings file while keeping the user's comments and layout."""

import tomlkit
from tomlkit.exceptions import TOMLKitError

from recorder.errors import HarkError
from recorder.files import locked, write_private
from recorder.paths import Paths
from recorder.settings import DESCRIPTIONS, Settings, checked_value, decode_settings


def template() -> str:
    """Every setting with its description and default, commented out."""
    blocks = ["# hark's settings. Remove the # before a key to change it.\n"]
    for key, default in Settings()._asdict().items():
        blocks.append(f"# {DESCRIPTIONS[key]}\n# {key} = {toml_text(default)}\n")
    return "\n".join(blocks)


def toml_text(value: object) -> str:
    return tomlkit.dumps({"v": list(value) if isinstance(value, tuple) else value}).removeprefix("v = ").rstrip("\n")


def save_setting(paths: Paths, key: str, value: object) -> None:
    try:
        checked = checked_value(key, value)
    except ValueError as error:
        raise HarkError(f"{error}; `hark config list` shows the settings") from None
    file = paths.settings.resolve()  # A file linked from a dotfiles repository stays linked.
    with locked(paths.lock("settings")):
        try:
            text = decode_settings(file.read_bytes()) if file.exists() else template()
            document = tomlkit.parse(text)
        except (TOMLKitError, ValueError) as error:
            raise HarkError(f"{paths.settings}: {error}; correct it with `hark config edit`") from None
        if key in document:
            document[key] = list(checked) if isinstance(checked, tuple) else checked
            text = tomlkit.dumps(document)
        else:
            text = _with_new_line(text, key, f"{key} = {toml_text(checked)}")
        write_private(file, text)


def _with_new_line(text: str, key: str, line: str) -> str:
    lines = text.splitlines()
    commented = next((n for n, old in enumerate(lines) if old.startswith(f"# {key} = ")), None)
    if commented is None:
        lines.append(line)
    else:
        lines[commented] = line
    return "\n".join(lines) + "\n"
