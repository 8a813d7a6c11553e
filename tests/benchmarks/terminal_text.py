"""How fast terminal bytes become text, in CPU time: python -m tests.benchmarks.terminal_text"""

import time
import timeit

from recorder.capture.terminal_text import TerminalText, render

LINES = {
    "plain": "gcc -O2 -Wall -c src/module/file.c -o build/module/file.o -Iinclude\r\n",
    "colour": "\x1b[1m\x1b[32m   Compiling\x1b[0m serde_derive v1.0.203 (/home/dev/shop/vendor/serde)\r\n",
    "one-line bar": "\r\x1b[K    Building [=========>               ] 112/283: serde, syn, tokio",
    "bar of three lines": "\x1b[3A" + "\x1b[2K4f4fb700ef54: Downloading [====>          ]  12.3MB/48.1MB\r\n" * 3,
    "endless line": "0123456789",
}


def main():
    for name, line in LINES.items():
        data = line.encode() * (10_000_000 // len(line))
        terminal = TerminalText()
        start = time.process_time()
        for at in range(0, len(data), 65536):
            terminal.feed(data[at : at + 65536])
        print(f"{name:20}{len(data) / (time.process_time() - start) / 1e6:6.0f} MB/s")
    seconds = timeit.timeit(lambda: render("3 passed in 0.12s\n"), number=100_000, timer=time.process_time)
    print(f"{'short plain text':20}{seconds * 10:6.1f} µs")


if __name__ == "__main__":
    main()
