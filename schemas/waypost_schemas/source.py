"""How the sources that Waypost reads by itself, Kafka and an LRS, are doing."""

from msgspec import Struct

STATUS_PREFIX = "status:"
"""The store keeps each source's SourceStatus, as JSON, under this prefix and the source's name."""


class SourceStatus(Struct):
    name: str
    tenant: str
    lag_messages: int | None = None
    lag_seconds: float | None = None
    last_success: int | None = None
    failing: bool = False
    problem: str = ""


class SourceCheck(Struct):
    name: str
    ok: bool
    message: str  # if not ok, it says what to do
