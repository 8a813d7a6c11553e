"""Keeping the search index in step with commands and memories."""

import sqlite3
from collections.abc import Sequence

from recorder.records import Memory


def index_commands(db: sqlite3.Connection, after_seq: int) -> None:
    """Index the commands whose rows were added after ``after_seq``."""
    db.execute(
        "INSERT INTO command_search (rowid, command, excerpt) SELECT seq, command, excerpt FROM commands WHERE seq > ?",
        (after_seq,),
    )


def unindex_commands(db: sqlite3.Connection, condition: str, values: Sequence[object]) -> None:
    """Call before deleting the rows of ``commands`` that meet the SQL ``condition``."""
    db.execute(
        "INSERT INTO command_search (command_search, rowid, command, excerpt) "
        f"SELECT 'delete', seq, command, excerpt FROM commands WHERE {condition}",
        values,
    )


def rebuild_command_index(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO command_search (command_search) VALUES ('rebuild')")


def purge_deleted_terms(db: sqlite3.Connection) -> None:
    """FTS5 only marks deleted words; merging its segments removes them."""
    db.execute("INSERT INTO command_search (command_search) VALUES ('optimize')")


def memory_terms(memory: Memory) -> str:
    """What the ``terms`` column of the memory index holds."""
    return f"{memory.topic or ''} {memory.full_text}".lower()
