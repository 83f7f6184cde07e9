"""Renders the instructor's report in Python, from the Moodle block's own templates, strings and styles."""

from waypost_api.pages.block import stylesheet, translate
from waypost_api.pages.rendering import Host, as_csv, as_html, as_text

__all__ = ["Host", "as_csv", "as_html", "as_text", "stylesheet", "translate"]
