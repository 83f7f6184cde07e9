"""Array types and constants that the ranker's modules share."""

import numpy as np
from numpy.typing import NDArray

Longs = NDArray[np.int64]
Indices = NDArray[np.int32]
Bits = NDArray[np.uint64]

LONG_AGO = -(2**61)
"""A time before all others, whose distance from any of them still fits 64 bits."""

GAIN = np.append(0, 1 / np.cumsum(1 / np.log2(np.arange(2, 7)))).astype(np.float32)
"""By the size of a moment, up to five: what one of its resources is worth to NDCG@5."""
