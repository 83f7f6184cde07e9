"""A small LRS that behaves as the specification says, and an OAuth 2 token endpoint, for what Ralph cannot show."""

import base64
import json
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

USER, PASSWORD = "waypost", "only-for-tests"
_BASIC = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
_PAGE_SIZE = 50


class ConformingLrs(ThreadingHTTPServer):
    """Its second page is always empty, and what it stored after `consistent_through` may not be visible yet."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/xapi"
        self.statements, self.requests, self.tokens = [], [], []
        self.consistent_through = None
        self.link_origin = ""
        self.next_answers = []  # (status, headers, body) to give first

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def add(self, statements, ago=timedelta(), step=timedelta()):
        start = datetime.now(UTC) - ago
        self.statements += [one | {"stored": (start + n * step).isoformat()} for n, one in enumerate(statements)]

    def answer(self, path, authorization):
        self.requests.append(path)
        if self.next_answers:
            return self.next_answers.pop(0)
        if authorization not in (_BASIC, *(f"Bearer {token}" for token in self.tokens)):
            return 401, {}, b""
        if path == "/token":
            self.tokens.append(f"token-{len(self.requests)}")
            return 200, {}, json.dumps({"access_token": self.tokens[-1], "expires_in": "3600"}).encode()
        through = self.consistent_through or datetime.now(UTC)
        return 200, {"X-Experience-API-Consistent-Through": through.isoformat()}, self._page(urlsplit(path).query)

    def _page(self, query):
        asked = dict(parse_qsl(query))
        since, number = datetime.fromisoformat(asked.get("since", "1970-01-01T00:00Z")), int(asked.get("page", 0))
        found = [one for one in self.statements if datetime.fromisoformat(one["stored"]) > since]
        found.sort(key=lambda one: one["stored"], reverse=asked.get("ascending") != "true")
        pages = [found[start : start + _PAGE_SIZE] for start in range(0, len(found), _PAGE_SIZE)] or [[]]
        pages.insert(1, [])
        more = f"{self.link_origin}/xapi/more?{urlencode(asked | {'page': number + 1})}"
        return json.dumps({"statements": pages[number], "more": more if number + 1 < len(pages) else ""}).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.answer(self.path, self.headers.get("Authorization"))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
