"""Giving memory back after large work, which a long-lived process does not do by itself."""

import gc
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Before any thread starts: the heap of one that has ended is never wholly given back."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_memory() -> None:
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    import ctypes

    with suppress(AttributeError):  # another C library
        getattr(ctypes.CDLL(None), function)(*arguments)
