"""How quickly `hark browse` answers keys on a large store, half of which is one session, with an 8 MB output.

    python -m tests.benchmarks.browser [--commands 1000000] [--memories 2000] [--keep FOLDER]

For each key: the time until the screen shows the answer, the CPU time of that, and the longest stretch in which no
other key could have been taken. Medians of three rounds, in a headless terminal of 80 by 24.
"""

import argparse
import asyncio
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from recorder.paths import current_paths
from recorder.store.database import Store
from tests.benchmarks.queries import WORDS, filled_home
from tests.support.browsing import browsing
from tests.support.recall_records import Records

ROUNDS = 3
IDLE_SECONDS = 10
STEPS = (
    ("up one row", "up"),
    ("up one page", "pageup"),
    ("to the oldest command", "home"),
    ("to the newest command", "end"),
    ("only failures", "f"),
    (None, "f"),
    ("expand", "enter"),
    ("open 8 MB of output", "o"),
    ("a page of that", "pageup"),
    (None, "escape"),
    ("into the huge session", "g"),
    ("to its start", "home"),
    (None, "escape"),
    (None, "slash"),
    *(("a letter of a search of commands", letter) for letter in "pytest"),
    (None, "escape"),
    ("open Memory", "2"),
    ("next memory", "down"),
    (None, "slash"),
    *(("a letter of a search of memories", letter) for letter in WORDS[7]),
    (None, "escape"),
    ("open Status", "5"),
    (None, "1"),
)


def prepare(commands):
    """Returns the id of the largest project."""
    with Store.write(current_paths()) as store:
        records = Records(store)
        if not store.db.execute("SELECT 1 FROM sessions WHERE id = 'huge'").fetchone():
            output = "".join(f"{n:>8} compiling {WORDS[n % 5000]}.c {'.' * 50}\n" for n in range(104_000))
            records.run("make world", output, project="p0", session="huge")
            store.db.execute("UPDATE commands SET session = 'huge' WHERE seq > ?", (commands // 2,))
            store.db.execute("DELETE FROM sessions WHERE id NOT IN (SELECT session FROM commands)")
        return records.project("p0").id


async def timed(user, key):
    stalls = [0.0]

    async def beat():
        while True:
            before = time.perf_counter()
            await asyncio.sleep(0.001)
            stalls.append(time.perf_counter() - before)

    beating = asyncio.create_task(beat())
    started, used = time.perf_counter(), time.process_time()
    await user.press(key)
    user.segments()
    beating.cancel()
    measured = time.perf_counter() - started, time.process_time() - used, max(stalls)
    await user.pilot.pause(0.05)  # So that nothing is left over for the next key.
    return measured


async def measure(title, project):
    times = defaultdict(list)
    async with browsing(project) as user:
        for _ in range(ROUNDS):
            for name, key in STEPS:
                times[name].append(await timed(user, key))
        used = time.process_time()
        await asyncio.sleep(IDLE_SECONDS)
        idle = (time.process_time() - used) / IDLE_SECONDS
    print(f"{title:<38}answer      CPU  blocked")
    for name in filter(None, times):
        print(f"  {name:<33}", *(f"{median(each) * 1000:5.0f} ms" for each in zip(*times[name], strict=True)))
    print(f"  left alone: {idle:.1%} of a core")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", type=int, default=1_000_000)
    parser.add_argument("--memories", type=int, default=2000)
    parser.add_argument("--keep", type=Path, help="Build the store here, and use it again.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        home = filled_home(root / f"browser-{options.commands}", options.commands, options.memories)
        os.environ.update(HOME=str(home), HARK_HOME=str(home / "data"))
        project = prepare(options.commands)
        asyncio.run(measure("All projects", None))
        asyncio.run(measure("The largest project", project))


if __name__ == "__main__":
    main()
