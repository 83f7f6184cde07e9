"""Array types, and arrays inside stored models."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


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
