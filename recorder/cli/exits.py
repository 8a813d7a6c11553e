"""How every command ends: with a status, and with one line for an error."""

import os
import sqlite3
import sys
from collections.abc import Callable
from typing import NoReturn

from recorder.cli.screen import tell
from recorder.errors import HarkError
from recorder.printable import one_line

INTERRUPTED = 130


def exit_after(command: Callable[[], int | None]) -> NoReturn:
    os.umask(0o077)
    try:
        status = command()
        sys.stdout.flush()
    except HarkError as error:
        status = fail(str(error))
    except KeyboardInterrupt:
        status = INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.
        status = 0
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        status = fail(f"{place}{error.strerror or error}; check the path, its permissions and the free space")
    except sqlite3.DatabaseError as error:
        status = fail(f"the database failed ({error}); run `hark doctor`")
    sys.exit(status or 0)


def fail(message: str, status: int = 1) -> int:
    tell(f"hark: {one_line(message)}\n")
    return status
