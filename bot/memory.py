"""Keeps a long-running process from holding on to freed memory. Only glibc needs this, and only it has the calls."""

import ctypes
import threading

M_ARENA_MAX, ARENAS = -8, 2
TRIM_SECONDS = 30
_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "malloc_trim")


def share_arenas() -> None:
    """Call before any thread starts. Otherwise each gets an arena, which keeps the most that it ever needed."""
    if _IS_GLIBC:
        _libc.mallopt(M_ARENA_MAX, ARENAS)


def keep_trimming(stopping: threading.Event) -> None:
    while _IS_GLIBC and not stopping.wait(TRIM_SECONDS):
        _libc.malloc_trim(0)
