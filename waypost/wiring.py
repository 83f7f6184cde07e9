"""Builds the installation's parts from its settings."""

from typing import TYPE_CHECKING

from waypost.settings import Storage, read
from waypost_schemas.errors import Invalid

if TYPE_CHECKING:
    from waypost_engine.store import Store


def database_url() -> str:
    settings = read(Storage)
    if settings.database_url:
        return settings.database_url
    try:
        settings.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"WAYPOST_HOME: cannot use {settings.folder}: {error.strerror}") from None
    return f"sqlite:///{settings.folder / 'waypost.db'}"


def open_store() -> "Store":
    from waypost_engine.store import Store

    return Store.open(database_url())
