import random

import pytest

from recorder.privacy.masking import masker
from recorder.privacy.masking.literals import spellings
from recorder.privacy.masking.masker import WITHHELD, Masker
from tests.support.hostile_text import UNITS, hostile, mutated_cases
from tests.support.made_up_secrets import draw, token


def test_mutated_cases_are_masked_without_failure_and_only_once():
    for text, is_command in mutated_cases(random.Random(1), 1500):
        once = Masker().mask(text, is_command=is_command)
        assert once.failure is None, text
        assert Masker().mask(once.text, is_command=is_command).text == once.text


def test_hostile_text_does_not_hide_a_secret_after_it():
    secret = token()
    for unit in UNITS:
        masked = Masker().mask(f"{hostile(unit, 1500)}\n{secret}")
        assert masked.failure is None and secret not in masked.text, unit


def test_a_failing_rule_withholds_the_text(monkeypatch):
    monkeypatch.setitem(masker._RULES, "broken", lambda scan: 1 / 0)
    assert Masker().mask("anything") == (WITHHELD, (), "masking failed (ZeroDivisionError)")


@pytest.mark.parametrize(("patterns", "text"), [((r"(a|aa)+$",), "a" * 80 + "b"), ((), "password=abc1 " * 2000)])
def test_running_out_of_time_withholds_the_text(monkeypatch, patterns, text):
    monkeypatch.setattr(masker, "_BASE_SECONDS", 0.0)
    monkeypatch.setattr(masker, "_SECONDS_PER_CHARACTER", 0.0)
    assert Masker(patterns).mask(text) == (WITHHELD, (), "masking took too long")


def test_users_patterns():
    own = Masker((r"ACME-\d+", r"door (?P<secret>\d+)", "mask|custom"))
    once = own.mask("ACME-12 opens door 4711").text
    assert once == "[masked:custom] opens door [masked:custom]"
    assert own.mask(once).text == once


def test_variables_are_masked_in_each_spelling():
    known = Masker(literals=spellings(["p@ss w0rd/x", "1", "true", "/home/dana/key.json", "postgres"]))
    assert (
        known.mask("p@ss w0rd/x p%40ss%20w0rd%2Fx cEBzcyB3MHJkL3g=").text == " ".join(["[masked:variable]"] * 3) + "="
    )
    harmless = "1 true postgres /home/dana/key.json"
    assert known.mask(harmless).text == harmless


def test_a_secret_that_was_found_once_is_masked_where_it_repeats():
    assert "Otter42x" not in Masker().mask("DB_PASSWORD=Otter42x\nlogin with Otter42x failed").text


def test_what_sqlite_cannot_hold_is_removed_before_masking():
    secret = token()
    assert Masker().mask(f"a\ud800 {secret[:9]}\0{secret[9:]}").text == "a\ufffd [masked:github-token]"


@pytest.mark.parametrize("form", ["token={} next", "token: {} next", '"token": "{}" next', "--token {} next"])
def test_a_very_long_value_goes_whole(form):
    assert Masker().mask(form.format(draw("b64:20000"))).text == form.format("[masked:token]")


@pytest.mark.parametrize("unit", ["api_key:", "X-Auth-Key:", "APP_KEY=base64:"])
def test_one_endless_word_of_names_stays_within_the_time_limit(unit):
    assert Masker().mask(hostile(unit, 30_000)).failure is None
