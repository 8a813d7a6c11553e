"""HTTP's Authorization and Cookie headers, as clients take them and as logs and dictionaries print them."""

from collections.abc import Iterator

from recorder.privacy.masking.names import meaning_of
from recorder.privacy.masking.scan import Scan, Span, compiled, word_set
from recorder.privacy.masking.values import (
    is_expression,
    is_identifier,
    is_no_name,
    is_stand_in,
    looks_generated,
    looks_random,
)

_SEPARATOR = r"s?\\*[\"']?\]?[ \t]*(?:=>|[:=,]| (?=[\"']))[ \t]*[\[{]?(?:b(?=\\*[\"']))?\\*[\"'`]?"
_CREDENTIAL = r"[^\s\"'`\\,;)}<]+"
_SCHEMES = word_set("bearer basic token bot negotiate ntlm apikey api-key key ssws oauth jwt splunk dpop sharedkey")
_SIGNED_PART = r"(?i)\b(?:\w*signature|response|sig|mac|\w*token|\w*key)=\\*\"?([^\s\"',&\\]{8,})"
_COOKIE = r"[ \t]*([\w.%$-]+)=(\\*\"[^\"\n]*\"|[^\s;\"'\\]*);?"
_COOKIE_ATTRIBUTES = word_set("path domain expires max-age samesite priority version")
_SESSION_COOKIE = r"(?i)sess|sid\b|auth|token|jwt|remember|login|csrf|xsrf"


def find_header_secrets(scan: Scan) -> Iterator[Span]:
    if "authorization" in scan.folded:
        yield from _authorizations(scan)
    if "cookie" in scan.folded:
        yield from _cookies(scan)
    for at in scan.places_of_any(("bearer ", "basic ")):
        found = compiled(r"\w+ +([\w.~+/=|-]{12,})").match(scan.text, at)
        if found and (looks_generated(found[1]) or _is_basic_credential(found[1])):
            yield Span(*found.span(1), "token" if scan.folded[at + 1] == "e" else "password")


def cookie_values(text: str, start: int, end: int) -> Iterator[Span]:
    """The values in ``a=1; b=2`` that could identify a session."""
    while found := compiled(_COOKIE).match(text, start, end):
        name, value = found.groups()
        start = found.end()
        if name.lower() in _COOKIE_ATTRIBUTES or is_stand_in(value.strip('\\"')):
            continue
        is_named = compiled(_SESSION_COOKIE).search(name) or meaning_of(name)
        if (is_named and len(value) >= 6 and value != "deleted") or (len(value) >= 16 and looks_random(value)):
            yield Span(*found.span(2), "cookie")


def _authorizations(scan: Scan) -> Iterator[Span]:
    text = scan.text
    covered = 0
    for at in scan.places("authorization"):
        found = compiled(rf"(?i)authorization{_SEPARATOR}(?:([\w-]+) +)?({_CREDENTIAL})").match(text, at)
        if not found or at < covered:
            continue
        scheme, value = (found[1] or "").lower(), found[2]
        covered = found.end()
        if (
            scheme
            and compiled(r"\w+=(?!=|$)|\w+=$(?<!.{16})|[a-z_]+=$").match(value)
            and not _is_basic_credential(value)
        ):
            covered = scan.line_end(at)
            for part in compiled(_SIGNED_PART).finditer(text, found.start(2), covered):
                if not is_stand_in(part[1]):
                    yield Span(*part.span(1), "signature")
        elif is_stand_in(value) or value.startswith(("$", "{", "%", "[")) or is_expression(value):
            continue
        elif looks_random(value) or (scheme in _SCHEMES and len(value) >= 6 and not _is_word(value)):
            yield Span(*found.span(2), "password" if scheme == "basic" else "token")
        elif not scheme and is_no_name(value):
            yield Span(*found.span(2), "token")
        elif looks_generated(found[1] or ""):
            yield Span(*found.span(1), "token")


def _is_word(value: str) -> bool:
    """As in "Authorization: Bearer token required"."""
    return is_identifier(value) and (value.lower().endswith(("token", "key")) or (value.islower() and len(value) < 9))


def _is_basic_credential(value: str) -> bool:
    from binascii import Error, a2b_base64

    try:
        decoded = a2b_base64(value[:400].encode(), strict_mode=True)
    except Error:
        return False
    return b":" in decoded and decoded.isascii() and decoded.decode().isprintable()


def _cookies(scan: Scan) -> Iterator[Span]:
    covered = 0
    for at in scan.places("cookie"):
        found = compiled(rf"(?i)cookie(?:{_SEPARATOR}| +(?=\w+=))").match(scan.text, at)
        if found and at >= covered:
            for span in cookie_values(scan.text, found.end(), len(scan.text)):
                covered = span.end
                yield span
