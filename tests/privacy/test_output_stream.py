import random
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.privacy.masking.masker import Masker
from recorder.privacy.output_stream import FLOODING_LIMIT, WITHHELD_OUTPUT, OutputStream
from tests.support.made_up_secrets import draw, key_lines, leaks, read_cases, token

LIMIT = 100_000
SECRET = token(random.Random(1))
KEY = key_lines(random.Random(1))
SAMPLES = [
    *(case.text + "\r\n" for case in read_cases("secrets.txt")),
    *("\r\n".join(KEY) + "\r\n", f"{SECRET[:9]}\x1b[31m{SECRET[9:]}\x1b[0m", "né😀", "50%\r", "\x1b[A"),
]


def stored(*events, limit=LIMIT):
    """Bytes are fed, and a number is a gap."""
    stream = OutputStream(Masker(), limit)
    for event in events:
        stream.gap(event) if isinstance(event, int) else stream.feed(event)
    stream.close()
    return stream.snapshot().text


def split(data, cuts):
    cuts = sorted(cut % (len(data) + 1) for cut in cuts)
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


def numbered(count):
    return b"".join(b"line %d\n" % number for number in range(count))


def test_a_secret_named_before_a_gap_is_masked_after_it():
    password = draw("pw")
    text = stored(f"DB_PASSWORD={password}\n".encode(), 500, f"torn\nrefused {password} twice\n".encode())
    assert text.endswith("refused [masked:password] twice\n")


@given(st.lists(st.sampled_from(SAMPLES), min_size=1, max_size=8), st.lists(st.integers(0, 5000), max_size=30))
def test_no_chunking_changes_the_text(samples, cuts):
    data = "".join(samples).encode()
    assert stored(*split(data, cuts)) == stored(data)


def test_one_byte_at_a_time():
    data = "".join(SAMPLES[-5:]).encode()
    assert stored(*split(data, range(len(data)))) == stored(data)


@pytest.mark.parametrize("seed", range(4))
def test_no_chunking_changes_a_flood_with_gaps(seed):
    rng = random.Random(seed)
    parts = [numbered(rng.randrange(30_000)) + SECRET.encode() + b"\nhalf" for _ in range(3)]
    whole = [event for part in parts for event in (part, 99)][:-1]
    chunked = [event for part in parts for event in (*split(part, rng.sample(range(10**6), 20)), 99)][:-1]
    assert stored(*chunked) == stored(*whole)


@pytest.mark.parametrize("lines", [11_000, 20_000, 200_000])
def test_a_flood_keeps_its_start_and_end_and_counts_the_rest(lines):
    data = numbered(lines)
    head, missing, tail = re.split(r"\[gap: ([\d,]+) bytes not kept\]\n", text := stored(data))
    assert data.decode().startswith(head) and data.decode().endswith("\n" + tail)
    assert len(head) + int(missing.replace(",", "")) + len(tail) == len(data)
    assert LIMIT * 0.99 < len(text) <= LIMIT


@pytest.mark.parametrize("filler", [b"y\n", b"y "])
@pytest.mark.parametrize("shift", range(-80, 0, 17))
def test_a_secret_at_either_cut_leaves_no_stump(filler, shift):
    edge = filler * ((LIMIT // 2 + shift) // 2)
    text = stored(edge, SECRET.encode(), filler[1:] + filler * 150_000, SECRET.encode(), filler[1:], edge)
    assert "[gap: " in text and not leaks(SECRET[4:], text)


@pytest.mark.parametrize("end", [KEY[-1:], []])
def test_a_key_whose_start_fell_into_a_gap(end):
    text = stored(b"start\n" + SECRET[:20].encode(), 5000, "\n".join([*KEY[4:-1], *end, "all done"]).encode()[9:])
    assert text == "start\n[gap: 5,000 bytes not kept]\n[masked:private-key]\nall done"


@pytest.mark.parametrize("unit", [b"y\n", b"endless "])
def test_memory_is_flat(unit):
    stream = OutputStream(Masker(), LIMIT)
    tracemalloc.start()
    for _ in range(300):
        stream.feed(unit * (65536 // len(unit)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    stream.feed(b"\nerror: the last line\n")
    assert peak < 8_000_000
    assert stream.snapshot().text.endswith("\nerror: the last line\n")


def test_a_running_flood_shows_its_ends_and_has_all_its_room_once_it_is_over():
    stream = OutputStream(Masker(), 2 * FLOODING_LIMIT)
    stream.feed(b"first\n" + (b"y" * 999 + b"\n") * 3000 + b"last\n")
    running = stream.snapshot().text
    stream.close()
    for text, limit in ((running, FLOODING_LIMIT), (stream.snapshot().text, 2 * FLOODING_LIMIT)):
        assert text.startswith("first\n") and text.endswith("\nlast\n") and text.count("[gap") == 1
        assert 0.99 * limit < len(text) <= limit


def test_a_closed_stream_masks_a_secret_that_became_known_later():
    stream = OutputStream(Masker(), LIMIT)
    stream.feed(b"got plum-heron-77\n")
    stream.close()
    assert stream.snapshot().text == stream.snapshot().text == "got plum-heron-77\n"
    assert stream.snapshot(Masker(literals=frozenset(["plum-heron-77"]))).text == "got [masked:variable]\n"


def test_a_snapshot_of_running_output_holds_whole_lines_only():
    stream = OutputStream(Masker(), LIMIT)
    stream.feed(b"ready\n" + SECRET[:15].encode())
    assert stream.snapshot().text == "ready\n"
    stream.feed(SECRET[15:].encode() + b"\n")
    assert stream.snapshot().text == "ready\n[masked:github-token]\n"


def test_withheld_output_stays_withheld():
    stream = OutputStream(Masker(), LIMIT)
    stream.feed(b"before\n")
    stream.withhold()
    stream.feed(b"after\n")
    stream.gap(1)
    stream.close()
    assert stream.snapshot().text == WITHHELD_OUTPUT
