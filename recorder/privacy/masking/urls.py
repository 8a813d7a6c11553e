"""Credentials inside URLs: before the ``@``, in a signature, or as the path of a webhook."""

from collections.abc import Iterator

from recorder.privacy.masking.names import secret_names
from recorder.privacy.masking.scan import Scan, Span, compiled
from recorder.privacy.masking.values import fits, is_no_name, is_stand_in, looks_chosen, looks_generated, looks_random

_AUTHORITY = r"([^\s/?#\"'<>`\\]{0,4096})@(?=[\w\[${/(-])"
# A password that was not percent-encoded may hold the characters that end an authority.
_SLOPPY_AUTHORITY = r"[\w.%+-]{0,64}:(?!\d{1,5}[/?#,]|\$)([^\s\"'<>`@]{1,200})@[\w.-]+(?:[:/\s\"']|$)"

_WEBHOOKS = {
    "hooks.slack.com/": r"(?:services|workflows|triggers)/([\w/]{20,})",
    "/api/webhooks/": r"(\d{15,}/[\w-]{30,})",
    ".office.com/webhook": r"(?:b2)?/([\w@/-]{40,})",
    "hooks.zapier.com/hooks/": r"\w+/(\d+/\w+)",
    "maker.ifttt.com/": r"[\w/-]{1,100}/key/([\w-]{16,})",
    "/bot/v2/hook/": r"([\w-]{30,})",
    "hc-ping.com/": r"([\w-]{20,})",
    ".infura.io/": r"(?:ws/)?v3/(\w{32})",
    ".alchemy.com/v2/": r"([\w-]{20,})",
    "/hooks/": r"([a-z0-9]{26}|[A-Za-z0-9]{17,24}/[A-Za-z0-9]{48})(?![\w./-])",
}
_SIGNING_PARAMETERS = ("sig=", "signature=", "code=", "hmac=", "ticket=", "credential=", "sas=", "sid=", "appid=")

# Connection strings that have no scheme: Go's MySQL driver, Oracle's thin driver.
_SCHEMELESS = {
    "@tcp(": r"(?<![\w:])[\w.-]+:([^\s\"']+)@tcp\($",
    "@unix(": r"(?<![\w:])[\w.-]+:([^\s\"']+)@unix\($",
}


def find_url_secrets(scan: Scan) -> Iterator[Span]:
    folded = scan.folded
    if "@" in folded:
        yield from _user_information(scan)
        yield from _schemeless(scan)
    if "/" in folded and "." in folded:
        for host, path in _WEBHOOKS.items():
            if host in folded:
                for at in scan.places(host):
                    found = compiled(path).match(scan.text, at + len(host))
                    if found and len(set(found[1])) > 5 and not found[1].isalpha():
                        yield Span(*found.span(1), "webhook")
    for at in scan.places("%3a%2f%2f"):  # A URL inside a URL
        if found := compiled(r"%3a%2f%2f[\w.-]{0,64}%3a((?:[\w.~-]|%(?!2f)\w\w){1,200})%40").match(folded, at):
            yield Span(*found.span(1), "password")
    if "%3d" in folded:
        for _, end, meaning in secret_names(scan):
            found = compiled(r"%3[Dd]((?:[\w.~-]|%(?!26)\w\w)++)").match(scan.text, end)
            if found and fits(found[1], meaning):
                yield Span(*found.span(1), meaning.kind)
    if "=" in folded and ("?" in folded or "&" in folded):
        for at in scan.places_of_any(_SIGNING_PARAMETERS):
            if compiled(r"(?:[?&]|&amp;|\\u0026)(?:[\w.-]*[-_.])?$").search(folded, max(0, at - 24), at):
                found = compiled(r"\w+=([\w%+/=~.-]{16,4096})").match(scan.text, at)
                if found and looks_random(found[1]):
                    yield Span(*found.span(1), "signature" if folded[at : at + 3] == "sig" else "token")


def _user_information(scan: Scan) -> Iterator[Span]:
    text = scan.text
    for at in scan.places_of_any(("://", ":\\/\\/")):
        start = at + (3 if text[at + 1] == "/" else 5)
        if found := compiled(_AUTHORITY).match(text, start):
            if found[1].endswith("]") and "[masked:" in found[1]:
                continue
            user, _, password = found[1].partition(":")
            if looks_generated(user) and (not password or password.startswith("x-") or len(user) >= 32):
                yield Span(start, start + len(user), "token")
            elif not password and text.endswith(("redis", "rediss"), 0, at) and is_no_name(user):
                yield Span(start, start + len(user), "password")
            if password and not password.startswith("x-oauth") and not is_stand_in(password):
                yield Span(found.end(1) - len(password), found.end(1), "password")
        elif (found := compiled(_SLOPPY_AUTHORITY).match(text, start)) and not is_stand_in(found[1]):
            yield Span(*found.span(1), "password")


def _schemeless(scan: Scan) -> Iterator[Span]:
    for sign, pattern in _SCHEMELESS.items():
        for at in scan.places(sign):
            found = compiled(pattern).search(scan.text, max(0, at - 200), at + len(sign))
            if found and not found[1].startswith("//") and not is_stand_in(found[1]):
                yield Span(*found.span(1), "password")
    for at in scan.places("@"):  # user:password@host, where the password is plainly no mailbox or image tag
        if (
            compiled(r"@[a-z][\w-]*[.:]\w|@\d+\.\d+\.\d+\.").match(scan.text, at)
            and scan.text[at + 1 : at + 4] != "sha"
        ):
            found = compiled(r"(?<![\w./-])(?!mailto)\w+:([^\s\"':/@]{6,64})$").search(scan.text, max(0, at - 100), at)
            if found and looks_chosen(found[1]) and not found[1].islower() and not is_stand_in(found[1]):
                yield Span(*found.span(1), "password")
    for at in scan.places("jdbc:oracle:"):
        found = compiled(r"(?i)jdbc:oracle:\w{1,8}:\w{1,64}/([^\s@]{1,128})@").match(scan.text, at)
        if found and not is_stand_in(found[1]):
            yield Span(*found.span(1), "password")
