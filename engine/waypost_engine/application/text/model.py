"""The trained network as it is stored and served: vectors and the MLP's weights, without the encoder."""

from msgspec import Struct

from waypost_engine.arrays import Packed
from waypost_engine.methods.network.types import History


class TextModel(Struct, frozen=True):
    resources: list[str]
    """IRIs, one for each of the first rows of `vectors`."""
    questions: list[bytes]
    """Fingerprints of questions, one for each of the remaining rows."""
    vectors: Packed
    head: dict[str, Packed]
    trained_until: int
    """Neither training nor early stopping saw an opening at or after this time, so later ones can judge it."""
    history: History
