"""A throw-away copy of a remote's newest commit.

Nothing is checked out and the commit is made by fast-import, so no hook, filter, signing key or identity of the user's
is involved. The copy is removed afterwards, which leaves no local history for ``hark forget`` to miss.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from recorder import clock
from recorder.errors import HarkError
from recorder.files import private_directory

TIME_LIMIT_SECONDS = 300
_SETTINGS = ("core.hooksPath=/dev/null", "protocol.ext.allow=never", "gc.auto=0", "push.gpgSign=false")
# Set when hark runs inside a git hook, where they point at the user's own repository.
_REPOSITORY_VARIABLES = re.compile(r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|\w*OBJECT_DIRECTOR\w+)")


class RemoteError(HarkError):
    """git failed. The message is its reason."""


class Entry(NamedTuple):
    blob: str
    size: int
    is_regular: bool


class RemoteCopy:
    def __init__(self, address: str, folder: Path) -> None:
        self._address = address
        self._folder = folder
        options = ("--bare", "--quiet", "--no-local", "--depth=1", "--no-single-branch", "--no-tags", "--template=")
        _git(folder.parent, "clone", *options, "--", address, str(folder))
        heads = self._git("for-each-ref", "--format=%(refname) %(objectname) %(committerdate:unix)", "refs/heads")
        known = {name: rest for name, *rest in map(str.split, heads.decode(errors="replace").splitlines())}
        # The remote's own choice, unless it names a branch that was never made while another exists.
        default = (folder / "HEAD").read_text(errors="replace").removeprefix("ref:").strip()
        choices = (default, "refs/heads/main", *known)
        self.branch = next((name for name in choices if name in known), default)
        head, seconds = known.get(self.branch, ["", "0"])
        self.head = head or None
        self.committed_at = int(seconds) * clock.SECOND

    def entries(self) -> dict[str, Entry]:
        found = {}
        listing = self._git("ls-tree", "-r", "-l", "-z", self.branch) if self.head else b""
        for line in filter(None, listing.split(b"\0")):
            facts, _, path = line.decode(errors="replace").partition("\t")
            mode, _, blob, size = facts.split()
            found[path] = Entry(blob, int(size) if size.isdecimal() else 0, mode in ("100644", "100755"))
        return found

    def read(self, blobs: Sequence[str]) -> dict[str, bytes]:
        stream = self._git("cat-file", "--batch", given="".join(f"{blob}\n" for blob in blobs).encode())
        contents, position = {}, 0
        for blob in blobs:
            start = stream.index(b"\n", position) + 1
            end = start + int(stream[position:start].split()[2])
            contents[blob], position = stream[start:end], end + 1
        return contents

    def push(self, files: Mapping[str, str | None], author: str) -> None:
        """One commit on top of the remote's, in which None deletes a file. ``entries`` then shows the result."""
        name = re.sub(r"[<>\s]+", " ", author).strip()
        script = [f"commit {self.branch}\ncommitter {name} <> {clock.now() // clock.SECOND} +0000\n".encode()]
        script.append(_data("Sync memory\n") + (f"from {self.head}\n".encode() if self.head else b""))
        for path, text in files.items():
            script.append(
                f"D {path}\n".encode() if text is None else f"M 100644 inline {path}\n".encode() + _data(text)
            )
        self._git("fast-import", "--quiet", given=b"".join(script))
        self._git("push", "--quiet", "--no-verify", "--", self._address, f"{self.branch}:{self.branch}")
        self.head = self._git("rev-parse", self.branch).decode().strip()

    def _git(self, *words: str, given: bytes = b"") -> bytes:
        return _git(self._folder.parent, f"--git-dir={self._folder}", *words, given=given)


@contextmanager
def remote_copy(address: str, folder: Path) -> Iterator[RemoteCopy]:
    """Raises RemoteError."""
    private_directory(folder.parent)
    shutil.rmtree(folder, ignore_errors=True)
    try:
        yield RemoteCopy(address, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def configured_name() -> str | None:
    """The user's name in git, if they have one."""
    try:
        return _git(Path("/"), "config", "user.name").decode(errors="replace").strip() or None
    except RemoteError:
        return None


def _data(text: str) -> bytes:
    content = text.encode()
    return b"data %d\n%s\n" % (len(content), content)


def _git(folder: Path, *words: str, given: bytes = b"") -> bytes:
    environment = {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)}
    call = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *words]
    try:
        done = subprocess.run(
            call, cwd=folder, env=environment, input=given, capture_output=True, timeout=TIME_LIMIT_SECONDS
        )
    except FileNotFoundError:
        raise RemoteError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise RemoteError(f"no answer in {TIME_LIMIT_SECONDS} seconds") from None
    if done.returncode:
        lines = [line.strip() for line in done.stderr.decode(errors="replace").splitlines()]
        telling = [line for line in lines if line and not line.startswith(("hint:", "warning:", "To "))]
        raise RemoteError(" ".join(telling[0].removeprefix("fatal:").split())[:200] if telling else "git failed")
    return done.stdout
