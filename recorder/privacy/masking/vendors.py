"""Tokens that are recognised by their own shape, whatever surrounds them."""

from collections.abc import Iterator
from functools import cache

from recorder.privacy.masking.scan import Scan, Span, compiled, word_set
from recorder.privacy.masking.values import looks_generated, looks_random
from recorder.privacy.masking.vendor_table import SHAPES, VENDORS

_SHORTEST = 16
_TOKEN_SHAPES = ["x" if chr(code).isalnum() or chr(code) in "_-.~+/=:!%$" else " " for code in range(128)]
_ALNUM_BYTES = bytes(120 if bytes([byte]).isalnum() else 32 for byte in range(256))
_PLAIN_BYTES = b"abcdefghijklmnopqrstuvwxyz_-.~+/=:!%$"
_LONGEST = 16384
_DISTINCTIVE_PREFIX = 5

# Vendors not in the table follow the same habit: a few short words, then the random part.
_UNLISTED = (
    r"(?<![\w+/-])((?:(?:[a-z]{1,12}\d?|[A-Z]{2,12})[_-]){1,3}+)([A-Za-z0-9][\w-]{19,}+)(?![+/=]|\.[a-z]{1,5}\b)"
)
_DIGEST_OR_TIME = r"(?:sha\d{1,3}:)?[0-9a-f]++|[\dT:.+-]++Z?"
_AWS_SECRET = r"(?<![\w+/])[A-Za-z0-9+/]{40}(?![\w+/=])"
_END_OF_ESCAPE = r"[nrt]?|\d{0,3}m|(?:u00|x)[0-9a-fA-F]{2}"
"""What stands before a token in its run when that follows an escape written out: a line end, a colour, a code."""
_TOKEN_WORDS = word_set("live prod test pat sk rk ak key api apikey token tok secret auth access oauth pw")
_DIGEST_WORDS = word_set("sha1 sha256 sha384 sha512 md5 pk pub public phc price cs acct chatcmpl msg req toolu call")


def find_vendor_tokens(scan: Scan) -> Iterator[Span]:
    """Looks only at long runs of the characters that tokens are made of, and at each distinct run once."""
    shapes = scan.folded.translate(_TOKEN_SHAPES)
    known: dict[str, list[Span]] = {}
    end = 0
    while (start := shapes.find("x" * _SHORTEST, end)) >= 0:
        end = shapes.find(" ", start)
        end = len(shapes) if end < 0 else end
        start += scan.text[start] in "+-"  # A diff's sign.
        run = scan.text[start:end]
        spans = known.get(run)
        if spans is None:
            scan.check_time()
            spans = list(_tokens_in(run, scan))
            if len(known) < 4096:
                known[run] = spans
        for span in spans:
            yield Span(start + span.start, start + span.end, span.kind)
            if span.kind == "aws-key":  # Its secret half has no prefix, but tends to be near.
                near = max(scan.line_start(start), start - 160), start + span.end + 160
                for half in compiled(_AWS_SECRET).finditer(scan.text, *near):
                    if looks_random(half[0]) and not half[0].islower():
                        yield Span(*half.span(), "aws-key")


def _tokens_in(run: str, scan: Scan) -> Iterator[Span]:
    raw = run.encode()
    words = raw.translate(_ALNUM_BYTES)
    # Most long runs are paths and flags: short words, with few capitals or digits.
    if b"x" * 12 not in words and len(raw.translate(None, _PLAIN_BYTES)) < 5:
        return
    if compiled(_DIGEST_OR_TIME).fullmatch(run):
        return
    yield from _prefixed_tokens(run, scan)
    has_long_word = b"x" * 20 in words
    if len(run) >= 35:
        for kind, sign, shape in SHAPES:
            if sign in run and (has_long_word or sign != "."):
                for found in compiled(rf"(?<![A-Za-z0-9]){shape}(?![A-Za-z0-9])").finditer(run):
                    yield Span(*found.span(), kind)
    if b"x" * 12 in words and ("_" in run or "-" in run):
        for found in compiled(_UNLISTED).finditer(run):
            if _is_unlisted_token(found[1], found[2]):
                yield Span(*found.span(), "token")


