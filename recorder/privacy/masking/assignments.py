"""Values that follow a secret's name: variables, long flags, query parameters, and keys in JSON, YAML, TOML or INI."""

from collections.abc import Iterator

from recorder.privacy.masking.long_flags import flag_value, is_name_of_secret
from recorder.privacy.masking.names import meaning_of, secret_names
from recorder.privacy.masking.quoting import closes_string, quoted_at, without_closers
from recorder.privacy.masking.scan import GUTTER, Meaning, Place, Scan, Span, compiled
from recorder.privacy.masking.spaced_values import spaced_value
from recorder.privacy.masking.values import (
    LONGEST_JUDGED,
    fits,
    is_expression,
    is_identifier,
    is_prose,
)

_REST_OF_LONG_VALUE = r"[^\s\"'`&;<\\]++"
_SEPARATOR = (
    r"(?P<closed>\\*[\"'`]\]?|\]|&quot;|\*\*)?"
    r"(?:[ \t]*:[ \t]*&?(?:'static )?[A-Za-z][\w.\[\]| ]{0,30}(?= = )| string(?= = ))?"  # A type: `token: str = ...`
    r"(?P<sign>[ \t]*(?:=>|:=|\?=|=(?![=~])|:(?!:))(?:\*\*(?= ))?[ \t]*)"
)


def find_assignments(scan: Scan) -> Iterator[Span]:
    covered = 0
    for start, end, meaning in secret_names(scan):
        place = _value_after(scan, start, end, meaning) if start >= covered else None
        if place and fits(scan.text[slice(*place)], meaning):
            rest = compiled(_REST_OF_LONG_VALUE).match(scan.text, place[1])
            covered = rest.end() if rest and place[1] - place[0] > LONGEST_JUDGED - 20 else place[1]
            yield Span(place[0], covered, meaning.kind)


def _value_after(scan: Scan, start: int, end: int, meaning: Meaning) -> Place | None:
    text = scan.text
    separator = compiled(_SEPARATOR).match(text, end)
    if not separator:
        return flag_value(scan, start, end) if text[start] == "-" else None
    name, at = text[start:end], separator.end()
    before = text[scan.line_start(start) : start]
    if before.endswith(("${", "$")) and separator["sign"] == ":":
        found = compiled(r"[-=]([^}\n]{1,200})\}").match(text, at)  # A default, as in ${PASSWORD:-...}
        return found.span(1) if found else None
    if name.endswith("signingkey") or before.endswith("alias ") or (before.endswith(":") and "arn:" in before):
        return None
    is_windows_flag = before.endswith(" /") and separator["sign"] == ":"
    if before.endswith("/") and "=" not in separator["sign"] and not before.endswith("//") and not is_windows_flag:
        return None  # A file, an image or a package: /etc/passwd: ..., library/secret:1.2
    if not closes_string(before + text[start:at], text, at) and (inside := quoted_at(text, at)):
        value = text[slice(*inside)]
        if _is_label(value, name) or (value.count(" ") > 1 and is_prose(value) and not _is_phrase(name)):
            return None
        return inside
    if separator["sign"] == "=" and not separator["closed"]:
        return _tight_value(scan, name, before, at)
    return spaced_value(scan, name, before, separator, meaning)


def _is_label(value: str, name: str) -> bool:
    """``"password": "Password"`` and ``TOKEN = "access_token"`` name a field and do not fill it."""
    if not compiled(r"[A-Za-z]+(?:[ _.-][A-Za-z]+){0,5}:? ?").fullmatch(value):
        return False
    letters = compiled(r"[^a-z]").sub("", value.lower())
    if letters == compiled(r"[^a-z]").sub("", name.rpartition(".")[2].lower()):
        return letters not in ("password", "secret") or value[0].isupper()
    return value.isupper() and "_" in value and meaning_of(value) is not None


def _is_phrase(name: str) -> bool:
    return any(word in name.lower() for word in ("phrase", "mnemonic", "psk"))


def _tight_value(scan: Scan, name: str, before: str, at: int) -> Place | None:
    """``NAME=value``: a shell word, a line of a file, a field of a connection string or a keyword argument."""
    text = scan.text
    if name in ("PWD", "OLDPWD") and not before.endswith(";"):
        return None
    if before.endswith(";") and (braced := compiled(r"\{([^{}\n]{1,200})\}").match(text, at)):  # ODBC's quotes
        return braced.span(1)
    fills_line = not scan.is_command and bool(compiled(GUTTER + "(?:export )?").fullmatch(before))
    stops = _ends_of_value(scan, before, at, fills_line)
    found = compiled(rf"<[\w -]+>|(?:\\[^\n\"'nr]|(?!&&|,[\w.-]+=)[^\\\s{stops}])++").match(
        text, at, at + LONGEST_JUDGED
    )
    if not found or _is_keyword_argument(scan, name, before, found[0]):
        return None
    if name == "--secret" and is_name_of_secret(found[0]):
        return None
    if fills_line and _is_phrase(name) and (words := compiled(r"[A-Za-z]+(?: [A-Za-z]+){2,}(?=\n|$)").match(text, at)):
        return words.span()
    return at, at + len(without_closers(found[0], before) if stops else found[0])


def _ends_of_value(scan: Scan, before: str, at: int, fills_line: bool) -> str:
    """The characters that end the value besides white space. In a file, none does."""
    if before.endswith(("?", "&", "&amp;")) or compiled(r"[^\s&]{1,200}&[\w.%-]+=").match(scan.text, at):
        return "&\"'`#<>|"
    if fills_line and not compiled(r"\S{1,200};[\w ]+=").match(scan.text, at):
        return ""
    return ";\"'`|<>" if scan.is_command else ";\"'`<"


def _is_keyword_argument(scan: Scan, name: str, before: str, word: str) -> bool:
    """Whether it is code that passes a variable or an expression, as in ``connect(password=settings.password)``."""
    if name.startswith("-") or (name.isupper() and "(" not in before):
        return False
    value = word.rstrip(",):")
    in_call = before.count("(") > before.count(")") or (before.isspace() and value != word)
    if is_expression(value) or is_expression(word):
        return in_call or (not scan.is_command and (before.isspace() or "(" in word))
    return (in_call or value != word) and is_identifier(value) and (not scan.is_command or bool(meaning_of(value)))
