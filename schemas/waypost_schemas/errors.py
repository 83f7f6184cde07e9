"""Failures that are the caller's to handle. The API turns them into problem documents, the command into messages."""


class WaypostError(Exception):
    """A failure whose message is written for the user, and holds no personal data."""


class Invalid(WaypostError):
    """The input is wrong; the message says how."""


class TooLarge(Invalid):
    """The input is past a stated limit."""


class NotFound(WaypostError):
    """The thing named does not exist for this tenant."""


class Unavailable(WaypostError):
    """The database is busy, full or down. Nothing was stored, and the same call may work later."""
