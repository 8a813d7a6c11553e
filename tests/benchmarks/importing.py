"""Commands imported per second, for each format. Run as `python tests/benchmarks/importing.py [COUNT [FORMAT...]]`."""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

TEMPLATES = [
    "git status",
    "git checkout -b feature/item-{n}",
    'git commit -am "Handle the empty cart, take {n}"',
    "pytest tests/test_cart_{n}.py -x -k total",
    "cd ../service-{n}",
    "ls -la build/{n}",
    "vim src/module_{n}.py",
    "docker compose logs --tail {n} web | grep -i error",
    "npm run build && npm test -- --seed={n}",
    "curl -s localhost:8000/api/items/{n} | jq .name",
    "sudo systemctl restart worker@{n}",
    "find . -name '*.log' -mtime +{n} -exec rm {{}} +",
]
ENTRIES = {
    "bash": lambda text, at: f"{text}\n",
    "zsh": lambda text, at: f": {at}:0;{text}\n",
    "fish": lambda text, at: f"- cmd: {text}\n  when: {at}\n",
    "jsonl": lambda text, at: json.dumps(record(text, at)) + "\n",
}


def record(text, at):
    started_at = datetime.fromtimestamp(at, UTC).isoformat()
    return {"kind": "command", "command": text, "cwd": "/home/dev/shop", "exit": 0, "started_at": started_at}


def measure(kind, count):
    choose, start = random.Random(1).choice, int(time.time()) - 3 * count
    with tempfile.TemporaryDirectory() as home:
        with Path(home, "history").open("w") as file:
            file.writelines(ENTRIES[kind](choose(TEMPLATES).format(n=n), start + 3 * n) for n in range(count))
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        printed = subprocess.check_output(
            [sys.executable, "-m", "recorder", "import", kind, f"{home}/history", "--json"],
            env={"HOME": home, "HARK_HOME": f"{home}/data", "PATH": os.environ["PATH"]},
        )
        wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    assert json.loads(printed)["imported"] == count
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{kind:6} {count:,} commands: {count / wall:,.0f} a second, {count / cpu:,.0f} a second of CPU time")


if __name__ == "__main__":
    for kind in sys.argv[2:] or ENTRIES:
        measure(kind, int(sys.argv[1]) if sys.argv[1:] else 100_000)
