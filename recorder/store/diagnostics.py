"""The diagnostic log. It takes fixed words and the type and place of an exception, and so never recorded text."""

import os
import traceback
from contextlib import suppress
from typing import LiteralString

from recorder import clock
from recorder.errors import HarkError
from recorder.files import open_private
from recorder.paths import Paths

ROTATE_AT_BYTES = 256 * 1024


def log_event(paths: Paths, what: LiteralString, error: BaseException | None = None) -> None:
    """Never raises."""
    line = f"{clock.to_iso(clock.now())} [{os.getpid()}] {what}{_describe(error) if error else ''}\n"
    with suppress(OSError, HarkError), open(open_private(paths.log, os.O_WRONLY | os.O_APPEND), "a") as log:
        log.write(line)
        if log.tell() > ROTATE_AT_BYTES:
            paths.log.replace(paths.log.with_suffix(".log.1"))


def _describe(error: BaseException) -> str:
    """An exception's message may quote what it failed on, so it is left out."""
    code = getattr(error, "sqlite_errorname", None) or getattr(error, "errno", None)
    frames = list(traceback.walk_tb(error.__traceback__))[-4:]
    places = " < ".join(f"{os.path.basename(frame.f_code.co_filename)}:{line}" for frame, line in reversed(frames))
    return f": {type(error).__name__}{f' ({code})' if code else ''} at {places or 'an unknown place'}"
