"""Fills a view's slots and renders it. Its counterpart in Moodle is the block's report\\slots class."""

import csv
import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import chevron
from msgspec import Struct

from waypost_api.pages.block import templates, translate
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import SECOND, from_ms
from waypost_schemas.report_view import Address, IdsOf, NameOf, Opening, Say, Searched, Sheet, Value, View, When, Why

_TIMES = {
    "day": "{0.day} {0:%b}",
    "date": "{0.day} {0:%b %Y}",
    "moment": "{0.day} {0:%b %Y, %H:%M} UTC",
    "iso": "{0:%Y-%m-%d %H:%M}",
}
_FORMULA_SIGNS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Host:
    """What a view leaves to the site that shows it. Learners are given by key."""

    url: str
    params: Mapping[str, str]  # kept in every address
    sesskey: str  # sent with every form that changes something
    name: Callable[[str], str]
    id: Callable[[str], str]  # holds no comma
    search: str = ""


def as_html(view: View, host: Host) -> str:
    params = [{"name": name, "value": value} for name, value in host.params.items()]
    context = _fill(view, host) | {"host": {"url": host.url, "params": params, "sesskey": host.sesskey}}
    return str(chevron.render(templates()["block_waypost/report/page"], context, partials_dict=templates()))


def as_text(value: Value, host: Host) -> str:
    return str(_fill(value, host))


def as_csv(sheet: Sheet, host: Host) -> bytes:
    """With a byte order mark, without which Excel misreads names; and with no cell that could run as a formula."""
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    for row in sheet.rows:
        cells = (as_text(value, host) for value in row)
        writer.writerow(f"'{cell}" if cell.lstrip().startswith(_FORMULA_SIGNS) else cell for cell in cells)
    return out.getvalue().encode("utf-8-sig")


def _fill(node: object, host: Host) -> Any:
    match node:
        case str() | int() | float() | None:
            return node
        case list():
            return [_fill(child, host) for child in node]
        case dict():
            return {name: _fill(child, host) for name, child in node.items()}
        case Say():
            return translate(node.key, _fill(node.a, host))
        case NameOf():
            return host.name(learner_key(node.learner))
        case IdsOf():
            return ",".join(host.id(learner_key(learner)) for learner in node.learners)
        case When():
            return _TIMES[node.style].format(from_ms(node.time * SECOND))
        case Address():
            return f"{host.url}?{urlencode({**host.params, **_fill(node.query, host)})}"
        case Opening():
            return ""  # an IRI comes from statements, and need not be a safe or working address
        case Searched():
            return host.search
        case Why():
            return node.reason
        case Struct():
            return {name: _fill(getattr(node, name), host) for name in node.__struct_fields__}
    raise TypeError(f"a view cannot hold a {type(node).__name__}")
