"""The one way into the store for commands."""

from collections.abc import Iterable, Sequence

from recorder.extract.diagnosis.diagnose import diagnose
from recorder.privacy.cleared import Cleared
from recorder.privacy.gate import Gate
from recorder.records import Command
from recorder.store.database import Store
from recorder.store.history import ErrorMark, save_commands
from recorder.store.problems import has_open_problem
from recorder.store.sessions import end_session


class Intake:
    def __init__(self, store: Store, gate: Gate) -> None:
        self._store = store
        self._gate = gate

    def add(self, commands: Sequence[Cleared[Command]]) -> int:
        return len(save_commands(self._store, [(cleared, self._mark(cleared.value)) for cleared in commands]))

    def end_sessions(self, sessions: Iterable[str], at: int | None = None) -> None:
        with self._store.transaction():
            for session in sessions:
                end_session(self._store, session, at)

    def watches_edits(self, worktree: str) -> bool:
        return has_open_problem(self._store, worktree, 0)

    def _mark(self, command: Command) -> ErrorMark | None:
        found = diagnose(command.output) if command.exit and command.output else None
        return found and ErrorMark(found.signature, self._gate.text(found.cause), found.spans)
