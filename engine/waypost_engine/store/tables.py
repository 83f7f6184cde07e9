"""The schema. A change here needs a migration, and REVISION raised to match it.

Names of any length are indexed by their 16-byte `fingerprint`, as PostgreSQL cannot index long text.
"""

import hashlib
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
)

REVISION = "0002"
NOBODY = 0
"""The member that a course's own documents belong to, and that a void points at until its target comes."""
NOWHERE = ""
"""The IRI of each tenant's hidden course, which keeps the records that named no course."""
EVERYWHERE = b""
"""The scope of a mark that holds for all of a tenant's courses."""

IDS = "<i4"

metadata = MetaData()


def fingerprint(*names: str) -> bytes:
    return hashlib.blake2b("\0".join(names).encode(), digest_size=16).digest()


def _columns(kind: Any, *names: str, default: str | None = None) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, server_default=default) for name in names]


def _numbered(name: str, *parts: Any) -> Table:
    """A table whose ids are never used twice."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *parts, sqlite_autoincrement=True)


def _keyed(name: str, key: str, *parts: Any, small_rows: bool = True) -> Table:
    """A table that SQLite keeps in the order of its key, if its rows are small."""
    return Table(name, metadata, *parts, PrimaryKeyConstraint(*key.split()), sqlite_with_rowid=not small_rows)


keys = _keyed(
    "api_keys",
    "tenant name",
    *_columns(Text, "tenant", "name", "scope"),
    *_columns(LargeBinary, "digest"),
    Index("api_keys_digest", "digest", unique=True),
)

courses = _numbered(
    "courses",
    *_columns(LargeBinary, "fingerprint"),  # of tenant and IRI
    *_columns(Text, "tenant", "iri"),
    *_columns(BigInteger, "version", default="1"),  # raised by every transaction that changes the course
    # The version at which: resources, documents or consent last changed; data that models learn from last changed;
    # something was last removed without a trace; the model's data was read.
    *_columns(BigInteger, "described", "changed", "purged", "trained", default="0"),
    *_columns(BigInteger, "written", "backlog", default="0"),  # records: ever, and since the last training
    *_columns(BigInteger, "model_format", "trained_at", "attempted_at", "leased_until", "failures", default="0"),
    *_columns(SmallInteger, "opt_in", "has_results", "by_minute", default="0"),
    *_columns(BigInteger, "horizon", default="0"),  # revisions up to this version have been deleted
    Index("courses_fingerprint", "fingerprint", unique=True),
)

# The ids of the members who gained records in a version, and of those who lost any, as arrays of IDS.
revisions = _keyed(
    "revisions",
    "course version",
    *_columns(Integer, "course"),
    *_columns(BigInteger, "version"),
    *_columns(LargeBinary, "gained", "lost"),
    small_rows=False,
)

members = _numbered(
    "members",
    *_columns(LargeBinary, "person"),  # the fingerprint of tenant and learner key
    *_columns(Integer, "course"),
    *_columns(Text, "learner"),
    Index("members_person", "person", "course", unique=True),
    Index("members_course", "course"),
)

resources = _numbered(
    "resources",
    *_columns(LargeBinary, "fingerprint"),  # of tenant, IRI and part
    *_columns(Integer, "course"),
    *_columns(Text, "iri", "part"),
    *_columns(Text, "type", "title", default=""),
    *_columns(BigInteger, "type_time", "title_time", default="0"),
    *_columns(BigInteger, "version", default="0"),  # 0 while only a catalogue has named it
    *_columns(SmallInteger, "anonymous", default="0"),
    Index("resources_fingerprint", "fingerprint", "course", unique=True),
    Index("resources_version", "course", "version"),
)

# The columns follow rows.Key and rows.Value, which explain them.
records = _keyed(
    "records",
    "member time resource part action digest",
    *_columns(Integer, "member"),
    *_columns(BigInteger, "time"),
    *_columns(Integer, "resource", "part"),
    *_columns(SmallInteger, "action"),
    *_columns(BigInteger, "digest"),
    *_columns(SmallInteger, "rank"),
    *_columns(BigInteger, "revision"),
    *_columns(Double, "score"),
    *_columns(SmallInteger, "success"),
    *_columns(Double, "duration", "progress"),
    *_columns(BigInteger, "received"),
    *_columns(SmallInteger, "voided"),
    *_columns(LargeBinary, "ids"),
    *_columns(BigInteger, "version"),
)

# From a statement's id to its record, which is the one at (member, time) that lists the id.
aliases = _keyed(
    "aliases",
    "tenant id",
    *_columns(Integer, "tenant"),  # the id of the tenant's NOWHERE course
    *_columns(LargeBinary, "id"),
    *_columns(Integer, "member"),
    *_columns(BigInteger, "time"),
    *_columns(SmallInteger, "voided"),
)

documents = _keyed(
    "documents",
    "course member kind",
    *_columns(Integer, "course", "member"),
    *_columns(Text, "kind"),
    *_columns(BigInteger, "version"),
    Column("body", LargeBinary),  # null once removed
    Index("documents_version", "course", "version"),
    small_rows=False,
)

snapshots = _keyed(
    "snapshots",
    "course",
    Column("course", Integer, nullable=False, autoincrement=False),
    *_columns(BigInteger, "version", "format"),
    *_columns(LargeBinary, "body"),
    small_rows=False,
)

impressions = _keyed(
    "impressions",
    "member time fingerprint",
    *_columns(Integer, "member"),
    *_columns(BigInteger, "time"),
    *_columns(LargeBinary, "fingerprint"),  # of resource and reason
    *_columns(Text, "resource", "reason_code"),
)

consents = _keyed("consents", "person", *_columns(LargeBinary, "person"), *_columns(SmallInteger, "given"))

erasures = _keyed(
    "erasures",
    "person scope",
    *_columns(LargeBinary, "person", "scope"),  # the scope is a course's fingerprint, or EVERYWHERE
    *_columns(BigInteger, "until"),
)

aside = _numbered(
    "set_aside",
    *_columns(LargeBinary, "fingerprint", "person"),  # of tenant and body; empty if the learner is unknown
    *_columns(Text, "tenant", "source", "reason"),
    *_columns(BigInteger, "received"),
    *_columns(LargeBinary, "body"),
    Index("set_aside_fingerprint", "fingerprint", unique=True),
    Index("set_aside_person", "person"),
    Index("set_aside_tenant", "tenant", "received"),
)

sources = _keyed(
    "sources", "tenant name", *_columns(Text, "tenant", "name"), *_columns(LargeBinary, "body"), small_rows=False
)
