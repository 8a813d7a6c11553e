"""Secrets drawn at run time, so that none is committed, and the case files that use them."""

import base64
import random
import re
import string
import uuid
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).parent.parent / "cases"
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "b64": ALNUM + "+/",
    "url": ALNUM + "-_",
    "hex": "0123456789abcdef",
    "low": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + string.digits,
    "digit": string.digits,
}
WORDS = ("otter", "maple", "copper", "violin", "tundra", "mango", "pebble", "comet", "willow", "garnet")


class Case(NamedTuple):
    text: str
    is_command: bool
    secrets: list
    context: list
    """The words around the secrets."""


def draw(shape, rng=random):
    name, _, length = shape.partition(":")
    if name in ALPHABETS:
        return "".join([rng.choice(ALPHABETS[name][:16]), *rng.choices(ALPHABETS[name], k=int(length) - 2), "7"])
    one, two, three = rng.sample(WORDS, 3)
    return {
        "pw": f"{one.title()}{rng.randrange(100, 999)}",
        "words": one + two,
        "symbols": f"{one.title()}!{two}#{rng.randrange(10, 99)}",
        "phrase": f"{one} {two} {three}",
        "uuid": str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
        "basic": base64.b64encode(f"{one}:{two}{three}".encode()).decode(),
    }[name]


def token(rng=random):
    return "ghp_" + draw("alnum:36", rng)


def key_lines(rng=random, label="RSA PRIVATE KEY", size=700):
    body = base64.b64encode(rng.randbytes(size)).decode()
    return [f"-----BEGIN {label}-----", *re.findall(".{1,64}", body), f"-----END {label}-----"]


def read_cases(name, seed=0):
    """A case a line, with ``↵`` for its line ends and ``$`` before a command. ``«shape»`` is drawn at random."""
    for line in (CASES / name).read_text().splitlines():
        if line and not line.startswith("## "):
            rng = random.Random(f"{seed}{line}")
            pieces = re.split("«(.*?)»", line.removeprefix("$ ").replace("↵", "\n").replace("⇥", "\t"))
            pieces[1::2] = [draw(shape, rng) for shape in pieces[1::2]]
            context = [word for piece in pieces[::2] for word in piece.split()[1:-1]]
            yield Case("".join(pieces), line.startswith("$ "), pieces[1::2], context)


def leaks(secret, text):
    return any(secret[at : at + 8] in text for at in range(max(1, len(secret) - 7)))
