from tests.servers.databases import postgres, store, url  # noqa: F401
