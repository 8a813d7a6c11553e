"""Numbered migrations. A released one is never changed; a change is the next file in migrations/."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

_FOLDER = Path(__file__).with_name("migrations")
_FILES = sorted(name for name in os.listdir(_FOLDER) if name.endswith(".sql"))
VERSION = int(_FILES[-1][:3])


def stored_version(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    return version


def migrate(db: sqlite3.Connection) -> None:
    """Apply what is missing, each file in one transaction."""
    import sqlite_utils

    migrations = sqlite_utils.Migrations("hark")
    for name in _FILES:
        migrations(name=name.removesuffix(".sql"))(_step(name))
    migrations.apply(sqlite_utils.Database(db, recursive_triggers=False, execute_plugins=False))


def empty_database() -> sqlite3.Connection:
    """What a reader sees before anything was written."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    for name in _FILES:
        db.executescript((_FOLDER / name).read_text("utf-8"))
    return db


def _step(name: str) -> Callable[["Database"], None]:
    def apply(db: "Database") -> None:
        for statement in _statements((_FOLDER / name).read_text("utf-8")):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {int(name[:3])}")

    return apply


def _statements(script: str) -> Iterator[str]:
    """One at a time, because ``executescript`` would commit the migration's transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
