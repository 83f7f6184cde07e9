"""The report as its callers see it, within a tenant."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec.structs import asdict

from waypost_engine.reporting import data, forms, pages, sheets
from waypost_engine.reporting.cohort import Cohort
from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.service import Engine, moment
from waypost_engine.store.types import Kind
from waypost_schemas.agent import learner_key
from waypost_schemas.control import ControlRequest
from waypost_schemas.errors import Invalid
from waypost_schemas.report import Report, ReportRequest
from waypost_schemas.report_requests import Outcome, SheetRequest, Submission, ViewRequest
from waypost_schemas.report_view import Sheet, View


class Reports:
    def __init__(self, engine: Engine, tenant: str) -> None:
        self._engine, self._tenant = engine, tenant

    def report(self, request: ReportRequest) -> Report:
        with self._cohort(request) as cohort:
            return data.report(cohort)

    def view(self, request: ViewRequest) -> View:
        with self._scene(request) as scene:
            return pages.view(scene)

    def sheet(self, request: SheetRequest) -> Sheet:
        scope = {name: value for name, value in asdict(request).items() if name != "sheet"}
        with self._scene(ViewRequest(**scope)) as scene:
            return sheets.sheet(scene, request.sheet)

    def submit(self, form: Submission) -> Outcome:
        if form.action in ("contacted", "uncontacted"):
            return self._mark(form)
        with self._engine.course(self._tenant, form.course) as state:
            change, outcome = forms.read(form, state.domain)
        try:
            self._engine.control(self._tenant, ControlRequest(form.course, change))
        except Invalid:
            if form.action != "prerequisites":
                raise
            return Outcome("circular")
        return outcome

    def _mark(self, form: Submission) -> Outcome:
        """In one transaction, as a whole class can be marked at once. Nothing is kept of someone who is not in it."""
        with self._engine.course(self._tenant, form.course) as state:
            taking_part = {*state.timelines, *(state.domain.members or ())} - state.excluded
            keys = {learner_key(learner) for learner in form.learners} & taking_part
        if not keys:
            return Outcome("tick_first")
        mark = msgspec.json.encode(moment(None)) if form.action == "contacted" else None
        ref = self._engine.find(self._tenant, form.course)
        self._engine.store.documents.put_each(ref, Kind.CONTACTED, dict.fromkeys(sorted(keys), mark))
        return Outcome("contacted" if mark else "uncontacted")

    @contextmanager
    def _cohort(self, request: ReportRequest) -> Iterator[Cohort]:
        ref = self._engine.find(self._tenant, request.course)
        with self._engine.study(self._tenant, request.course) as state:
            enrolled = map(learner_key, request.learners) if request.learners else state.domain.members or ()
            unseen = [key for key in enrolled if key not in state.timelines]
            yield Cohort(state, request, moment(None), self._engine.store.privacy.excluded(ref, unseen))

    @contextmanager
    def _scene(self, request: ViewRequest) -> Iterator[Scene]:
        ref, impressions = self._engine.find(self._tenant, request.course), self._engine.store.impressions
        with self._cohort(request) as cohort:
            yield Scene(cohort, request, lambda since: impressions.of(ref, since=since))
