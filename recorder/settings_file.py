"""Changing the settings file while keeping the user's comments and layout."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from recorder.errors import HarkError
from recorder.files import locked, write_private
from recorder.paths import Paths
from recorder.settings import DESCRIPTIONS, Settings, check_key, checked_value, decode_settings

_SWITCHES = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}


def template() -> str:
    """Every setting with its description and default, commented out."""
    blocks = ["# hark's settings. Remove the # before a key to change it.\n"]
    for key, default in Settings()._asdict().items():
        blocks.append(f"# {DESCRIPTIONS[key]}\n# {key} = {toml_text(default)}\n")
    return "\n".join(blocks)


def toml_text(value: object) -> str:
    return tomlkit.dumps({"v": list(value) if isinstance(value, tuple) else value}).removeprefix("v = ").rstrip("\n")


def known_key(typed: str) -> str:
    key = typed.lower().replace("-", "_")
    try:
        check_key(key)
    except ValueError as error:
        raise _refusal(error) from None
    return key


def typed_value(key: str, words: Sequence[str]) -> Any:
    """A setting's value from the words of a command line. Raises HarkError if it cannot take them."""
    default = Settings._field_defaults[key]
    value: object = words[0]
    if isinstance(default, tuple):
        value = list(words)
        if len(words) == 1 and words[0].startswith("["):
            with suppress(ValueError):  # A pattern may start with a bracket too.
                listed = tomllib.loads(f"v = {words[0]}")["v"]
                value = listed if all(isinstance(item, str) for item in listed) else value
    elif len(words) > 1:
        raise HarkError(f"{key} takes one value; put quotes around one that has spaces")
    elif isinstance(default, bool):
        value = _SWITCHES.get(words[0].lower(), value)
    elif isinstance(default, int):
        with suppress(ValueError):
            value = int(words[0])
    try:
        "".join(words).encode()
        return checked_value(key, value)
    except ValueError as error:
        raise _refusal(error) from None


def other_settings(paths: Paths, key: str) -> Settings:
    """The settings, where a wrong value for ``key`` counts as its default, since it is about to be replaced."""
    try:
        values = tomllib.loads(editable_text(paths))
        try:
            checked_value(key, values.get(key))
        except ValueError:
            values.pop(key, None)
        checked: dict[str, Any] = {name: checked_value(name, value) for name, value in values.items()}
    except ValueError as error:
        raise HarkError(f"{paths.settings}: {error}; correct it with `hark config edit`") from None
    return Settings(**checked)


def editable_text(paths: Paths) -> str:
    """The file however broken it is, or the template if there is none."""
    if not paths.settings.exists():
        return template()
    raw = paths.settings.read_bytes()
    try:
        return decode_settings(raw)
    except ValueError:
        return raw.decode("latin-1")


def save_text(paths: Paths, text: str, original: str) -> None:
    """Replace the file, unless it has changed since ``editable_text`` gave ``original``."""
    with locked(paths.lock("settings")):
        if editable_text(paths) != original:
            raise HarkError(f"{paths.settings} changed while you edited it; run `hark config edit` again")
        write_private(paths.settings.resolve(), text)


def save_setting(paths: Paths, key: str, value: object) -> None:
    try:
        checked = checked_value(key, value)
    except ValueError as error:
        raise _refusal(error) from None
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


def _refusal(error: ValueError) -> HarkError:
    return HarkError(f"{error}; `hark config list` shows the settings")


def _with_new_line(text: str, key: str, line: str) -> str:
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    commented = next((n for n, old in enumerate(lines) if old.startswith(f"# {key} = ")), None)
    if commented is None:
        lines.append(line)
    else:
        lines[commented] = line
    return "\n".join(lines) + "\n"
