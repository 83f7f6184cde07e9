"""Array types and helpers, and arrays inside stored models."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def highest(values: Floats | Ints, count: int) -> Ints:
    """The places of so many, the highest first and ties in their order. The others are not sorted."""
    places = np.arange(len(values))
    if len(values) > count:
        bar = np.partition(values, -count)[-count]
        places = np.concatenate([np.flatnonzero(values > bar), np.flatnonzero(values == bar)])[:count]
    return places[np.argsort(-values[places], kind="stable")]


class Packed(Struct, frozen=True, array_like=True):
    """A numeric array as msgpack can hold it."""

    dtype: str
    shape: tuple[int, ...]
    data: bytes

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Packed":
        return cls(array.dtype.str, array.shape, array.tobytes())

    def array(self) -> NDArray[Any]:
        """A read-only view."""
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)
