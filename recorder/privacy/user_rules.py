"""The exclusions and mask patterns that a user adds to the settings."""

import os
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from recorder.errors import HarkError
from recorder.paths import Paths
from recorder.privacy.exclusions.places import BASELINE_DIRECTORIES
from recorder.privacy.exclusions.programs import BASELINE_COMMANDS
from recorder.settings import Settings, load_settings

EntryKind = Literal["directory", "command", "pattern", "mask"]

_SETTING = {
    "directory": "exclude_directories",
    "command": "exclude_commands",
    "pattern": "exclude_patterns",
    "mask": "mask_patterns",
}
_BASELINE: dict[EntryKind, Sequence[str]] = {"directory": BASELINE_DIRECTORIES, "command": BASELINE_COMMANDS}


class Entry(NamedTuple):
    kind: EntryKind
    value: str
    baseline: bool = False


def list_entries(settings: Settings, kinds: Sequence[EntryKind]) -> list[Entry]:
    entries = []
    for kind in kinds:
        entries += [Entry(kind, value, True) for value in _BASELINE.get(kind, ())]
        entries += [Entry(kind, value) for value in getattr(settings, _SETTING[kind])]
    return entries


def guess_kind(text: str) -> EntryKind:
    """Refuses to guess where a mistake would leave something private recorded."""
    if os.path.isfile(os.path.expanduser(text)) and "/" in text:
        raise HarkError(f"{text} is a file; add --command to exclude running it, or --directory to exclude naming it")
    if text.startswith(("/", "~", "./", "../")) or text in (".", "..") or re.fullmatch(r"[\w.-]+/[\w./*-]*", text):
        return "directory"
    if os.path.isdir(text):
        raise HarkError(f"{text} could be a directory or a command; add --directory or --command")
    if re.fullmatch(r"\w[\w .:=-]*", text):
        return "command"
    raise HarkError(f"{text!r} is neither a path nor a command; add --pattern if it is a regular expression")


def add_entry(paths: Paths, kind: EntryKind, text: str) -> tuple[str, bool]:
    """The entry as it is saved, and whether it is new."""
    value = _normalised(kind, text)
    if kind in ("pattern", "mask"):
        _check_pattern(value)
    settings = load_settings(paths)
    if any(_normalised(kind, entry.value, "~") == value for entry in list_entries(settings, [kind])):
        return value, False
    _save(paths, kind, [*getattr(settings, _SETTING[kind]), value])
    return value, True


def remove_entry(paths: Paths, kinds: Sequence[EntryKind], text: str) -> Entry:
    settings = load_settings(paths)
    for entry in sorted(list_entries(settings, kinds), key=lambda entry: entry.baseline):
        if entry.value == text or _normalised(entry.kind, entry.value, "~") == _normalised(entry.kind, text):
            if entry.baseline:
                raise HarkError(
                    f"{entry.value} is part of the baseline, which is always on; only your own entries can go"
                )
            _save(paths, entry.kind, [v for v in getattr(settings, _SETTING[entry.kind]) if v != entry.value])
            return entry
    raise HarkError(f"there is no entry {text}; see `hark privacy {'mask' if 'mask' in kinds else 'exclude'} list`")


def _normalised(kind: EntryKind, text: str, relative_to: str = ".") -> str:
    if not text.strip():
        raise HarkError("the entry is empty; give a directory, a command or a pattern")
    if kind == "command":
        return " ".join(text.split())
    if kind != "directory":
        return text
    home = os.path.expanduser("~")
    path = os.path.abspath(os.path.join(os.path.expanduser(relative_to), os.path.expanduser(text)))
    # Written from ~, the settings file also fits the user's other machines.
    return "~" + path.removeprefix(home) if f"{path}/".startswith(f"{home}/") else path


def _check_pattern(pattern: str) -> None:
    try:
        matches_nothing = re.compile(pattern).search("")
    except (re.error, OverflowError) as error:
        raise HarkError(f"that is no regular expression ({error}); put \\ before characters meant literally") from None
    if matches_nothing:
        raise HarkError("that pattern matches the empty text, and so every line; make it require something")


def _save(paths: Paths, kind: EntryKind, values: list[str]) -> None:
    from recorder.settings_file import save_setting

    save_setting(paths, _SETTING[kind], values)