def _prefixed_tokens(run: str, scan: Scan) -> Iterator[Span]:
    at = 0
    while found := compiled(_prefix_pattern()).search(run, at, len(run) - 10):
        scan.check_time()
        start, at = found.start(), found.start() + 1
        for prefix, kind, body in _rows_by_prefix()[found[0]]:
            if run.startswith(prefix, start) and _begins_token(run, start, prefix):
                rest = compiled(body).match(run, start + len(prefix), start + _LONGEST)
                if rest and _is_real(rest[0], prefix):
                    at = len(run) if rest.end() == start + _LONGEST else rest.end()
                    yield Span(start, start + len(run[start:at].rstrip(".")), kind)
                    break


def _begins_token(run: str, start: int, prefix: str) -> bool:
    """A long prefix counts even when glued to a word. One of letters alone would turn up inside any base64."""
    before = run[max(0, start - 3) : start]
    if prefix.startswith("gh") or (len(prefix) >= _DISTINCTIVE_PREFIX and not prefix.isalpha()):
        return True
    if start <= 5 and compiled(_END_OF_ESCAPE).fullmatch(run, 0, start):
        return True
    # After a percent escape, or glued to the flag that takes it as its value.
    if before[-3:-2] == "%" or before.endswith("-p") or (start == 1 and not prefix.isalnum()):
        return True
    if prefix == "key-":
        return before[-1] in "=:"
    if before[-1] in "+/":
        return not prefix.isalnum() or prefix in ("AKIA", "AIza", "eyJ") or before == "/"
    return not before[-1].isalnum()


def _is_real(body: str, prefix: str) -> bool:
    """Not ``ghp_xxxxxxxx`` in a manual, nor a function whose name happens to begin like a token."""
    sample = body[:200]
    if len(set(sample)) < 6 or compiled(r"[a-z]+(?:[_.-][a-z]+)+|[A-Z]+(?:_[A-Z]+)+").fullmatch(sample):
        return False
    if prefix in ("s.", "secret_"):
        return looks_random(sample)
    return len(prefix) > 3 or prefix == "hf_" or looks_random(sample) or looks_generated(sample)


def _is_unlisted_token(prefix: str, body: str) -> bool:
    words = compiled("[_-]").split(prefix.lower())[:-1]
    if not _DIGEST_WORDS.isdisjoint(words) or not looks_random(body):
        return False
    mixed_case = (
        len(compiled(r"[a-z0-9][A-Z]").findall(body)) >= 3 and not body.isupper() and any(map(str.isdigit, body))
    )
    if not mixed_case:
        return len(body) >= 32 and prefix.endswith("_") and words[-1] in ("live", "pat", "sk", "apikey", "secret")
    return (not _TOKEN_WORDS.isdisjoint(words) and (len(body) >= 32 or not prefix.isupper())) or (
        len(body) >= 32 and prefix.islower() and prefix.endswith("_")
    )


@cache
def _rows_by_prefix() -> dict[str, list[tuple[str, str, str]]]:
    """By the shortest prefix that each begins with, the longest first."""
    rows = [(prefix, kind, body) for kind, prefixes, body in VENDORS for prefix in prefixes.split()]
    grouped: dict[str, list[tuple[str, str, str]]] = {}
    for row in sorted(rows, key=lambda row: len(row[0])):
        stem = next((row[0][:n] for n in range(2, len(row[0])) if row[0][:n] in grouped), row[0][:5])
        grouped.setdefault(stem, []).insert(0, row)
    return grouped


@cache
def _prefix_pattern() -> str:
    """Grouped by first character, since ``re`` tries alternatives one after another."""
    endings: dict[str, list[str]] = {}
    for stem in _rows_by_prefix():
        endings.setdefault(stem[0], []).append(stem[1:].replace(".", r"\."))
    return "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())
