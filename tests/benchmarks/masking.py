"""The masker's speed in CPU time: on build logs, on short commands, and on hostile text of two sizes.

Run from the repository's root: python -m tests.benchmarks.masking [LOG...]
"""

import random
import sys
import time
from pathlib import Path

from recorder.privacy.masking.masker import Masker
from tests.support.hostile_text import UNITS, hostile

NAMES = ("parser", "lexer", "buffer", "socket", "render", "config", "session", "keymap", "worker", "cache", "token")
LOG_LINES = (
    "[{n:3}%] Building CXX object src/{a}/CMakeFiles/{a}.dir/{b}_{n}.cpp.o",
    "gcc -O2 -g -Wall -Wextra -fPIC -DNDEBUG -Iinclude -Ithird_party/{a} -c src/{a}/{b}{n}.c -o build/{a}/{b}{n}.o",
    "src/{a}/{b}.c:{n}:17: warning: unused variable 'count' [-Wunused-variable]",
    "   Compiling {a}-{b} v0.{n}.3",
    "tests/{a}/test_{b}.py::test_handles_case_{n} PASSED                    [ {n}%]",
    "  Downloading https://files.example.com/packages/{hash}/{a}-1.{n}.0-py3-none-any.whl (61 kB)",
    "#12 sha256:{hash} 3.{n}MB / 29.1MB 0.4s",
    "    at com.example.{a}.RequestHandler.dispatch(RequestHandler.java:{n})",
    "2026-03-01T10:00:{n:02}Z INFO {a}: finished {b} in {n} ms",
)
COMMANDS = (
    "git status",
    "pytest -x tests/test_cart.py",
    "docker run --rm -p 8080:80 nginx",
    "git commit -m 'Fix the rounding of totals'",
    "find . -name '*.py' | xargs grep -n TODO",
    "curl -s https://example.com/health",
)


def build_log(size):
    rng = random.Random(1)
    lines = (
        rng.choice(LOG_LINES).format(
            a=rng.choice(NAMES), b=rng.choice(NAMES), n=rng.randrange(100), hash=rng.randbytes(32).hex()
        )
        for _ in range(size // 70)
    )
    return "\n".join(lines)


def seconds(texts, **options):
    began = time.process_time()
    for text in texts:
        Masker().mask(text, **options)
    return time.process_time() - began


def main():
    logs = {name: Path(name).read_text(errors="replace") for name in sys.argv[1:]} or {"build log": build_log(4 << 20)}
    for name, log in logs.items():
        print(f"{name}: {len(log) / 1e6 / min(seconds([log]) for _ in range(3)):.1f} MB/s")
    seconds(COMMANDS, is_command=True)
    print(f"short command: {seconds(COMMANDS * 1000, is_command=True) / len(COMMANDS) * 1000:.0f} µs")
    timings = [(seconds([hostile(unit, 80_000)]), seconds([hostile(unit, 20_000)]), unit) for unit in UNITS]
    print("slowest hostile texts (80 KB; growth from 20 KB, where 4 is linear):")
    for large, small, unit in sorted(timings, reverse=True)[:8]:
        print(f"  {large:.2f} s  x{large / small:.1f}  {unit!r}")


if __name__ == "__main__":
    main()
