"""The instructor's report."""

from litestar import post
from litestar.params import JSONBody

from waypost_api.context import Request, engine_of, tenant_of
from waypost_engine.reporting import Reports
from waypost_schemas.report import Report, ReportRequest
from waypost_schemas.report_requests import Outcome, SheetRequest, Submission, ViewRequest
from waypost_schemas.report_view import Sheet, View

_LMS = {"scope": "lms"}


def _reports(request: Request) -> Reports:
    return Reports(engine_of(request), tenant_of(request))


@post("/v1/report", status_code=200, sync_to_thread=True, opt=_LMS)
def report(request: Request, data: JSONBody[ReportRequest]) -> Report:
    """The class's groups, its common paths, and each learner's group and risk."""
    return _reports(request).report(data)


@post("/v1/report/view", status_code=200, sync_to_thread=True, opt=_LMS)
def report_view(request: Request, data: JSONBody[ViewRequest]) -> View:
    """One page of the report, as the Moodle block's templates render it."""
    return _reports(request).view(data)


@post("/v1/report/sheet", status_code=200, sync_to_thread=True, opt=_LMS)
def report_sheet(request: Request, data: JSONBody[SheetRequest]) -> Sheet:
    """One of the report's tables in full, for a CSV file."""
    return _reports(request).sheet(data)


@post("/v1/report/form", status_code=200, sync_to_thread=True, opt=_LMS)
def report_form(request: Request, data: JSONBody[Submission]) -> Outcome:
    """Carry out a form that a teacher sent from one of the report's pages."""
    return _reports(request).submit(data)


routes = [report, report_view, report_sheet, report_form]
