"""Giving memory back after large work, which a long-lived process does not do by itself."""

import gc
from contextlib import suppress


def release_memory() -> None:
    import ctypes

    gc.collect()
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)
