"""Process settings that suit a few large arrays rather than many small objects. Apply them before importing Polars."""

import ctypes
import gc
import os

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -2, -3, -8


def tune_process() -> None:
    gc.set_threshold(700_000)
    # OpenBLAS's idle threads would otherwise spin through the start of every command.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Each chunk of a log needs the memory that the last one freed; fetching it from the kernel again is slow.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:1500,oversize_threshold:0,narenas:1")
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_TOP_PAD, 64 << 20)


def release_memory() -> None:
    """Hands back what NumPy and Python have freed, which Polars cannot reuse, as it has its own allocator."""
    if malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        malloc_trim(0)
