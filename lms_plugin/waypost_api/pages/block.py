"""Reads the files that the Moodle block and Python's pages share."""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from chevron.tokenizer import tokenize

_BLOCK = files("block_waypost")
_STRING = re.compile(r"^\$string\['([^']+)'\] = '((?:[^'\\]|\\.)*)';$", re.MULTILINE)
_PLACEHOLDER = re.compile(r"\{\$a->(\w+)\}")


@cache
def strings() -> dict[str, str]:
    source = (_BLOCK / "lang/en/block_waypost.php").read_text("utf-8")
    return {key: re.sub(r"\\(['\\])", r"\1", text) for key, text in _STRING.findall(source)}


def translate(key: str, values: Mapping[str, object] | None = None) -> str:
    """What Moodle's get_string gives in English."""
    return _PLACEHOLDER.sub(lambda found: str((values or {})[found[1]]), strings()[key])


@cache
def templates() -> dict[str, list[tuple[str, str]]]:
    """The report's templates, parsed, under the names that Moodle knows them by."""
    return {
        f"block_waypost/report/{file.name.removesuffix('.mustache')}": list(tokenize(file.read_text("utf-8")))
        for file in (_BLOCK / "templates/report").iterdir()
    }


@cache
def stylesheet() -> str:
    sheets = sorted((_BLOCK / "styles").iterdir(), key=lambda file: file.name)
    return "\n".join(file.read_text("utf-8") for file in sheets if file.name.startswith("report"))
