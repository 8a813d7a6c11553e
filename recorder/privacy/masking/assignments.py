"""Values that follow a secret's name: variables, long flags, query parameters, and keys in JSON, YAML, TOML or INI."""

import re
from collections.abc import Iterator

from recorder.privacy.masking.names import meaning_of, secret_names
from recorder.privacy.masking.quoting import closes_string, quoted_at
from recorder.privacy.masking.scan import GUTTER, Meaning, Scan, Span, compiled, word_set
from recorder.privacy.masking.values import (
    fits,
    is_expression,
    is_identifier,
    is_path,
    is_prose,
    is_stand_in,
    looks_chosen,
    looks_generated,
)

_SEPARATOR = (
    r"(?P<closed>\\*[\"'`]\]?|\]|&quot;|\*\*)?"
    r"(?:[ \t]*:[ \t]*&?(?:'static )?[A-Za-z][\w.\[\]| ]{0,30}(?= = )| string(?= = ))?"  # A type: `token: str = ...`
    r"(?P<sign>[ \t]*(?:=>|:=|\?=|=(?![=~])|:(?!:))(?:\*\*(?= ))?[ \t]*)"
)
_TYPES = word_set(
    """str string bytes int integer number bool boolean any object text varchar char secretstr optional self this value
    val data input arg args config result foo bar name var"""
)


def find_assignments(scan: Scan) -> Iterator[Span]:
    covered = 0
    for start, end, meaning in secret_names(scan):
        if start >= covered and (span := _value_after(scan, start, end, meaning)):
            covered = span.end
            yield span


def _value_after(scan: Scan, start: int, end: int, meaning: Meaning) -> Span | None:
    text = scan.text
    separator = compiled(_SEPARATOR).match(text, end)
    if not separator:
        return _flag_value(scan, start, end, meaning) if text[start] == "-" else None
    name, at = text[start:end], separator.end()
    before = text[scan.line_start(start) : start]
    if before.endswith(("${", "$")) and separator["sign"] == ":":
        found = compiled(r"[-=]([^}\n]{1,200})\}").match(text, at)  # A default, as in ${PASSWORD:-...}
        return _accepted(scan, found.span(1), meaning) if found else None
    if before.endswith("alias ") or (before.endswith(":") and "arn:" in before):
        return None
    if before.endswith("/") and "=" not in separator["sign"] and not compiled(r"//\s*$").search(before):
        return None  # A file, an image or a package: /etc/passwd: ..., library/secret:1.2
    if not closes_string(before + text[start:at], text, at) and (inside := quoted_at(text, at)):
        value = text[slice(*inside)]
        if _is_label(value, name) or (value.count(" ") > 1 and is_prose(value) and not _is_phrase(name)):
            return None
        return _accepted(scan, inside, meaning)
    if separator["sign"] == "=" and not separator["closed"]:
        return _tight_value(scan, name, before, at, meaning)
    return _spaced_value(scan, name, before, separator, meaning)


def _accepted(scan: Scan, place: tuple[int, int], meaning: Meaning) -> Span | None:
    return Span(*place, meaning.kind) if fits(scan.text[slice(*place)], meaning) else None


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


