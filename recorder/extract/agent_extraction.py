"""Extraction by an agent CLI."""

from recorder.paths import Paths


def extract_pending(paths: Paths) -> None:
    pass
