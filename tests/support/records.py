"""Records to import, and secrets made at run time."""

import hashlib

from recorder import clock


def token(seed="a"):
    """A value shaped like a GitHub token."""
    return "gh" + "p_" + hashlib.sha256(seed.encode()).hexdigest()[:36]


def ago(days=0, minutes=0):
    return clock.to_iso(clock.now() - days * clock.DAY - minutes * clock.MINUTE)


def solved_story(session="s1", project="shop", missing="rates.csv", days=0):
    """A failure, the command that fixes it, and the run that proves it."""
    common = {"session": session, "project": project, "cwd": f"/home/dev/{project}", "duration_ms": 20}
    error = f"error: cannot open {missing}: No such file or directory\n"
    steps = [("sh check.sh", 3, error), (f"cp sample {missing}", 0, ""), ("sh check.sh", 0, "fine\n")]
    return [
        {**common, "command": command, "exit": status, "output": output, "started_at": ago(days, 10 - number)}
        for number, (command, status, output) in enumerate(steps)
    ]
