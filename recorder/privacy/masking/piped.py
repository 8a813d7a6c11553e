"""Literal text that a command line feeds to a program that reads a secret, or writes to a file named after one."""

from collections.abc import Iterator

from recorder.privacy.masking.command_words import Word, begins_word, read_words
from recorder.privacy.masking.names import meaning_of
from recorder.privacy.masking.scan import Scan, Span, compiled
from recorder.privacy.masking.values import is_path, looks_chosen, looks_generated

_READS_A_SECRET = r"""(?x)
    \bsudo\ (?:-[ugp]\ \S+\ |-\S+\ )*?(?:-[a-zA-Z]*S|--stdin)
  | (?:^|\bsudo\ (?:-\S+\ )*|/s?bin/)
    (?:chpasswd|passwd|smbpasswd|vncpasswd|saslpasswd2|mkpasswd|su|kinit|sshpass|ssh-add)(?:\ |$)
  | \b(?:chpasswd|passwd\ --stdin|cryptsetup|openconnect)\b
  | \b(?:systemd-creds\ encrypt|ansible-vault\ encrypt_string|secret-tool\ store)\b
  | (?i:pass\w*|token|secret|key)-(?:on-|from-)?stdin | -stdin-?pass | --with-(?:api-)?(?:token|key)\b
  | (?:pass\w*|token|key)-(?:fd|file)[=\ ](?:0|-|/dev/stdin)(?:\ |$) | -pass(?:in|out)?\ (?:stdin|fd:0)
  | \bopenssl\ passwd\b | \bhtpasswd\ (?:\S+\ )*?-[a-zA-Z]*i | \bkeyring\ set\b | \bvercel\ env\ add\b
  | \bsecrets?[\ :](?:create|set|put|add|versions\ add)\b | \bkubeseal\b.*--raw
  | \ --password$ | ^read\ (?:-\w+\ )*\w*(?i:pass|token|secret)\w*$
  | ^\S+\ (?:auth\ |registry\ )?login\b | \brealm\ join\b | \bzfs\ load-key\b | \bhdiutil\b.*-stdinpass
"""
_ENCODES = r"(?:openssl )?(?:base64|md5sum|sha\d+sum|argon2)(?: -w ?0)?$"
_FORMAT = r"(?:%[sb]|\\n|[: ])+|-[neE]+|--"
_MOST_HEREDOC_LINES = 8


def find_piped_secrets(scan: Scan) -> Iterator[Span]:
    if "|" in scan.folded or ">" in scan.folded or "<(" in scan.folded:
        yield from _printed(scan)
    if "<<" in scan.folded:
        yield from _redirected(scan)
    if "expect" in scan.folded:
        for at in scan.places("assword"):
            found = compiled(r"""assword[^\n;]{0,20}[\s;{]{1,40}send (?:-- )?\\?["']([^\n"']{1,200}?)\\+[rn]""").match(
                scan.text, at
            )
            if found:
                yield from Word(found[1], found.start(1)).secret()


def _printed(scan: Scan) -> Iterator[Span]:
    end = 0
    for at in scan.places_of_any(("echo ", "print", "yes ")):
        if at < end or not begins_word(scan, at) or not compiled(r"(?:echo|printf?|yes) ").match(scan.folded, at):
            continue
        words, end = read_words(scan, scan.text.index(" ", at))
        words = [word for word in words if not compiled(_FORMAT).fullmatch(word.text)]
        if words and scan.text[at - 1 : at] in ("(", " ") and words[-1].end == end:
            words[-1] = words[-1]._replace(text=words[-1].text.removesuffix(")"))
        # In (echo a; echo a) | passwd, the pipe comes after the group.
        pipe = compiled(r"(?:[;&] *&? *(?:echo|sleep) [^|;\n]{0,200}){0,4}[;)} ]{0,4}\|(?!\|)&?\s*").match(
            scan.text, end
        )
        if pipe:
            reader = " ".join(word.text.strip() or "''" for word in read_words(scan, pipe.end(), most=24)[0])
            if compiled(_READS_A_SECRET).search(reader[:1000]):
                for word in words:
                    yield from _entries(word, reader)
            elif len(words) == 1 and compiled(_ENCODES).match(reader) and _is_login(words[0].text):
                yield from _entries(words[0], "chpasswd")
        elif scan.text.endswith("< <(", 0, at):
            if compiled(_READS_A_SECRET).search(scan.text[max(scan.line_start(at), at - 500) : at]):
                yield from (span for word in words for span in _entries(word, ""))
        elif len(words) == 1 and _writes_secret_file(scan.text[words[0].end : end], words[0].text):
            yield from words[0].secret("secret")


def _redirected(scan: Scan) -> Iterator[Span]:
    text = scan.text
    previous = 0
    for at in scan.places("<<"):
        line_end = scan.line_end(at)
        reader = compiled(r"[;|(]|&&").split(text[max(scan.line_start(at), at - 500, previous) : at])[-1].strip()
        previous = at
        rest = text[at + 2 : min(line_end, at + 500)].partition("<<")[0]
        if not (compiled(_READS_A_SECRET).search(reader) or compiled(_READS_A_SECRET).search(rest.partition("| ")[2])):
            continue
        if text.startswith("<<<", at):
            for word in read_words(scan, at + 3, most=1)[0]:
                yield from _entries(word, reader)
        elif opening := compiled(r"<<-? *[\"']?(\w+)").match(text, at):
            for _, (start, end) in zip(range(_MOST_HEREDOC_LINES), scan.lines_after(line_end), strict=False):
                if text[start:end].strip() == opening[1]:
                    break
                yield from _entries(Word(text[start:end], start), reader + rest)
                if compiled(r"sudo (?!\S*passwd)").search(reader):
                    break  # sudo takes one line, and leaves the rest to its command.


def _entries(word: Word, reader: str) -> Iterator[Span]:
    """Each line of the input, without the user that chpasswd takes in front."""
    for line in compiled(r"(?:[^\\\n]|\\[^n])++|\\n").finditer(word.text):
        entry = Word(line[0], word.start + line.start())
        if "chpasswd" in reader and ":" in entry.text:
            entry = entry.after(entry.text.index(":") + 1)
        if entry.text not in ("\\n", "y", "Y", "YES") and not is_path(entry.text):
            yield from entry.secret()


def _is_login(value: str) -> bool:
    user, _, password = value.rpartition(":")
    if user:
        return bool(compiled(r"[\w.@-]+").fullmatch(user) and compiled(r"[^\s/]*[A-Za-z]{3}\S{3,}").fullmatch(password))
    return looks_chosen(value) and not value.islower() and not looks_generated(value.rstrip("="))


def _writes_secret_file(redirections: str, value: str) -> bool:
    found = compiled(r">>? *[\"']?(?:\S*/)?([\w.-]+)").search(redirections)
    meaning = found and meaning_of(found[1].removesuffix(".txt"))
    if not meaning or compiled(r"[\s=:]").search(value.rstrip("=")) or is_path(value):
        return False
    return meaning.certain or looks_generated(value)
