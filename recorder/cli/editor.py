"""Letting the user change a text in their own editor."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from recorder.errors import HarkError
from recorder.files import private_directory, write_private
from recorder.paths import current_paths

_USUAL_EDITORS = ("sensible-editor", "nano", "vim", "vi")
_NOT_RUN = (126, 127)  # The shell's statuses for a program that it cannot find or start.


def edit_text(text: str, suffix: str) -> str | None:
    """The text as the user saved it, or None if they left it unchanged. ``suffix`` tells the editor the format."""
    # A folder of its own, so that the editor's swap and backup files are private and go with the copy.
    with tempfile.TemporaryDirectory(prefix="edit-", dir=private_directory(current_paths().data)) as folder:
        copy = Path(folder, f"hark{suffix}")
        write_private(copy, text, durable=False)
        before = copy.read_bytes()
        _run_editor(copy)
        after = copy.read_bytes() if copy.exists() else before
    if after == before:
        return None
    try:
        return after.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise HarkError("the text was not saved as UTF-8, so nothing was changed; set your editor to UTF-8") from None


def _run_editor(file: Path) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or next(filter(shutil.which, _USUAL_EDITORS), None)
    if not editor:
        raise HarkError("no editor was found; name one in $EDITOR")
    # Like git, allow arguments ("code --wait"), and leave Ctrl-C to the editor.
    command = shlex.quote(editor) if shutil.which(editor) else editor
    previous = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(["/bin/sh", "-c", f'trap : INT; {command} "$1"', "hark", file])
    finally:
        signal.signal(signal.SIGINT, previous)
    if status in _NOT_RUN:
        raise HarkError(f"cannot start the editor {editor!r}; correct $VISUAL or $EDITOR")
    if status != 0:
        raise HarkError(f"the editor ended with status {status}, so nothing was changed; save and quit to keep an edit")
