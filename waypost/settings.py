"""Settings are WAYPOST_* environment variables. Each part of the command declares its own as a Struct."""

import os
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from waypost_schemas.errors import Invalid

PREFIX = "WAYPOST_"
S = TypeVar("S", bound=Struct)


def read(kind: type[S]) -> S:
    """The field `foo_bar` is the variable WAYPOST_FOO_BAR. An empty variable counts as unset."""
    given = {name: value for name in kind.__struct_fields__ if (value := os.environ.get(PREFIX + name.upper()))}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        raise Invalid(f"{PREFIX}{name.rstrip('`').upper() or '*'}: {problem}") from None


class Storage(Struct):
    home: str = ""
    database_url: str = ""

    @property
    def folder(self) -> Path:
        if self.home:
            return Path(self.home).expanduser().absolute()
        return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "waypost"
