"""Trains one course, from its own history and from what the rest of its site has learned."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

import msgspec

from waypost_engine.application.links import Links
from waypost_engine.application.ranking import EarlierRun, RankerModel, fit_ranker
from waypost_engine.application.text import TextIndex, fit_text_model
from waypost_engine.application.topics import find_topics
from waypost_engine.domain import Run
from waypost_engine.history import History
from waypost_engine.learner.analysis import GroupIdentities, fit_class_model
from waypost_engine.learner.mastery import fit_mastery
from waypost_engine.model import CourseModel, decode_model
from waypost_engine.monitor.closing import last_at_work
from waypost_engine.store import Store
from waypost_engine.store.types import CourseRef, Kind
from waypost_schemas.clock import now

_MOST_OTHER_RANKERS = 8


@dataclass
class Background:
    """What a course can learn from besides its own run. The iterables are read lazily, and once."""

    previous: CourseModel | None = None  # its own last model, or that of the course it copies
    identities: GroupIdentities | None = None
    earlier: Run | None = None  # the run before a reset, or the course it copies
    finished: Iterable[Run] = field(default_factory=tuple)  # most relevant first
    rankers: Iterable[RankerModel] = field(default_factory=tuple)


def latest_activity(run: Run) -> int:
    """The moment that a run has reached: the end of term once only stragglers come."""
    return last_at_work(run.timelines) or run.domain.start or 0


def fit_course(run: Run, background: Background | None = None) -> tuple[CourseModel, GroupIdentities]:
    """Seeded: the same run and background give the same model. Too little data gives a model that knows less."""
    background = background or Background()
    previous, domain = background.previous or CourseModel(), run.domain
    classes, identities = fit_class_model(
        run, latest_activity(run), previous.classes, background.identities, background.finished
    )
    text = fit_text_model(run)
    earlier = EarlierRun.of(background.earlier) if background.earlier else None
    ranker = fit_ranker(run, class_model=classes, text=text, earlier=earlier, others=background.rankers)
    topics = find_topics(domain, Links(domain, TextIndex(domain, text)))
    mastery = fit_mastery(domain, topics, run.timelines, previous.mastery)
    return CourseModel(ranker=ranker, classes=classes, text=text, mastery=mastery), identities


def load_history(store: Store, ref: CourseRef) -> History:
    return History(ref.iri, store.courses.changes(ref))


def train_course(store: Store, ref: CourseRef) -> CourseModel:
    """The model is stored in one transaction, so a failure leaves the last one serving."""
    history = load_history(store, ref)
    run = history.current().run()
    if not history.closed_runs():
        history.events.clear()  # the run has its own copy, and nothing else will read them
    model, identities = fit_course(run, _background(store, ref, history, run))
    model.trained_at, model.closed_runs = now(), len(history.closed_runs())
    store.documents.save_model(ref, model.encode(), msgspec.json.encode(identities), history.version)
    return model


def _background(store: Store, ref: CourseRef, history: History, run: Run) -> Background:
    copied_from = run.domain.catalogue.copied_from
    original = store.courses.find(ref.tenant, copied_from) if copied_from and copied_from != ref.iri else None

    def runs_of(course: CourseRef) -> Iterator[Run]:
        other = load_history(store, course)
        return (view.run() for view in chain([other.current()], other.earlier()))

    def model_of(course: CourseRef) -> CourseModel | None:
        return decode_model(store.documents.get(course, Kind.MODEL))

    lineage = chain((view.run() for view in history.earlier()), runs_of(original) if original else ())
    worked = (earlier for earlier in lineage if earlier.timelines)
    earlier = next(worked, None)
    unrelated = (course for course in store.courses.finished(ref.tenant) if course not in (ref, original))
    others = [original] if original else []
    others += [course for course in reversed(store.courses.all(ref.tenant)) if course not in (ref, original)]
    rankers = (model.ranker for model in map(model_of, others) if model and model.ranker)
    return Background(
        previous=decode_model(history.documents.get((Kind.MODEL, ""))) or (model_of(original) if original else None),
        identities=history.read(Kind.GROUPS, GroupIdentities),
        earlier=earlier,
        finished=chain([earlier] if earlier else [], worked, chain.from_iterable(map(runs_of, unrelated))),
        rankers=islice(rankers, _MOST_OTHER_RANKERS),
    )
