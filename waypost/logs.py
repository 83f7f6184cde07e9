"""Logs as JSON lines on standard error, without personal data."""

import logging
import sys
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from waypost.settings import read
from waypost_schemas.errors import WaypostError

_BUILT_IN = {*logging.makeLogRecord({}).__dict__, "message", "asctime", "color_message"}


class Logging(Struct):
    log_level: Literal["debug", "info", "warning", "error"] = "info"


def configure() -> None:
    """Other libraries are heard from warnings up only, as below that they quote URLs, queries and messages."""
    level = logging.getLevelNamesMapping()[read(Logging).log_level.upper()]
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in ("waypost", "waypost_api", "waypost_connector", "waypost_engine"):
        logging.getLogger(name).setLevel(level)
    logging.getLogger("uvicorn.error").setLevel(max(level, logging.INFO))


def describe(error: BaseException) -> dict[str, object]:
    """What failed and where. The message of a foreign exception may quote a learner, so it is left out."""
    frames = traceback.extract_tb(error.__traceback__)
    return {
        "error": f"{type(error).__name__}: {error}" if isinstance(error, WaypostError) else type(error).__name__,
        "trace": [f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}" for frame in frames],
    }


class JsonFormatter(logging.Formatter):
    """What a call passes as `extra` becomes fields."""

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip(),
        }
        entry |= {name: value for name, value in record.__dict__.items() if name not in _BUILT_IN}
        if record.exc_info and record.exc_info[1]:
            entry |= describe(record.exc_info[1])
        return msgspec.json.encode(entry, enc_hook=str).decode()
