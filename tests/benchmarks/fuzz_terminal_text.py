"""Fuzz the renderer: python -m tests.benchmarks.fuzz_terminal_text [SECONDS] [SEED]"""

import random
import sys
import time

from tests.support.terminal_bytes import ANYTHING, REDRAWS, check_against_pyte, check_any_chunking


def main(seconds=120, seed=0):
    chance = random.Random(seed)
    deadline = time.monotonic() + seconds
    rounds = 0
    while time.monotonic() < deadline:
        check_against_pyte("".join(chance.choices(REDRAWS, k=chance.randrange(25))))
        pieces = chance.sample(ANYTHING, chance.randrange(2, 30))
        for data in (b"".join(chance.choices(pieces, k=chance.randrange(40))), chance.randbytes(200)):
            check_any_chunking(data, [chance.randrange(1 << 20) for _ in range(chance.choice((1, 5, 60)))])
        rounds += 1
    print(f"{3 * rounds:,} inputs, no fault")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
