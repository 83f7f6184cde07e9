"""Statements in, behaviour records out. Every source hands its bytes to the one pipeline here."""

from waypost_connector.pipeline import ingest, translate

__all__ = ["ingest", "translate"]
