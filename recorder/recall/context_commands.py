"""The commands by which a project is really built and tested: those that succeeded there, most often and last."""

import os
import re

from recorder.store.context_lookup import successful_runs
from recorder.store.database import Store
from recorder.store.languages import word_set

RUNS_READ = 2000
_LONGEST = 120

# Purpose -> the programs that serve it by themselves, and the words that make a task runner serve it.
_PURPOSES = {
    "test": (
        "pytest tox nox unittest jest vitest mocha ctest rspec phpunit pest bats prove playwright cypress nextest",
        "test tests check spec e2e verify",
    ),
    "lint": (
        "ruff mypy flake8 pylint pyright pyflakes eslint shellcheck golangci-lint rubocop pre-commit biome",
        "lint clippy vet typecheck",
    ),
    "build": ("tsc ninja webpack xcodebuild msbuild javac gcc g++ cc clang clang++ rustc", "build compile package all"),
}
_RUNNERS = word_set(
    "make gmake just task npm pnpm yarn bun deno cargo go mvn mvnw gradle gradlew dotnet mix rake rails bazel sbt lein "
    "swift zig cabal stack dune meson cmake composer flutter dart docker podman hatch uv poetry pdm manage.py vite node"
)
_LAUNCHERS = word_set("sh bash zsh python python3 -m uv poetry pdm pipenv hatch run npx bundle exec time env")
_NO_WORK = word_set("--help -h --version -V --dry-run --collect-only --list add init")


def usual_commands(store: Store, project_id: str, each: int = 2) -> dict[str, list[str]]:
    """Command lines by purpose: build, test and lint. One that ran in a subfolder says where."""
    usual: dict[str, list[str]] = {"build": [], "test": [], "lint": []}
    for line, cwd, worktree in successful_runs(store, project_id, RUNS_READ, _LONGEST):
        purpose = purpose_of(line)
        if purpose and len(usual[purpose]) < each:
            folder = os.path.relpath(cwd, worktree) if cwd and worktree else "."
            shown = line if folder.startswith(".") else f"{line} (in {folder})"
            if shown not in usual[purpose]:
                usual[purpose].append(shown)
    return {purpose: lines for purpose, lines in usual.items() if lines}


def purpose_of(line: str) -> str | None:
    """None also where success proves nothing, as behind a pipe or `|| true`."""
    if any(mark in line for mark in "|;\n"):
        return None
    words = line.rpartition("&&")[2].split()
    if not _NO_WORK.isdisjoint(words):
        return None
    while len(words) > 1 and ("=" in words[0] or _program(words[0]) in _LAUNCHERS):
        del words[0]
    if not words:
        return None
    program, arguments = _program(words[0]), words[1:]
    if program in _RUNNERS or program == "build":
        if "install" in arguments[:1]:
            return None
        named = {argument.lstrip("-").partition(":")[0] for argument in arguments[:3]} | {program}
    else:  # A script of the project's own, such as tests/run or ./build.sh.
        is_script = ("/" in words[0] or words[0].endswith(".sh")) and not words[0].startswith(
            ("/", "build/", "./build/")
        )
        named = set(re.split(r"[/._-]", words[0])) if is_script else set()
    for purpose, (programs, tasks) in _PURPOSES.items():
        if program in programs.split() or not named.isdisjoint(tasks.split()):
            return purpose
    plain_make = program in ("make", "gmake") and all(argument[0] == "-" or "=" in argument for argument in arguments)
    return "build" if plain_make else None


def _program(word: str) -> str:
    return word.rpartition("/")[2]
