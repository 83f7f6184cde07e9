"""The one source of truth, in SQLite or PostgreSQL."""

from typing import Self

from waypost_engine.store.courses import Courses
from waypost_engine.store.database import PATIENCE_SECONDS, Database
from waypost_engine.store.documents import Documents, Impressions
from waypost_engine.store.intake import Aside, Sources
from waypost_engine.store.keys import Keys
from waypost_engine.store.privacy import Privacy
from waypost_engine.store.records import Records
from waypost_engine.store.schedule import Schedule
from waypost_engine.store.schema import ensure_schema
from waypost_engine.store.sink import StoreSink
from waypost_engine.store.types import AsideEntry, Changes, CourseRef, Impression, Key, Kind, Scope

__all__ = ["AsideEntry", "Changes", "CourseRef", "Impression", "Key", "Kind", "Scope", "Store"]


class Store:
    """Thread-safe. Any call raises Unavailable when the database is busy, full or down."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.aside = Aside(database)
        self.courses = Courses(database)
        self.documents = Documents(database)
        self.impressions = Impressions(database)
        self.keys = Keys(database)
        self.privacy = Privacy(database)
        self.records = Records(database)
        self.schedule = Schedule(database)
        self.sources = Sources(database)

    @classmethod
    def open(cls, url: str, patience: float = PATIENCE_SECONDS) -> Self:
        """The first use creates the schema, and the first use after an upgrade migrates it."""
        database = Database.at(url, patience)
        try:
            ensure_schema(database)
        except BaseException:
            database.close()
            raise
        return cls(database)

    @property
    def url(self) -> str:
        """With its password, for another process to open."""
        return self.database.url.render_as_string(hide_password=False)

    def sink(self, tenant: str) -> StoreSink:
        return StoreSink(self.database, tenant)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
