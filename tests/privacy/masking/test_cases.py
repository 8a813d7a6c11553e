import random
import re

import pytest

from recorder.privacy.masking.masker import Masker
from recorder.privacy.masking.names import is_secret_name
from recorder.privacy.masking.vendor_table import VENDORS
from tests.support.made_up_secrets import draw, key_lines, leaks, read_cases

SEEDS = range(3)


def masked(text, is_command=False):
    return Masker().mask(text, is_command=is_command).text


@pytest.mark.parametrize("seed", SEEDS)
def test_secrets_go_and_their_context_stays(seed):
    faults = []
    for case in read_cases("secrets.txt", seed):
        text = masked(case.text, case.is_command)
        if any(leaks(secret, text) for secret in case.secrets) or not all(word in text for word in case.context):
            faults.append(text)
        assert masked(text, case.is_command) == text
    assert faults == []


@pytest.mark.parametrize("seed", SEEDS)
def test_harmless_text_is_unchanged(seed):
    cases = read_cases("harmless.txt", seed)
    assert [text for case in cases if (text := masked(case.text, case.is_command)) != case.text] == []


@pytest.mark.parametrize("sign", "+- ")
def test_a_diff_masks_as_well_as_the_file(sign):
    leaked = []
    for case in read_cases("secrets.txt"):
        if not case.is_command and not case.text.startswith("-password"):
            text = masked("@@ -1 +1 @@\n" + "".join(f"{sign}{line}\n" for line in case.text.split("\n")))
            leaked += [text for secret in case.secrets if leaks(secret, text)]
    assert leaked == []


def test_no_vendor_row_is_dead():
    """Each prefix is reached by the search, whatever other prefixes begin like it."""
    rng = random.Random(1)
    for _, prefixes, body in VENDORS:
        samples = (draw(f"{alphabet}:{n}", rng) for alphabet in ("alnum", "hex", "upper") for n in range(16, 120))
        if sample := next((text for text in samples if re.fullmatch(body, text)), None):
            for prefix in prefixes.split():
                assert not leaks(sample, masked(f"got {prefix}{sample} back")), prefix


@pytest.mark.parametrize("label", ["PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
@pytest.mark.parametrize(
    "show",
    [
        "\n".join,
        " ".join,
        "\\n".join,
        "\\\\n".join,
        "\\r\\n".join,
        lambda lines: "\n".join(lines[:4]),
        lambda lines: "\n".join(lines[-4:]),
        lambda lines: "\n".join([lines[0], "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", *lines[1:]]),
        lambda lines: "\n".join("-" + line for line in lines),
        lambda lines: "\n".join("+    " + line for line in lines),
        lambda lines: "\n".join(f"a.pem:{n}:{line}" for n, line in enumerate(lines)),
        lambda lines: "\n".join(f"web-1  | {line}" for line in lines),
        lambda lines: "\n".join(f'    "{line}\\n" +' for line in lines),
    ],
)
def test_key_blocks_in_every_layout(label, show):
    lines = key_lines(random.Random(2), label)
    text = masked(f"before\n{show(lines)}\nall done")
    assert not any(leaks(line, text) for line in lines[1:-1])
    assert text.startswith("before\n") and text.endswith("\nall done")


@pytest.mark.parametrize("start", ["MIIEow" + "IBAAKCAQEA", "b3BlbnNzaC1r" + "ZXktdjEAAAAA"])
def test_a_key_without_armour_is_known_by_its_encoding(start):
    body = key_lines(random.Random(3))[1:-1]
    assert masked(start + "\n".join(body) + "\nall done") == "[masked:private-key]\nall done"


def test_code_that_names_the_armour_is_no_key():
    begin, *_, end = key_lines()
    code = f'if text.startswith("{begin}"):\n    parse(text)\n    assert text.endswith("{end}")\n'
    assert masked(code) == code


def test_markers_name_their_kind():
    assert masked(f"ghp_{draw('alnum:36')} https://a:{draw('pw')}@b.example/") == (
        "[masked:github-token] https://a:[masked:password]@b.example/"
    )


def test_secret_names():
    secret = ["GITHUB_TOKEN", "PGPASSWORD", "DB_PASS", "AWS_SECRET_ACCESS_KEY", "apiKey", "STRIPE_KEY", "MYSQL_PWD"]
    plain = ["PWD", "OLDPWD", "SSH_AUTH_SOCK", "KEYTIMEOUT", "PASSWORD_FILE", "XDG_SESSION_ID", "GIT_ASKPASS", "PATH"]
    assert [name for name in secret + plain if is_secret_name(name)] == secret


@pytest.mark.parametrize(
    "line",
    [
        "git clone https://x-access-token:{}@git.example.com/a.git",
        "git clone https://gitlab-ci-token:{}@git.example.com/a.git",
        "mount -t cifs //nas/s /mnt -o user=dana,password={},ro",
        "['mysql', '-u', 'app', '-p{}', 'shop']",
    ],
)
def test_nothing_beside_the_password_goes(line):
    assert masked(line.format(draw("pw")), is_command=True) == line.format("[masked:password]")
