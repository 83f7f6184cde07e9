"""The one way in: pieces of JSON become a Batch, in which each is a record, a void, dropped or set aside."""

import hashlib
from collections.abc import Iterable

import msgspec

from waypost_connector import results
from waypost_connector.decoding import Outline, learner_of, meaning_of, outline_of, traces_in
from waypost_connector.profiles.reading import Reading
from waypost_connector.splitting import UNREADABLE, Piece, unwrap
from waypost_schemas import clock
from waypost_schemas.errors import Invalid, TooLarge
from waypost_schemas.record import Action, Batch, Receipt, Record, SeenResource, SetAside, Sink, Void
from waypost_schemas.statement import Result

MAX_WRAPPINGS = 6
MAX_PUSHED = 50_000
PUSH = "push"
_MAX_ASIDE_BYTES = 16 << 20
_VERDICTS = {Action.PASSED: True, Action.FAILED: False}


def ingest(statements: Iterable[Piece], sink: Sink, source: str = PUSH) -> Receipt:
    """Store what can be read and set the rest aside. No statement's content raises, but a push of too many does."""
    return write(translate(statements, source), sink)


def translate(statements: Iterable[Piece], source: str, received: int | None = None) -> Batch:
    translator = Translator(source, received)
    translator.add(statements)
    return translator.finish()


def write(batch: Batch, sink: Sink) -> Receipt:
    """A batch with nothing to keep costs no transaction: logstore_xapi posts [] whenever it is idle."""
    if batch.records or batch.voids or batch.set_aside:
        return sink.write(batch)
    return Receipt(dropped=batch.dropped)


class Translator:
    """Builds one Batch.

    If given `ids`, it appends each statement's id to that list, and makes one up for a statement that has none, as an
    LRS would. A made-up id depends on the statement's bytes alone, so sending it twice gives the same answer.
    """

    def __init__(self, source: str, received: int | None = None, ids: list[str] | None = None) -> None:
        self.batch = Batch(source, clock.now() if received is None else received)
        self._aside_bytes = 0
        self._ids, self._limit = ids, MAX_PUSHED if source == PUSH else None
        self._latest: dict[Reading, int] = {}

    @property
    def count(self) -> int:
        return len(self.batch.records) + len(self.batch.voids) + len(self.batch.set_aside) + self.batch.dropped

    def is_full(self, size: int) -> bool:
        """Records are small, but what is set aside is held whole."""
        return self.count >= size or self._aside_bytes > _MAX_ASIDE_BYTES

    def add(self, pieces: Iterable[Piece], wrappings: int = 0) -> None:
        for piece in pieces:
            try:
                self._take(outline_of(piece), piece)
            except (*UNREADABLE, Invalid) as error:
                may_wrap = not isinstance(error, Invalid) and wrappings < MAX_WRAPPINGS
                inside = unwrap(piece, self._limit) if may_wrap else None
                if inside is None:
                    self.set_aside(bytes(piece), _reason(error), *traces_in(piece))
                elif self._limit and self.count + len(inside) > self._limit:
                    raise TooLarge(f"a request may hold at most {self._limit:,} statements") from None
                else:
                    self.add(inside, wrappings + 1)

    def set_aside(
        self, body: bytes, reason: str, learner: str | None, course: str | None = None, resource: str | None = None
    ) -> None:
        self.batch.set_aside.append(SetAside(body, reason, learner, course, resource))
        self._aside_bytes += len(body)
        if self._ids is not None:
            self._ids.append(_made_up_id(body))

    def record(self, reading: Reading, action: Action, learner: str, time: int, digest: int = 0) -> Record:
        """Add a record, for the caller to complete. Log exports, which hold no statements, come in here."""
        if self._latest.get(reading, -1) < time:
            self._latest[reading] = time
        course, part = reading.course.id if reading.course else None, reading.part.id if reading.part else ""
        record = Record(learner, course, reading.resource.id, action, time, part, digest)
        record.origin = reading.origin
        self.batch.records.append(record)
        return record

    def finish(self) -> Batch:
        described: dict[tuple[str | None, str, str], tuple[bool, int, str, str]] = {}
        for reading, time in self._latest.items():
            course, resource = reading.course.id if reading.course else None, reading.resource.id
            part = reading.part.id if reading.part else ""
            for thing, key in (
                (reading.course, (course, course or "", "")),
                (reading.resource, (course, resource, "")),
                (reading.part, (course, resource, part)),
            ):
                if thing:
                    entry = (bool(thing.title), time, thing.title, thing.type)
                    described[key] = max(entry, described.get(key, entry))
        self.batch.resources = [SeenResource(*key, kind, title, t) for key, (_, t, title, kind) in described.items()]
        return self.batch

    def _take(self, statement: Outline, piece: Piece) -> None:
        """Change nothing until nothing more can be raised."""
        identifier = statement.id or (None if self._ids is None else _made_up_id(piece))
        if identifier and "\0" in identifier:
            raise Invalid("the id holds a NUL")
        learner = learner_of(statement.actor)
        meaning, revision = meaning_of(statement)
        if isinstance(meaning, Void):
            self.batch.voids.append(meaning)
        elif meaning and learner and (record := self._record_of(statement, piece, meaning, learner)):
            record.statement_id, record.revision = identifier and identifier.lower(), revision
        else:
            self.batch.dropped += 1
        if identifier and self._ids is not None:
            self._ids.append(identifier)

    def _record_of(self, statement: Outline, piece: Piece, reading: Reading, learner: str) -> Record | None:
        action, digest, score = reading.action, reading.digest, None
        result = statement.result if reading.has_result else None
        if result:
            if _is_blank_answer(reading, result):
                return None
            score = results.score_of(result.score) if result.score else None
            if digest is None and result.response is not None:
                digest = results.digest_of(result.response)
        if score is None and (action is None or reading.needs_score):
            return None
        if action is None:
            action = Action.SCORED

        if stamp := statement.timestamp or statement.stored:
            record = self.record(reading, action, learner, results.time_of(stamp, self.batch.received), digest or 0)
        else:
            record = self.record(reading, action, learner, 0, results.content_digest(piece))
            record.time, record.timeless = self.batch.received, True

        if result:
            record.score = score
            if reading.trusts_success or not result.success:
                record.success = result.success
            if result.duration:
                record.duration = results.seconds_of(result.duration[:100])
            if result.extensions:
                record.progress = results.progress_of(result.extensions)
        if action in _VERDICTS:
            record.success = _VERDICTS[action]
        return record


def _is_blank_answer(reading: Reading, result: Result) -> bool:
    """logstore_xapi reports every question of an attempt as answered, even one that carries no marks."""
    return reading.needs_response and (result.completion is False or result.response in (None, ""))


def _made_up_id(piece: Piece) -> str:
    digits = hashlib.sha256(piece).hexdigest()
    return f"{digits[:8]}-{digits[8:12]}-5{digits[13:16]}-8{digits[17:20]}-{digits[20:32]}"


def _reason(error: Exception) -> str:
    """These messages name places and types, never values, so they are safe to log."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, UnicodeDecodeError):
        return "it is not UTF-8"
    return f"not a statement: {error}" if isinstance(error, msgspec.ValidationError) else str(error)
