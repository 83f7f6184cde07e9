"""Finds the statements in a JSON text without building them, so that a bad one spoils no other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import msgspec
from msgspec import Raw, Struct

from waypost_schemas.errors import Invalid, TooLarge
from waypost_schemas.limits import MAX_BODY_BYTES

Piece = bytes | Raw
"""The JSON text of one statement, or of what was sent in the place of one."""

UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

_SPLIT_AT_ONCE = 4 << 20
_CHUNK_BYTES = 1 << 18
_GUESS_BYTES = 1 << 14
_BRACE = re.compile(rb"[{}]")
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_NEXT_BRACE = re.compile(rb'(?:[^{}"]++|%s)*+([{}])' % _STRING, re.DOTALL)
_SCALAR = re.compile(rb'%s|[^\s,\]{"]++' % _STRING, re.DOTALL)
_GAP = re.compile(rb"[\s,\[\]]*+")
_GAP_IN_PAGE = re.compile(rb"[\s,]*+")
PAGE_START = re.compile(rb'\{\s*(?:%s\s*:\s*(?:%s|[\w.+-]++)\s*,\s*){0,20}?"statements"\s*:\s*\[' % (_STRING, _STRING))
_TOO_LARGE = f"a statement or line is larger than {MAX_BODY_BYTES >> 20} MB"


class _Wrapper(Struct):
    """An LRS's result page, Learning Locker's forwarding, and the usual envelopes on a Kafka topic."""

    verb: Raw = Raw()
    statements: Raw = Raw()
    statement: Raw = Raw()
    event: Raw = Raw()
    after: Raw = Raw()
    payload: Raw = Raw()


_decode_array = msgspec.json.Decoder(list[Raw]).decode
_decode_wrapper = msgspec.json.Decoder(list[Raw] | str | _Wrapper).decode


def unwrap(piece: Piece, most: int | None = None) -> Sequence[Piece] | None:
    """What is inside an array, an envelope or a JSON string; None if the piece is none of these.

    Of a large array, one more than `most` elements are given, so that millions can be refused before they are built.
    """
    if len(piece) > _SPLIT_AT_ONCE and (scanned := _scanned(bytes(piece), most)) is not None:
        return scanned
    try:
        outer: list[Raw] | str | _Wrapper = _decode_wrapper(piece)
    except UNREADABLE:  # perhaps for a NaN in one element
        return _scanned(text, most) if b"{" in (text := bytes(piece)) else None
    if isinstance(outer, list):
        return outer
    if isinstance(outer, str):
        return [outer.encode()] if outer.lstrip().startswith(("{", "[")) else None
    inside = () if outer.verb else (outer.statements, outer.statement, outer.event, outer.after, outer.payload)
    return next(([raw] for raw in inside if raw and memoryview(raw)[0] in b'{["'), None)


def _scanned(array: bytes, most: int | None) -> list[Piece] | None:
    if not array.lstrip().startswith(b"[") or not array.rstrip().endswith(b"]"):
        return None
    chunks = (array[start : start + _CHUNK_BYTES] for start in range(0, len(array), _CHUNK_BYTES))
    try:
        return list(islice(elements(chunks), most and most + 1))
    except Invalid:
        return None


def lines(chunks: Iterable[bytes]) -> Iterator[Piece]:
    """The lines of JSON Lines that are not blank."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).replace(b"\r", b"\n").split(b"\n")
        yield from filter(bytes.strip, whole)
        if len(rest) > MAX_BODY_BYTES:
            raise TooLarge(_TOO_LARGE)
    if rest.strip():
        yield rest


def elements(chunks: Iterable[bytes]) -> Iterator[Piece]:
    """The elements of arrays and of result pages, and objects that stand alone, in memory that does not grow."""
    text, in_page, chunks = b"", False, iter(chunks)
    for chunk in chunks:
        # A value that spans chunks is scanned again only once the text has doubled, which keeps the time linear.
        text = b"".join([text, chunk, *islice(chunks, len(text) // (len(chunk) or 1))])
        whole, start = _whole_objects(text)
        yield from whole
        while (start := _after(_GAP_IN_PAGE if in_page else _GAP, text, start)) < len(text):
            if not in_page and (page := PAGE_START.match(text, start)):
                start, in_page = page.end(), True
                continue
            closes_page = text.startswith(b"]", start)
            end = _closing(text, start, depth=1) if closes_page else _end_of_value(text, start)
            if end is None:
                break
            if closes_page:
                in_page = False
            else:
                yield text[start:end]
            start = end
        text = text[start:]
        if len(text) > MAX_BODY_BYTES:
            raise TooLarge(_TOO_LARGE)
    if text:
        raise Invalid("the JSON ends in the middle of a value: it is cut short, or a quote or brace is missing")


def _whole_objects(text: bytes) -> tuple[list[Raw], int]:
    """The fast way through the middle of a long array: guess where its last whole object ends, and let msgspec check.

    The guess is the last of the outermost closing braces near the end, as if no brace stood in a string. When it is
    wrong the decoding fails, and the caller scans.
    """
    if not text.startswith(b"{") or PAGE_START.match(text):
        return [], 0
    depth, lowest, end = 0, _GUESS_BYTES, 0
    for brace in _BRACE.finditer(text, max(len(text) - _GUESS_BYTES, 0)):
        depth += 1 if brace[0] == b"{" else -1
        if depth <= lowest and brace[0] == b"}":
            lowest, end = depth, brace.end()
    try:
        return _decode_array(b"[%s]" % text[:end]), end
    except UNREADABLE:
        return [], 0


def _after(gap: re.Pattern[bytes], text: bytes, start: int) -> int:
    found = gap.match(text, start)
    return found.end() if found else start


def _end_of_value(text: bytes, start: int) -> int | None:
    if text.startswith(b"{", start):
        return _closing(text, start, depth=0)
    end = _after(_SCALAR, text, start)
    return end if start < end < len(text) else None


def _closing(text: bytes, position: int, depth: int) -> int | None:
    while brace := _NEXT_BRACE.match(text, position):
        position = brace.end()
        depth += 1 if brace[1] == b"{" else -1
        if not depth:
            return position
    return None
