"""Read counts and probabilities, and keep their category labels straight."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Floats, finite_numbers

MAX_N = 10**9
ROUNDING = 1e-12

Triple = ArrayLike | Mapping[Any, float]
Keys = tuple[Hashable, ...] | None


def keys_of(values: Any) -> Keys:
    """The labels of a mapping or a Series, or the columns of a DataFrame."""
    return tuple(values.keys()) if hasattr(values, "keys") else None


def _triples(name: str, values: Triple, keys: Keys) -> Floats:
    """An array of shape (..., 3), in the order of `keys` if both sides carry labels."""
    if isinstance(values, list | tuple) and any(map(keys_of, values)):
        keys = keys or next(filter(None, map(keys_of, values)))
        return np.array([_triples(name, row, keys) for row in values])
    array = finite_numbers(name, list(values.values()) if isinstance(values, Mapping) else values)
    if array.shape[-1:] != (3,):
        raise ValueError(
            f"{name} must hold three values, one for each category (write 0 for an empty one), "
            f"but has shape {array.shape}"
        )
    own = keys_of(values)
    if keys is None or own is None or own == keys:
        return array
    if set(own) != set(keys) or len(set(own)) < 3:
        raise ValueError(
            f"{name} have the labels {list(own)} but the counts have {list(keys)}; "
            "use the same three labels, or a plain list to pair them by position"
        )
    return array[..., [own.index(key) for key in keys]]


def read_many_counts(counts: Triple, keys: Keys = None) -> Floats:
    given = _triples("counts", counts, keys)
    whole = np.rint(given)
    if (whole < 0).any():
        raise ValueError(f"counts cannot be negative, but got {whole.min():g}")
    fractional = np.abs(given - whole) > ROUNDING * (1 + whole)
    if fractional.any():
        raise ValueError(f"counts must be whole numbers, but got {given[fractional][0]}")
    n = whole.sum(axis=-1)
    if (n == 0).any():
        raise ValueError("the counts are all zero: n must be at least 1")
    if (n > MAX_N).any():
        raise ValueError(f"the counts add up to n = {n.max():,.0f}, over the limit of {MAX_N:,}")
    return whole


def read_counts(counts: Triple, keys: Keys = None) -> Floats:
    whole = read_many_counts(counts, keys)
    if whole.ndim > 1:
        raise ValueError(f"counts must be one set of three values, but has shape {whole.shape}")
    return whole


def read_labelled_counts(counts: Triple, labels: Sequence[str] | None) -> tuple[Floats, Keys]:
    """Counts and their names. Labels that the counts already carry select; others rename."""
    own = keys_of(counts)
    if labels is None:
        return read_counts(counts), own
    names = () if isinstance(labels, str) else tuple(labels)
    if len(names) != 3 or len(set(names)) != 3:
        raise ValueError(f"labels must be three different names, but got {labels!r}")
    if own is not None and set(own) == set(names):
        return read_counts(counts, names), names
    if any(key in names and key != name for key, name in zip(own or (), names, strict=False)):
        raise ValueError(f"labels {list(names)} neither reorder nor rename the counts' own, {own}")
    return read_counts(counts), names


def read_many_probabilities(probabilities: Triple, keys: Keys = None) -> Floats:
    given = _triples("probabilities", probabilities, keys)
    if (given < -ROUNDING).any():
        raise ValueError(f"probabilities cannot be negative, but got {given.min():g}")
    given = np.maximum(given, 0.0)
    total = given.sum(axis=-1, keepdims=True)
    # Wide enough for single-precision input.
    wrong = np.abs(total - 1) > 2e-7
    if wrong.any():
        raise ValueError(f"probabilities must sum to 1, but sum to {total[wrong][0]:.9g}")
    return given / total


def read_probabilities(probabilities: Triple, keys: Keys = None) -> Floats:
    triple = read_many_probabilities(probabilities, keys)
    if triple.ndim > 1:
        raise ValueError(f"probabilities must be three values, but has shape {triple.shape}")
    return triple
