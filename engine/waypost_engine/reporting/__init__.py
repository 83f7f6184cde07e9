"""The instructor's report: as data, as pages, as sheets to download; and the forms on those pages."""

from waypost_engine.reporting.service import Reports

__all__ = ["Reports"]
