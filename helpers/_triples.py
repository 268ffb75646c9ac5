"""Read counts and probabilities, and keep their category labels straight."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._checks import Floats, finite_numbers

MAX_N = 10**9
ROUNDING = 1e-12

Triple = ArrayLike | Mapping[Any, float]
Labels = Sequence[Hashable] | Mapping[Any, Hashable]
Keys = tuple[Hashable, ...] | None


def keys_of(values: Any) -> Keys:
    """The labels of a mapping or a Series, a DataFrame's columns, or those of a list's rows."""
    if isinstance(values, list | tuple):
        return next((tuple(row.keys()) for row in values if hasattr(row, "keys")), None)
    return tuple(values.keys()) if hasattr(values, "keys") else None


def names_of(keys: Keys, otherwise: Sequence[str] = "pqr") -> tuple[str, ...]:
    return tuple(map(str, keys or otherwise))


def position_of(name: str, category: Hashable, keys: Keys) -> int:
    """Find a category by its label, or by its position unless a label could be taken for one."""
    choices = list(keys or "pqr")
    if not any(isinstance(key, Real) for key in choices):
        choices += [0, 1, 2]
    if not isinstance(category, Hashable) or category not in choices:
        raise ValueError(f"{name} must be among {choices}, but got {category!r}")
    return choices.index(category) % 3


def pair_first(name: str, pair: Sequence[Hashable] | None, keys: Keys) -> list[int]:
    """The positions of two categories, by default the first two, and then of the other."""
    if pair is None:
        return [0, 1, 2]
    positions = [position_of(name, category, keys) for category in pair]
    if len(positions) != 2 or positions[0] == positions[1]:
        raise ValueError(f"{name} must be two different categories, but got {pair!r}")
    return [*positions, 3 - sum(positions)]


def in_order(name: str, own: Keys, keys: Keys) -> list[int]:
    """Where each of `keys` is among `own`. Without labels on both sides, positions pair up."""
    if keys is None or own is None or own == keys:
        return [0, 1, 2]
    if set(own) != set(keys) or len(set(own)) < 3:
        raise ValueError(
            f"{name} have the labels {list(own)}, which cannot be paired with {list(keys)}; "
            "use the same three labels, or a plain list to pair them by position"
        )
    return [own.index(key) for key in keys]


def _triples(name: str, values: Any, keys: Keys) -> Floats:
    """An array of shape (..., 3), in the order of `keys` if both sides carry labels."""
    own = keys_of(values)
    if own and isinstance(values, list | tuple):
        return np.array([_triples(name, row, keys or own) for row in values])
    if isinstance(values, Mapping):
        values = np.moveaxis(finite_numbers(name, list(values.values())), 0, -1)
    array = finite_numbers(name, values)
    if array.shape[-1:] != (3,):
        raise ValueError(
            f"{name} must hold three values, one for each category (write 0 for an empty one, "
            f"in pandas with .reindex(labels, fill_value=0)), but has shape {array.shape}"
        )
    return array[..., in_order(name, own, keys)] if own else array


def read_many_counts(counts: Triple, keys: Keys = None) -> Floats:
    given = _triples("counts", counts, keys)
    whole = np.rint(given)
    n = whole.sum(axis=-1)
    fractional = abs(given - whole) > ROUNDING * (1 + abs(whole))
    if np.count_nonzero(whole < 0):
        raise ValueError(f"counts cannot be negative, but got {whole.min():g}")
    if np.count_nonzero(fractional):
        raise ValueError(f"counts must be whole numbers, but got {given[fractional][0]}")
    if np.count_nonzero(n == 0):
        raise ValueError("the counts are all zero: n must be at least 1")
    if np.count_nonzero(n > MAX_N):
        raise ValueError(f"the counts add up to n = {n.max():,.0f}, over the limit of {MAX_N:,}")
    return whole


def read_counts(counts: Triple, keys: Keys = None) -> Floats:
    whole = read_many_counts(counts, keys)
    if whole.ndim > 1:
        raise ValueError(f"counts must be one set of three values, but has shape {whole.shape}")
    return whole


def read_labelled_counts(counts: Triple, labels: Labels | None) -> tuple[Floats, Keys]:
    """Counts and their names. A list names plain counts or orders labelled ones; a dict renames."""
    own, old = keys_of(counts), keys_of(labels)
    if labels is None:
        return read_counts(counts), own
    names = tuple(labels[key] for key in old) if old else tuple(labels)  # type: ignore[call-overload]
    if isinstance(labels, str) or len(names) != 3 or len(set(names)) != 3:
        raise ValueError(f"labels must be three different names, but got {labels!r}")
    if old and not own:
        raise ValueError("plain counts have no labels to rename; give labels as a list")
    if own and len(own) == 3 and set(own) != set(old or names):
        raise ValueError(
            f"the counts have the labels {list(own)}: to rename them, give labels as a dict "
            "from each of these to its new name"
        )
    return read_counts(counts, old or names), names


def read_many_probabilities(probabilities: Triple, keys: Keys = None) -> Floats:
    given = _triples("probabilities", probabilities, keys)
    if np.count_nonzero(given < -ROUNDING):
        raise ValueError(f"probabilities cannot be negative, but got {given.min():g}")
    given = np.maximum(given, 0.0)
    total = given.sum(axis=-1, keepdims=True)
    # Wide enough for single-precision input.
    wrong = np.abs(total - 1) > 2e-7
    if np.count_nonzero(wrong):
        raise ValueError(f"probabilities must sum to 1, but sum to {total[wrong][0]:.9g}")
    return given / total


def read_probabilities(probabilities: Triple, keys: Keys = None) -> Floats:
    triple = read_many_probabilities(probabilities, keys)
    if triple.ndim > 1:
        raise ValueError(f"probabilities must be three values, but has shape {triple.shape}")
    return triple