def _tight_value(scan: Scan, name: str, before: str, at: int, meaning: Meaning) -> Span | None:
    """``NAME=value``: a shell word, a line of a file, a field of a connection string or a keyword argument."""
    text = scan.text
    if name in ("PWD", "OLDPWD") and not before.endswith(";"):
        return None
    starts_line = bool(compiled(GUTTER + "(?:export )?").fullmatch(before))
    if before.endswith(("?", "&", "&amp;")) or compiled(r"[^\s&]{1,200}&[\w.%-]+=").match(text, at):
        stops = r"\s&\"'`#<>|"
    elif starts_line and not scan.is_command and not compiled(r"\S{1,200};[\w ]+=").match(text, at):
        stops = r"\s"
    else:
        stops = r"\s;\"'`|<>" if scan.is_command else r"\s;\"'`<"
    found = compiled(
        rf"\{{[^{{}}\n]{{1,200}}\}}(?=;|$)|<[\w -]+>|(?:\\[^\n\"'nr]|(?!&&|,[\w.-]+=)[^\\{stops}])++"
    ).match(text, at)
    if not found:
        return None
    value = _without_closers(found[0], before) if stops != r"\s" or "(" in before else found[0]
    if before.isspace() and not name.isupper() and compiled(r"[\w.]+[,):]+").fullmatch(value):
        value = value.rstrip(",):")  # An argument on a line of its own.
    if name == "--secret" and _is_name_of_secret(value):
        return None
    if value.startswith("{") and before.endswith(";"):  # ODBC quotes with braces.
        return Span(at, at + len(value), meaning.kind)
    in_code = not scan.is_command and (not name.isupper() or "(" in before) and not name.startswith("-")
    if in_code and is_expression(found[0].rstrip(",)")) and ("(" in before or before.isspace() or "(" in value):
        return None
    is_argument = found[0].endswith((",", ")")) or before.count("(") > before.count(")") or before.isspace()
    if not name.isupper() and is_argument and is_identifier(value) and (in_code or meaning_of(value)):
        return None
    if starts_line and not scan.is_command and _is_phrase(name) and value.isalpha():
        words = compiled(r"[A-Za-z]+(?: [A-Za-z]+){2,}(?=\n|$)").match(text, at)
        value = words[0] if words else value
    return _accepted(scan, (at, at + len(value)), meaning)


def _without_closers(value: str, before: str) -> str:
    value = value[:-1] if value.endswith((",", "):")) else value
    for opener, closer in ("()", "[]", "{}"):
        if opener in before and value.endswith(closer) and value.count(closer) > value.count(opener):
            value = value.rstrip(closer + ",")
    return value


def _spaced_value(scan: Scan, name: str, before: str, separator: re.Match[str], meaning: Meaning) -> Span | None:
    """``name: value`` or ``name = value`` without quotes: a setting, but just as well code or a sentence."""
    text, at = scan.text, separator.end()
    rest = text[at : scan.line_end(at)]
    starts_line = bool(compiled(GUTTER + r"[\"']?").fullmatch(before))
    if compiled(r"(?:[|>][-+]?\d?|!!binary \|)? *").fullmatch(rest):
        return _block_below(scan, len(before), at + len(rest), bool(rest.strip()), meaning)
    found = compiled(r"(?:&\w+ )?((?:[^\s\"'`\\]|\\[^nr\"']|(?<=\w)['\"](?=\w))++)").match(text, at)
    if not found or is_stand_in(rest.rstrip(",; ")) or found[1].startswith(("{", "[", "(", "<", "${")):
        return None
    at, word = found.start(1), found[1]
    value = _without_closers(word.rstrip(";"), before)
    if not starts_line:
        value = value.removesuffix(".")
    following = text[found.end() : scan.line_end(found.end())]
    is_alone = bool(compiled(r"[\"'`]?(?:\s*|\s+(?:#|//|;|--?\w|https?:|\|).*)|[\"'].*").fullmatch(following))
    if (
        is_expression(value)
        or is_expression(word)
        or compiled(r"\d+:").match(value)
    ):
        return None
    if compiled(r"[A-Za-z_][\w-]*=.*[^=]").fullmatch(value) and not is_alone:
        return None
    if is_identifier(value) or not compiled(r"[\d!@#$%^&*+/=]").search(value) and not looks_generated(value):
        if not meaning.certain or _reads_as_code(name, before, word) or value.lower() in _TYPES:
            return None
        if not is_alone:
            phrase = compiled(r"[A-Za-z]+(?: [A-Za-z]+){2,23}(?= *$| +#)").match(rest)
            if not (phrase and starts_line and meaning.kind == "password") or is_prose(phrase[0]):
                return None
            value = phrase[0]
        elif is_prose(value) or len(value) < (4 if meaning.kind == "password" and starts_line else 8):
            return None
        elif meaning.kind != "password" and (value.istitle() or not (starts_line or following.startswith(("'", '"')))):
            return None
    elif value.isdigit() and (len(value) < 4 or (name.lower() == "pass" and len(value) < 6) or not is_alone):
        return None
    elif separator["sign"] == ":" and not separator["closed"] and not (looks_chosen(value) or looks_generated(value)):
        return None
    elif name == "PASS" or is_path(value.rstrip(":")):  # Test runners print "PASS: name".
        return None
    return _accepted(scan, (at, at + len(value)), meaning)


