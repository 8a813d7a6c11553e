"""An error's identity: the same wherever and whenever it occurs, and different for a different error.

Search imports this module for pasted errors, so it stays small. Signatures are stored: a change to what
``essence`` returns parts old conclusions from new failures.
"""

import re
from functools import lru_cache

from recorder.records import derived_id

LONGEST_LINE = 600
_PASTED_LINES = 40

# What stands before the message: spinners, times, the reporter's name, a place in a file, a severity.
_LEAD = re.compile(
    r"""(?:[\s\u2800-\u28ff>*!×✖✗●]
      | \[?\d{4}[-/]\d\d[-/]\d\d[t ][\d:.,]+z?\]? | \[?\d\d:\d\d:\d\d[\d.,]*\]? | \#\d+\ [\d.]+\s
      | npm\ (?:error|err!) | e\s\s | \[(?:error|fatal)\] | caused\ by: | (?:failed|error)\ \S+::\S+\ -\s
      | -?(?:ba|z|da)?sh: | g?make(?:\[\d+\])?: | \S*\bld(?:\.\w+)?: | (?:\S+:\ )?line\ \d+:
      | \S+\.t\ \.{2,}\s(?:\d+/[\d?]+\s)? | [a-z][\w.]*:\ (?=\S+:\d+:) | \S+:\d+:in\ \S+: | \S+:\ \d+:\s
      | [^\s:]*[a-z][^\s:]*(?::[^\s:]+)??(?::\d+(?::\d+)?(?::|\ -)|:?[(\[]\d+,\d+[)\]]:?|:\(\S+\):)
      | (?:fatal\ )?error(?::|\s\s|\s(?=[a-z]+\d+:)) | fatal:
    )*+""",
    re.VERBOSE,
)
_PATH = re.compile(r"(?<![\w@.:/~+-])(?:[a-z]+://)?[\w.~+:-]*+(?:/[\w.~+@%:-]*+)++")
_VARYING = re.compile(
    r"""\b0x[0-9a-f]{5,}\b | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b
      | \b(?=[0-9a-f]*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}\b
      | \b\d{4}-\d\d-\d\d[t\ ][\d:._]+z? | \b\d\d:\d\d:\d\d[\d.,]* | \b\d[\d.]*\ ?(?:ms|s|secs?|seconds)\b
      | \b(?:localhost|\d{1,3}(?:\.\d{1,3}){3})\b(?:['"],\ \d+)? | (?<=[^\s\d]):\d+(?::\d+)?\b | (?<=\d):\d+\b
      | \b(?:lines?|col|column|char|position|offset|row|port|pid|process|id|job|thread)[\ =:\#]+\d+\b
      | \b(?:tmp|temp)[._-]?(?=[a-z_]*\d)\w{5,} | \bcc\w{6}\.o\b | \(\d{4,}\) | ==\d+== | (?<=[a-z]\.)\d{4,5}\b""",
    re.VERBOSE,
)
_ADVICE = re.compile(
    r"[.,;]? \(?(?:did you mean|perhaps you meant|from versions:|@inc (?:contains|entries)|core dumped).*"
)
# One error that a tool words in two ways, or with a name that does not matter.
_REWORDED = (
    ("[rejected]", r".*\((?:fetch first|non-fast-forward)\)", "rejected: the remote is ahead"),
    ("no upstream", r".*has no upstream branch.*", "the branch has no upstream branch"),
    ("auto-detect", r"(?<=email address).*", ""),
    ("segmentation fault", r".*segmentation fault.*", "segmentation fault"),
    ("not found: ", r"^command not found: (\S+)", r"\1: command not found"),
    ("denied: ", r"^permission denied: (\S+)$", r"\1: permission denied"),
)


@lru_cache(maxsize=2048)
def essence(line: str) -> str:
    """The message of an error line without what varies: places, directories, ports, ids and times."""
    text = line[:LONGEST_LINE].lower()
    lead = _LEAD.match(text)
    text = _ADVICE.sub("", text[lead.end() if lead else 0 :] or text)
    for marker, wording, usual in _REWORDED:
        if marker in text:
            text = re.sub(wording, usual, text, count=1)
    if "/" in text:
        text = _PATH.sub(_last_part, text)
    return " ".join(re.sub(r"""[`'"‘’“”]""", "'", _VARYING.sub("#", text)).split()).rstrip(".")


def signature(*lines: str) -> str:
    return derived_id(*map(essence, lines))


def signatures_in(text: str) -> list[str]:
    """The signatures that a pasted error may have been stored under: one for each of its first and last lines."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return list(dict.fromkeys(signature(line) for line in lines[:_PASTED_LINES] + lines[-_PASTED_LINES:]))


def _last_part(path: re.Match[str]) -> str:
    return path[0].rstrip("/").rpartition("/")[2]
