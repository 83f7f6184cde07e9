"""Reads the report as a teacher would: rendered by the block's templates, as text and tables."""

import csv
import io
from html.parser import HTMLParser

import msgspec

from tests.classroom import COURSE, agent, iso
from waypost_api.pages import Host, as_csv, as_html
from waypost_engine.reporting import Reports
from waypost_schemas.report import ReportRequest
from waypost_schemas.report_requests import SheetRequest, Submission, ViewRequest

TABS = ["overview", "help", "groups", "paths", "material", "uptake", "controls"]
HOST = Host("/teacher", {}, "token", name=lambda key: key.split(" ", 2)[-1], id=lambda key: key.split(" ", 2)[-1])


class Page(HTMLParser):
    """`tables` holds the body rows under each heading, each row as the text of its cells."""

    def __init__(self, html):
        super().__init__()
        self.html, self.words, self.tables, self.tags = html, [], {}, set()
        self._rows = self._cell = self._heading = None
        self.feed(html)
        self.text = " ".join(self.words)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "h3":
            self._heading = len(self.words)
        elif tag == "tbody":
            self._rows = self.tables[next(reversed(self.tables))]
        elif tag == "tr" and self._rows is not None:
            self._rows.append([])
        elif tag in ("td", "th"):
            self._cell = len(self.words)

    def handle_endtag(self, tag):
        if tag == "h3":
            self.tables[" ".join(self.words[self._heading :])] = []
        elif tag == "tbody":
            self._rows = None
        elif tag in ("td", "th") and self._rows is not None:
            self._rows[-1].append(" ".join(self.words[self._cell :]))

    def handle_data(self, data):
        self.words += data.split()

    def rows(self, heading):
        """By their first cell."""
        return {row[0]: row[1:] for row in self.tables[heading]}


class Teacher:
    """`clock` gives the time of each request, or None for the report's own choice."""

    def __init__(self, engine, clock=lambda: None, course=COURSE, **scope):
        self.reports, self.clock, self.scope = Reports(engine, "default"), clock, {"course": course} | scope

    def _request(self, shape, **fields):
        at = self.clock()
        return msgspec.convert({"at": at and iso(at), "viewer": {"controls": "all"}} | self.scope | fields, shape)

    def data(self, **fields):
        return self.reports.report(self._request(ReportRequest, **fields))

    def view(self, page="overview", **fields):
        return self.reports.view(self._request(ViewRequest, page=page, **fields))

    def page(self, page="overview", **fields):
        return Page(as_html(self.view(page, **fields), HOST))

    def sheet(self, name, **fields):
        content = as_csv(self.reports.sheet(self._request(SheetRequest, sheet=name, **fields)), HOST)
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))

    def send(self, action, viewer=None, resources=(), learners=(), **fields):
        lists = {"resources": list(resources), "learners": [agent(learner) for learner in learners]}
        form = self._request(Submission, action=action, fields=fields, viewer=viewer or {"controls": "all"}, **lists)
        return self.reports.submit(form).said