def _reads_as_code(name: str, before: str, word: str) -> bool:
    if word.endswith((",", ";", ")", ":")) or name.startswith(("self.", "this.", "cls.")):
        return True
    if compiled(r"(?:\b(?:const|let|var|val|mut|final|def|if|param|type)|[({,]) *$").search(before[-12:]):
        return not before.rstrip().endswith(("{", ","))
    is_compound = "_" in word or not (word.islower() or word.istitle())
    return word.lower() == name.lower().rpartition(".")[2] or (
        is_compound and "-" not in word and (meaning_of(word) is not None or "_" in word)
    )


def _block_below(scan: Scan, indent: int, line_end: int, is_block: bool, meaning: Meaning) -> Span | None:
    """A YAML block scalar, or a lone value on the line after its name."""
    lines = []
    for start, end in scan.lines_after(line_end):
        content = compiled(r"[-+]?[ \t]*").match(scan.text, start, end)
        assert content
        if not is_block:
            value = scan.text[content.end() : end].strip("\"', ")
            at = scan.text.find(value, start)
            return Span(at, at + len(value), meaning.kind) if meaning.certain and looks_generated(value) else None
        if content.end() - start <= indent or content.end() == end:
            break
        lines.append((content.end(), end))
    return _accepted(scan, (lines[0][0], lines[-1][1]), meaning) if lines else None


def _flag_value(scan: Scan, start: int, end: int, meaning: Meaning) -> Span | None:
    """``--password value``, in a command line or in a list of arguments."""
    text = scan.text
    gap = compiled(r"(?:[ \t]|\\\n)++|[\"'], *(?=[\"'])|[\"']?\n[-+]? *- (?=\S)").match(text, end)
    if (
        not gap
        or text[start - 1 : start].isalnum()
        or compiled(r"--?(?:no|ask|with|show|use|prompt)-").match(text, start)
    ):
        return None
    if inside := quoted_at(text, gap.end()):
        return (
            None
            if closes_string(text[scan.line_start(start) : start], text, gap.end()) and "," not in gap[0]
            else _accepted(scan, inside, meaning)
        )
    found = compiled(r"(?![-<>#\[({]|\d>)(?:\\.|(?!&&)[^\s;|\"'`<>\\])++").match(text, gap.end())
    if not found:
        return None
    value = _without_closers(found[0], text[scan.line_start(start) : start])
    if is_prose(value) or value.lower() in _TYPES or value.lower() in ("flag", "option", "argument", "instead"):
        return None
    if (
        not scan.is_command
        and is_identifier(value.rstrip(".:"))
        and (len(gap[0]) > 1 and "\n" not in gap[0] or value.isupper() or len(value) < 8)
    ):
        return None  # A line of --help.
    if text[start:end] == "--secret" and _is_name_of_secret(value):
        return None
    return _accepted(scan, (found.start(), found.start() + len(value)), meaning)


def _is_name_of_secret(value: str) -> bool:
    """Container and cloud tools take ``--secret NAME``."""
    return bool(compiled(r"[A-Za-z]+(?:[-_=,./][A-Za-z.]+)+\d?|[a-z]+[A-Z][A-Za-z]+").fullmatch(value))
