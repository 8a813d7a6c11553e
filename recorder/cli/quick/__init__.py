"""The queries that people and agents wait for. Their usual forms skip click, whose import is a quarter of their time.

Any other form, and so every mistake and every request for help, goes to click, which calls the same ``answer``.
"""

import sys
from importlib import import_module

from recorder.cli.exits import exit_after

# Query -> option -> parameter of its ``answer``.
_LISTING = {"--json": "as_json", "--all": "everywhere", "--project": "project", "--limit": "limit", "-n": "limit"}
OPTIONS = {
    "search": _LISTING | {"--memories": "memories_only"},
    "history": _LISTING | {"--failed": "failed"},
    "context": {"--json": "as_json", "--project": "project", "--agent": "agent", "--budget": "budget"},
}
_TEXTS = ("project", "agent")
_MOST = {"limit": 500, "budget": 10**6}


def run() -> None:
    query, *arguments = sys.argv[1:] or [""]
    if (parameters := usual_parameters(query, arguments)) is not None:
        exit_after(lambda: import_module(f"{__name__}.{query}").answer(**parameters))
    from recorder.cli import main

    main.run()


def usual_parameters(query: str, arguments: list[str]) -> dict[str, object] | None:
    """None unless this is a query in a usual form."""
    if query not in OPTIONS:
        return None
    parameters: dict[str, object] = {}
    words: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument == "--":
            words += rest
        elif argument == "-" or not argument.startswith("-"):
            words.append(argument)
        elif (name := OPTIONS[query].get(argument)) is None:
            return None
        elif name in _TEXTS or name in _MOST:
            if (value := _value(name, next(rest, None))) is None:
                return None
            parameters[name] = value
        else:
            parameters[name] = True
    if bool(words) != (query == "search"):
        return None
    return parameters | {"words": tuple(words)} if words else parameters


def _value(name: str, text: str | None) -> str | int | None:
    if text is None or name in _TEXTS:
        return text
    return int(text) if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= _MOST[name] else None
