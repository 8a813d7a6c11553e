"""Secrets that programs take in short flags and operands, where only the program tells what they are."""

from collections.abc import Iterator
from functools import cache

from recorder.privacy.masking.command_words import Word, begins_word, read_list, read_words
from recorder.privacy.masking.headers import cookie_values
from recorder.privacy.masking.scan import Scan, Span, compiled, word_set
from recorder.privacy.masking.tool_table import MYSQL, USAGES, Usage
from recorder.privacy.masking.values import is_path, is_prose, looks_chosen, looks_generated

_MOST_WORDS_BEFORE_OPERAND = 24
_HERE = "\x01"
_FLAGS_OF_NO_VALUE = {"curl": "sSLkvfiIOgNj#", "zip": "reqjmvy0123456789", "unzip": "oqjnt", "ldapsearch": "xLvZ"}
_LOGIN_SIGNS = word_set("-u -U --user --username -user -username login")
_PROMPTING_PROGRAMS = word_set(MYSQL)


def find_tool_secrets(scan: Scan) -> Iterator[Span]:
    usages = _usages_by_first_word()
    for first_word in scan.words_among(_first_words()):
        read_to = 0
        for at in scan.places(first_word):
            if at < read_to or not begins_word(scan, at) or scan.folded.endswith("name ", 0, at):
                continue
            found = compiled(r"([\w.-]{1,30}?)(?:\.exe)?(?=[ \t]|[\"'],)").match(scan.folded, at)
            if found and (rows := usages[first_word].get(found[1])):
                read = read_words if scan.text[found.end()].isspace() else read_list
                words, end = read(scan, found.end())
                # The same name may come again, as in `docker exec mysql mysql -p...`, but the words are the same.
                read_to = end if len(words) > _MOST_WORDS_BEFORE_OPERAND or end - at > 1000 else at
                for usage in rows:
                    yield from _secrets_in(words, usage, found[1], scan.is_command)
                if found[1] == "curl":
                    for word in _flag_values(words, Usage("", "-b"), "curl"):
                        yield from cookie_values(scan.text, word.start, word.end)
    if " -p " in scan.folded:
        yield from _passwords_beside_users(scan)
    for at in scan.places_of_any((" -u ", " --user ")):  # Many programs copy curl's user:password.
        found = compiled(r" \S+ [\"']?[\w.@-]{1,64}:([^\s\"']{6,128})").match(scan.text, at)
        if found and looks_chosen(found[1]) and not found[1].islower():
            yield from Word(found[1], found.start(1)).secret()


def _secrets_in(words: list[Word], usage: Usage, program: str, is_command: bool) -> Iterator[Span]:
    if usage.when and word_set(usage.when).isdisjoint(word.text for word in words):
        return
    for word in _operands(words, usage.after) if usage.after else _flag_values(words, usage, program):
        if usage.divider:
            user, divider, password = word.text.partition(usage.divider)
            if usage.divider == ":" and not password and looks_generated(user):
                yield Span(word.start, word.start + len(user), "token")
            if not divider or password.startswith("//") or user.startswith("-"):
                continue
            if usage.divider == "=" and user.lower().endswith(("user", "username", "host", "port")):
                continue
            word = word.after(len(user) + 1)
            if usage.divider == "/":  # scott/tiger@database
                if not user.isidentifier() or "/" in password.partition("@")[0]:
                    continue
                word = word._replace(text=word.text.rpartition("@")[0] or word.text)
        if not is_path(word.text) and (is_command or not _is_talk_about_it(word.text, usage)):
            yield from word.secret(usage.kind)


def _is_talk_about_it(value: str, usage: Usage) -> bool:
    """Output also names programs in sentences: "htpasswd -b is insecure", "cargo login failed"."""
    if usage.after and not usage.divider:
        return not (looks_chosen(value) or looks_generated(value) or (value.isalpha() and len(value) >= 11))
    return is_prose(value) or value.lower() in ("password", "flag", "option")


def _flag_values(words: list[Word], usage: Usage, program: str) -> Iterator[Word]:
    flags = usage.flags.split()
    bundled = _FLAGS_OF_NO_VALUE.get(program, "")
    for number, word in enumerate(words):
        if usage.first_only and not word.text.startswith("-") and not (number and words[number - 1].text[:1] == "-"):
            return
        text = word.text
        if bundled and text.startswith("-") and not text.startswith("--"):
            text = "-" + text[1:].lstrip(bundled)  # curl -su
        for flag in flags:
            if not text.startswith(flag):
                continue
            attached = len(text) - len(flag)
            if not attached:
                if not usage.glued and words[number + 1 :] and not words[number + 1].text.startswith("-"):
                    yield words[number + 1]
            elif text[len(flag)] == "=":
                yield word.after(len(word.text) - attached + 1)
            elif usage.glued or (len(flag) == 2 and flag[0] == "-" and not _is_long_flag(text, program)):
                yield word.after(len(word.text) - attached)


def _is_long_flag(text: str, program: str) -> bool:
    """Some programs spell long flags with one dash: ``openssl -key``, ``influx -port``."""
    return program not in ("sshpass", "curl") and bool(compiled(r"-[A-Za-z][a-z_-]{0,10}(?:=.*)?").fullmatch(text))


def _operands(words: list[Word], pattern: str) -> Iterator[Word]:
    """The words in front of which ``pattern`` can end."""
    words = words[:_MOST_WORDS_BEFORE_OPERAND]
    plain = ["_".join(word.text[:200].split()) or "_" for word in words]
    for number, word in enumerate(words):
        if not word.text.startswith("-"):
            line = " ".join([*plain[:number], _HERE + plain[number], *plain[number + 1 :], ""])
            if compiled(f"(?i:{pattern})(?={_HERE})").match(line):
                yield word


def _passwords_beside_users(scan: Scan) -> Iterator[Span]:
    """Programs not in the table: ``-p`` beside a user, with a value that is no port, path or plain name."""
    for start, end in scan.lines_with(" -p "):
        for command in compiled(r"[^;|&]++").finditer(scan.text, start, end):
            plain_words = command[0].split()
            if _LOGIN_SIGNS.isdisjoint(plain_words):
                continue
            if not _PROMPTING_PROGRAMS.isdisjoint(word.rpartition("/")[2] for word in plain_words):
                continue
            for flag in compiled(r" -[pP] ").finditer(scan.text, *command.span()):
                words, _ = read_words(scan, flag.end(), most=1)
                if words and looks_chosen(value := words[0].text) and not compiled(r"[-\w./]*[=:].*|-.*").match(value):
                    is_plain_name = compiled(r"[a-z0-9_./-]+").fullmatch(value) and not looks_generated(value)
                    if "login" in plain_words or not is_plain_name:
                        yield from words[0].secret()


@cache
def _usages_by_first_word() -> dict[str, dict[str, list[Usage]]]:
    usages: dict[str, dict[str, list[Usage]]] = {}
    for usage in USAGES:
        for program in usage.programs.split():
            first_word = program.replace("_", "-").replace(".", "-").partition("-")[0]
            usages.setdefault(first_word, {}).setdefault(program, []).append(usage)
    return usages


@cache
def _first_words() -> frozenset[str]:
    return frozenset(_usages_by_first_word())
