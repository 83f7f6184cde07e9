"""API keys. A secret is 256 random bits, so a plain hash keeps it safely and is quick to check."""

import hashlib
import secrets

from waypost_engine.store.database import Database
from waypost_engine.store.types import Key, Scope
from waypost_schemas.errors import Invalid, NotFound

_MAX_NAME_LENGTH = 100


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, scope: Scope, tenant: str = "default") -> str:
        """Return the secret, which cannot be had again."""
        for what, text in (("a key's name", name), ("a tenant's name", tenant)):
            if not (text.strip() and text.isprintable() and len(text) <= _MAX_NAME_LENGTH):
                raise Invalid(f"{what} must have 1 to {_MAX_NAME_LENGTH} printable characters")
        secret = "wp_" + secrets.token_urlsafe(32)
        with self._database.writing() as tx:
            sql = "INSERT INTO api_keys (tenant, name, scope, digest) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
            if not tx.run(sql, tenant, name, scope, _digest(secret)):
                raise Invalid(f"tenant {tenant} already has a key named {name}: revoke it, or choose another name")
        return secret

    def verify(self, secret: str) -> Key | None:
        """Nothing is cached, so a revocation holds at once in every process."""
        rows = self._database.rows("SELECT name, scope, tenant FROM api_keys WHERE digest = ?", _digest(secret))
        return Key(*rows[0]) if rows else None

    def list(self) -> list[Key]:
        rows = self._database.rows("SELECT name, scope, tenant FROM api_keys ORDER BY tenant, name")
        return [Key(*row) for row in rows]

    def revoke(self, name: str, tenant: str = "default") -> None:
        with self._database.writing() as tx:
            if not tx.run("DELETE FROM api_keys WHERE tenant = ? AND name = ?", tenant, name):
                raise NotFound(f"tenant {tenant} has no key named {name}")


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="replace")).digest()
