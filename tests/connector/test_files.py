import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.connector.support import Collector, encode, statement
from waypost_connector import splitting
from waypost_connector.sources import files
from waypost_connector.sources.moodle_log import LogOptions
from waypost_schemas.errors import TooLarge
from waypost_schemas.record import Receipt

THREE = [statement(user=str(user)) for user in (1, 2, 3)]
LINES = b"".join(encode(one) + b"\n" for one in THREE)


def imported(folder, content):
    (folder / "file").write_bytes(content)
    return files.import_file(folder / "file", Collector(), LogOptions())


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        b"\xef\xbb\xbf\r\n" + LINES.replace(b"\n", b"\r\n\r\n").rstrip(),
        gzip.compress(LINES),
        encode(THREE),
        json.dumps(THREE, indent=2).encode(),
        b"[\n" + LINES.rstrip().replace(b"\n", b",\n") + b"\n]",
        encode(THREE[:2]) + b"\n" + encode(THREE[2:]),
        "".join(json.dumps(one, indent=1) for one in THREE).encode(),
        encode({"statements": THREE, "more": "/next"}),
        json.dumps({"total": 3, "statements": THREE}, indent=1).encode(),
        encode({"more": "/next", "statements": THREE[:1]}) + b"\n" + encode({"statements": THREE[1:]}),
        b'{"total": 3, "statements": [\n' + LINES.rstrip().replace(b"\n", b",\n") + b"\n]}",
    ],
    ids=range(12),
)
def test_every_layout_gives_the_same(tmp_path, content):
    assert imported(tmp_path, content) == files.Imported(Receipt(stored=3))


@pytest.mark.parametrize(
    "content",
    [
        b"not json\n" + LINES,
        encode(THREE[0])[:50] + b"\n" + LINES,
        encode([THREE[0], None, *THREE[1:]]),
        encode([THREE[0], {"score": float("nan")}, *THREE[1:]]),
    ],
    ids=range(4),
)
def test_one_bad_entry_costs_no_other(tmp_path, content):
    result = imported(tmp_path, content)
    assert (result.receipt, result.error) == (Receipt(stored=3, set_aside=1), "")


def test_a_file_cut_short_keeps_its_beginning_and_says_so(tmp_path):
    result = imported(tmp_path, encode(THREE)[:-30])
    assert result.receipt == Receipt(stored=2) and "cut short" in result.error
    assert "gzip" in imported(tmp_path, gzip.compress(LINES)[:-12]).error


@pytest.mark.parametrize(
    ("content", "cause"),
    [(LINES.decode().encode("utf-16"), "UTF-16"), (b"a,b\n1,2\n", "neither"), (b"PK\x03\x04junk", "workbook")],
    ids=range(3),
)
def test_an_unreadable_file_names_the_cause(tmp_path, content, cause):
    assert cause in imported(tmp_path, content).error


def test_an_empty_file_is_fine_and_a_missing_one_is_not(tmp_path):
    assert imported(tmp_path, b"") == imported(tmp_path, b"[]") == files.Imported()
    assert files.import_file(Path(tmp_path / "none"), Collector(), LogOptions()).error == "No such file or directory"


@pytest.mark.parametrize("split", [splitting.lines, splitting.elements])
def test_an_endless_value_is_refused_without_reading_on(split, monkeypatch):
    monkeypatch.setattr(splitting, "MAX_BODY_BYTES", 1000)
    with pytest.raises(TooLarge):
        list(split(iter(lambda: b'{"a":' * 20, None)))


_TRICKY = st.text('{}[]",\\ a', max_size=6)
_VALUES = st.recursive(
    _TRICKY | st.integers(), lambda v: st.lists(v, max_size=2) | st.dictionaries(_TRICKY, v, max_size=2)
)


@settings(max_examples=300)
@given(
    st.lists(st.dictionaries(_TRICKY, _VALUES, max_size=2) | _TRICKY | st.integers(), max_size=8),
    st.integers(1, 120),
    st.sampled_from([None, 1]),
    st.booleans(),
)
def test_splitting_in_chunks_of_any_size_agrees_with_the_json_module(values, size, indent, is_page):
    text = json.dumps({"statements": values, "more": "}"} if is_page else values, indent=indent).encode()
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    assert [json.loads(bytes(piece)) for piece in splitting.elements(chunks)] == values


@pytest.mark.parametrize("wrap", [lambda one: [one], lambda one: {"statements": [one]}])
def test_a_line_cut_short_among_arrays_or_pages_spoils_no_other(tmp_path, wrap):
    first, second, third = (encode(wrap(one)) for one in THREE)
    assert imported(tmp_path, b"\n".join([first, second[:80], third])).receipt == Receipt(stored=2, set_aside=1)
