"""Giving memory back after a flood of output, which glibc would otherwise keep. Elsewhere this does nothing."""

import sys
from contextlib import suppress

FLOOD_BYTES = 1 << 20
_M_MMAP_THRESHOLD = -3


def give_back() -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            libc = ctypes.CDLL(None)
            libc.mallopt(_M_MMAP_THRESHOLD, FLOOD_BYTES)  # From now on, a large block goes back when it is freed.
            libc.malloc_trim(0)
