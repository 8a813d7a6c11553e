"""Files in which the place of a value, and not its name, says that it is secret."""

from bisect import bisect
from collections.abc import Iterator

from recorder.privacy.masking.scan import GUTTER, Scan, Span, compiled
from recorder.privacy.masking.values import is_path, is_stand_in, looks_random

_PGPASS = r"(?:[A-Za-z*/][\w.*/-]*+|\d+(?:\.\d+){3}):(?:\d{4,5}|\*):[\w*-]++:[\w.@*-]++:((?:\\.|[^\s:\"'])++)"
_CRYPT_HASH = r"\$(?:2[abxy]|[156y7]|gy|apr1|argon2i?d?|scrypt|pbkdf2[\w-]*)\$[\w./$=,+-]{20,400}"
_SECRET_MANIFEST = r"kind\\?\"?: ?\\?\"?Secret\b"
_ENTRY = r"([-+]?[ \t]*)\"?[\w.-]+\"?: +(?:[|>][-+]?$|\"?([^\n]*?)\"?,?$)"
_MANIFEST_REACH = 1 << 16
# Terraform's outputs, AWS's parameters and Azure's vaults and storage keys say in another field that "value" is secret.
_FLAGS_OF_SECRET_VALUE = ('"sensitive": true', '"securestring"', ".vault.azure.net/secrets/", '"keyname"')
_FLAGGED_VALUE = r'(?:[^{}]|\{[^{}]{0,200}\}){0,600}?"[Vv]alue": ?"((?:[^"\\\n]|\\.)*+)"'
_WEB_KEY_PART = r"\"(?:d|p|q|dp|dq|qi|k)\" ?: ?\"([\w-]{22,})\""


def find_file_secrets(scan: Scan) -> Iterator[Span]:
    folded = scan.folded
    if folded.count(":") >= 4:
        yield from _pgpass(scan)
    if "$" in folded:
        for at in scan.places_of_any(("$2", "$1$", "$5$", "$6$", "$y$", "$7$", "$gy$", "$apr1$", "$argon2", "$scrypt")):
            if (found := compiled(_CRYPT_HASH).match(scan.text, at)) and looks_random(found[0]):
                yield Span(*found.span(), "password-hash")
    if "{" in folded:  # LDAP and htpasswd
        for at in scan.places_of_any(("sha}", "md5}")):
            if found := compiled(r"(?:SHA|MD5)\}([A-Za-z0-9+/=]{24,})").match(scan.text, at):
                yield Span(*found.span(1), "password-hash")
    if "secret" in folded and "kind" in folded:
        yield from _kubernetes_secrets(scan)
    if "value" in folded:
        for at in scan.places_of_any(_FLAGS_OF_SECRET_VALUE):
            found = compiled(_FLAGGED_VALUE).match(scan.text, at)
            if found and not is_stand_in(found[1]):
                yield Span(*found.span(1), "secret")
    if '"kty"' in folded:  # A JSON Web Key
        for at in scan.places_of_any(('"d"', '"p"', '"q"', '"dp"', '"dq"', '"qi"', '"k"')):
            if found := compiled(_WEB_KEY_PART).match(scan.text, at):
                yield Span(*found.span(1), "private-key")
    if "\tfalse\t" in folded or "\ttrue\t" in folded:  # curl's and browsers' cookie jars
        for at in scan.places_of_any(("\tfalse\t", "\ttrue\t")):
            if found := compiled(r"\t(?:TRUE|FALSE)\t\d+\t[^\t\n]{1,200}\t(\S{12,})").match(scan.text, at):
                yield Span(*found.span(1), "cookie")


def _pgpass(scan: Scan) -> Iterator[Span]:
    # This pattern starts with a literal and is bounded, so that one search of the text is linear and quick.
    for port in compiled(r":(?:\d{4,5}|\*):[\w*-]{1,64}:[\w.@*-]{1,64}:").finditer(scan.text):
        scan.check_time()
        start = max(scan.line_start(port.start()), port.start() - 200)
        end = min(scan.line_end(port.end()), port.end() + 200)
        for found in compiled(rf"(?<![\w.*/]){_PGPASS}(?=$|[\"']| +>)").finditer(scan.text, start, end):
            before = scan.text[start : found.start()]
            is_entry = compiled(GUTTER).fullmatch(before) or compiled(r"(?:echo|printf) [\"']?$").search(before)
            if is_entry and not (
                is_stand_in(found[1]) or is_path(found[1]) or compiled(r"[0-9a-f]{1,4}").fullmatch(found[1])
            ):
                yield Span(*found.span(1), "password")


def _kubernetes_secrets(scan: Scan) -> Iterator[Span]:
    """Every value under ``data`` or ``stringData``, whatever its key."""
    text = scan.text
    kinds = [at for at in scan.places("kind") if compiled(r'kind\\?"?: ?\\?"?[A-Z]').match(text, at)]
    if not any(compiled(_SECRET_MANIFEST).match(text, at) for at in kinds):
        return
    covered = 0
    for at in scan.places("data"):
        field = compiled(r'(?:(?<![\w.])(?<!\w-)data|(?<=string)Data)\\?"?: ?(\{)?').match(text, at)
        if at < covered or not field or not _belongs_to_secret(text, kinds, at):
            continue
        if field[1]:
            position = field.end()
            while entry := compiled(r'[\s,+-]*+\\?"[\w.-]+\\?": ?\\?"((?:[^"\\]|\\[^"])*+)\\?"').match(text, position):
                covered = position = entry.end()
                yield Span(*entry.span(1), "secret")
        elif text.startswith("\n", field.end()):
            indent = at - scan.line_start(at) - (6 if text[at] == "D" else 0)
            for span in _entries_below(scan, field.end(), indent):
                covered = span.end
                yield span


def _belongs_to_secret(text: str, kinds: list[int], at: int) -> bool:
    """kubectl sorts fields, so ``kind`` follows ``data``; people write it first. Each object begins with apiVersion."""
    following = bisect(kinds, at)
    for kind in kinds[max(0, following - 1) : following + 1]:
        low, high = sorted((kind, at))
        is_near = high - low < _MANIFEST_REACH and compiled(_SECRET_MANIFEST).match(text, kind)
        if swapped := compiled(r".{0,20}\n.{0,12}apiVersion").match(text, low, high):
            low = swapped.end()
        if is_near and not compiled(r"\n[-+]?---|\n.{0,12}apiVersion").search(text, low, high):
            return True
    return False


def _entries_below(scan: Scan, line_end: int, indent: int) -> Iterator[Span]:
    entry_indent = None
    for start, end in scan.lines_after(line_end):
        line = scan.text[start:end]
        depth = len(line) - len(line.lstrip("+-").lstrip())
        if depth <= indent and line.strip():
            return
        entry_indent = entry_indent or depth
        entry = compiled(_ENTRY).match(line) if depth <= entry_indent else None
        first, last = entry.span(2) if entry else (depth, len(line))
        if first >= 0 and not line.lstrip().startswith("#") and not is_stand_in(line[first:last]):
            yield Span(start + first, start + last, "secret")
