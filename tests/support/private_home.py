"""A home directory with private files, look-alikes, and stand-ins for the excluded programs."""

MARKER = "excluded-content-marker"

PRIVATE_FILES = (
    ".aws/config",
    ".aws/credentials",
    ".gnupg/gpg.conf",
    ".kube/config",
    ".password-store/email/work.gpg",
    ".ssh/config",
    ".ssh/id_ed25519",
)
ORDINARY_FILES = (
    ".ssh-notes/todo.txt",
    "project/.aws-sam/build.toml",
    "project/README.md",
    "project/docs/security.md",
    "project/fixtures/.ssh/config",
    "project/src/main.py",
    "project/vault/index.md",
)


def furnish(home):
    """Whatever is private prints MARKER when it is read or run."""
    files = dict.fromkeys(PRIVATE_FILES, MARKER) | dict.fromkeys(ORDINARY_FILES, "the vault tests pass")
    files |= {f"bin/{name}": f"#!/bin/sh\necho {MARKER} >&2" for name in ("op", "vault", "pass", "gpg", "security")}
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(content + "\n")
        (home / name).chmod(0o700)
    links = {"links/keys": ".ssh", "links/key.pem": ".ssh/id_ed25519", "links/up": ".", "bin/decrypt": "bin/gpg"}
    (home / "project/links").mkdir()
    for name, target in links.items():
        (home / ("project" if name.startswith("links") else "") / name).symlink_to(home / target)
