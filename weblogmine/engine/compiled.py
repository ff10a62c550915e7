"""Compiled loops, kept on disk between processes."""

from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Numba's own sets up the whole compiler first, which takes half a second and is not needed to load code."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled: Any = njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _QuickCache(function)
    return compiled
