"""The ``hark`` entry point."""

import sys


def main() -> None:
    # Agents run this on every tool call, so it must not pay for importing click.
    if sys.argv[1:3] == ["agent", "hook"]:
        from recorder.agents.hook import main as run_hook

        run_hook(sys.argv[3:])
        return

    from recorder.cli.main import run

    run()


if __name__ == "__main__":
    main()
