"""The body of an HTTP request to /xapi/statements.

https://github.com/adlnet/xAPI-Spec/blob/master/xAPI-Communication.md#stmtres
"""

from email.message import Message

import msgspec

from waypost_connector.pipeline import PUSH, Translator, write
from waypost_connector.splitting import UNREADABLE
from waypost_schemas.errors import Invalid
from waypost_schemas.record import Receipt, Sink


def receive(body: bytes, content_type: str, sink: Sink, statement_id: str | None = None) -> tuple[list[str], Receipt]:
    """Commit the body's statements, and return their ids in order.

    Bad statements in an array are set aside in silence. A bad statement sent alone is set aside too, and then raised
    as Invalid, since the refusal costs no other.
    """
    text = _json_part(body, content_type).removeprefix(b"\xef\xbb\xbf").strip()
    is_array = text.startswith(b"[")
    if not text.endswith(b"]" if is_array else b"}") or not (is_array or text.startswith(b"{")):
        raise Invalid("the body must be JSON: a statement, or an array of statements")
    ids: list[str] = []
    translator = Translator(PUSH, ids=ids)
    translator.add([_named(text, statement_id) if statement_id else text])
    batch = translator.finish()
    if is_array and batch.set_aside and batch.set_aside[0].body == text:
        raise Invalid(f"the body is not valid JSON: {batch.set_aside[0].reason}")
    receipt = write(batch, sink)
    if not is_array and len(ids) == len(batch.set_aside) == 1:
        raise Invalid(f"the statement was set aside: {batch.set_aside[0].reason}")
    return ids, receipt


def _named(text: bytes, statement_id: str) -> bytes:
    """The statement of a PUT, with the id from its query string. The id then survives being set aside."""
    try:
        statement = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        own = msgspec.json.decode(statement.get("id") or b"null")
    except UNREADABLE:
        return text
    if own and str(own).lower() != statement_id.lower():
        raise Invalid("statementId differs from the statement's own id")
    return text if own else msgspec.json.encode({**statement, "id": statement_id})


def _json_part(body: bytes, content_type: str) -> bytes:
    """In multipart/mixed the first part holds the statements. The attachments after it are not kept."""
    if not content_type.lower().startswith("multipart/"):
        return body
    header = Message()
    header["Content-Type"] = content_type
    parts = body.split(b"--" + (header.get_boundary() or "").encode(), 2)
    if not header.get_boundary() or len(parts) < 3:
        raise Invalid("the multipart body does not use the boundary that its Content-Type names")
    return parts[1].replace(b"\r\n", b"\n").partition(b"\n\n")[2]
