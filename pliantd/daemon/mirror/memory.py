"""Giving memory back after large work, which a long-lived process does not do by itself."""

import gc
from contextlib import suppress

_M_ARENA_MAX = -8


def stay_small() -> None:
    """For the daemon, once it is loaded and before any thread starts."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)  # a thread's own heap is never wholly given back
    gc.collect()
    gc.freeze()  # the modules stay, so that each later collection is quick
    gc.set_threshold(700)  # Python's default: a reply's cycles hold large buffers


def release_memory() -> None:
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    import ctypes

    with suppress(AttributeError):  # another C library
        getattr(ctypes.CDLL(None), function)(*arguments)
