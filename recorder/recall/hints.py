"""The one line under an error that was solved before."""

from recorder.extract.diagnosis.diagnose import diagnose
from recorder.printable import one_line
from recorder.records import Command
from recorder.store.database import Store
from recorder.store.memories import MemoryFilter, find_memories


def hint_for(store: Store, command: Command) -> str | None:
    found = diagnose(command.output) if command.exit and command.output else None
    if not found:
        return None
    for memory in find_memories(store, MemoryFilter([command.project], status="solved", signature=found.signature)):
        if fix := memory.conclusion:
            return one_line("hark: solved before by " + "; ".join((*fix.solution, *fix.files)), 160)
    return None
