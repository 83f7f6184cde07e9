"""Limits on what a caller may send, and the constrained types that enforce them."""

from typing import Annotated

from msgspec import Meta

from waypost_schemas.clock import MINUTE

MAX_BODY_BYTES = 64 * 1024 * 1024
MAX_REQUESTS_IN_PROGRESS = 256
MAX_RESOURCES = 20_000
MAX_MEMBERS = 200_000
MAX_LIST_LENGTH = 50
MAX_PENDING_STATEMENTS = 1_000
MAX_IRI_LENGTH = 2_048
MAX_CLOCK_LEAD = 5 * MINUTE  # how far a sender's clock may be ahead of ours
DEFAULT_CACHE_RECORDS = 3_000_000
YEARS = range(1900, 3000)

# No database takes a NUL in text.
_NO_NUL = r"^[^\x00]*$"

Iri = Annotated[str, Meta(min_length=1, max_length=MAX_IRI_LENGTH, pattern=_NO_NUL)]
Iris = Annotated[list[Iri], Meta(max_length=MAX_RESOURCES)]
Name = Annotated[str, Meta(max_length=2_000, pattern=_NO_NUL)]
ShortName = Annotated[str, Meta(max_length=200, pattern=_NO_NUL)]
Text = Annotated[str, Meta(max_length=50_000)]
Share = Annotated[float, Meta(ge=0, le=1)]
