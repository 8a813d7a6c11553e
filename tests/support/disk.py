"""Repositories to work in, what is on disk, and waiting for it."""

import subprocess
import time
from contextlib import suppress

IDENTITY = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com")


def git(folder, *words):
    done = subprocess.run(["git", *IDENTITY, *words], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def repository(folder, files=None, remote=None):
    """A repository with one commit of ``files``."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (files or {"README.md": "A project.\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Start")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def executable(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o700)
    return str(path)


def stored_bytes(folder):
    """The names and contents of every file below ``folder``."""
    stored = []
    for file in folder.rglob("*"):
        with suppress(FileNotFoundError):
            stored += [bytes(file.relative_to(folder)), file.read_bytes() if file.is_file() else b""]
    return b"\0".join(stored)


def eventually(condition, seconds=20):
    """The first true value of ``condition()``."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value
