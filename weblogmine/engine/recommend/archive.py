"""Dataclasses of arrays as .npz bytes. Nothing is pickled: the reader names the class, and its fields give the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from io import BytesIO
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from scipy.sparse import csr_array

T = TypeVar("T")

_SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def to_bytes(value: Any) -> bytes:
    buffer = BytesIO()
    np.savez(buffer, allow_pickle=False, **dict(_flatten(value, "")))
    return buffer.getvalue()


def from_bytes(kind: type[T], content: bytes) -> T:
    with np.load(BytesIO(content), allow_pickle=False) as arrays:
        return _restore(kind, arrays, "")


def _flatten(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, csr_array):
        parts = {name: getattr(value, name) for name in _SPARSE_PARTS}
    elif isinstance(value, list):
        parts = {"count": len(value)} | {str(place): item for place, item in enumerate(value)}
    else:
        yield key, value
        return
    for name, part in parts.items():
        yield from _flatten(part, f"{key}.{name}")


def _restore(kind: Any, arrays: Mapping[str, Any], key: str) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: _restore(hint, arrays, f"{key}.{name}") for name, hint in get_type_hints(kind).items()})
    if kind is csr_array:
        *parts, shape = (arrays[f"{key}.{name}"] for name in _SPARSE_PARTS)
        return csr_array(tuple(parts), shape=tuple(shape))
    if get_origin(kind) is list:
        return [_restore(get_args(kind)[0], arrays, f"{key}.{place}") for place in range(arrays[f"{key}.count"])]
    return arrays[key].item() if kind in (int, float, bool) else arrays[key]
