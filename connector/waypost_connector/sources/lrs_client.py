"""Asks an LRS for pages of statements, with Basic or OAuth 2 credentials that go to no other host."""

import re
import time
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlencode, urljoin, urlsplit

import msgspec
from msgspec import Meta, Raw, Struct

from waypost_connector import splitting
from waypost_connector.sources.following import SourceError
from waypost_connector.splitting import UNREADABLE, Piece
from waypost_schemas import clock
from waypost_schemas.errors import Invalid
from waypost_schemas.limits import MAX_BODY_BYTES

if TYPE_CHECKING:
    import httpx

PAGE_SIZE = 1_000
_LONGEST_RETRY_AFTER = 3_600
_MORE = re.compile(rb'"more"\s*:\s*("[^"]*")\s*(?:\}\s*\Z|,\s*"statements")')
_CHECK_CREDENTIALS = "Check WAYPOST_LRS_USERNAME and WAYPOST_LRS_PASSWORD, and that they may read all statements."
_CHECK_URL = "WAYPOST_LRS_URL must be the xAPI endpoint itself, such as https://lrs.example.edu/xapi."


class LrsSettings(Struct, frozen=True):
    lrs_url: str = ""
    lrs_username: str = ""  # with a token URL: the client's id
    lrs_password: str = ""  # with a token URL: the client's secret
    lrs_token_url: str = ""
    lrs_scope: str = ""
    lrs_tenant: str = "default"
    lrs_poll_seconds: Annotated[float, Meta(gt=0)] = 10
    lrs_timeout_seconds: Annotated[float, Meta(gt=0)] = 60


@dataclass
class Page:
    statements: list[Piece]
    more: str
    consistent_through: int | None  # Ralph has no such header
    asked_at: int  # by the LRS's clock, if it tells


class _Result(Struct):
    statements: list[Raw]
    more: str | None = None


class _Token(Struct):
    access_token: str
    expires_in: float = 300


class LrsClient:
    def __init__(self, settings: LrsSettings) -> None:
        for name, url in (("URL", settings.lrs_url), ("TOKEN_URL", settings.lrs_token_url or settings.lrs_url)):
            if not re.fullmatch(r"https?://[^/@?#\s]+(/\S*)?", url):
                raise Invalid(f"WAYPOST_LRS_{name} must be an http or https URL, without a user or password in it")
        self._settings = settings
        self.url = settings.lrs_url.rstrip("/").removesuffix("/statements") + "/statements"
        self._token, self._token_expiry = "", 0.0
        self._http: httpx.Client | None = None

    def close(self) -> None:
        if self._http:
            self._http.close()
            self._http = None

    def since(self, since: str | None, limit: int = PAGE_SIZE) -> Page:
        query = {"ascending": "true", "limit": limit} | ({"since": since} if since else {})
        return self._page(f"{self.url}?{urlencode(query)}")

    def more(self, link: str) -> Page:
        """Whatever host the link names, only its path and query are used, on the host that was configured."""
        target = urlsplit(urljoin(self.url, link))
        return self._page(urlsplit(self.url)._replace(path=target.path, query=target.query).geturl())

    def _page(self, url: str) -> Page:
        had_token = bool(self._token)
        status, headers, body = self._get(url)
        if status == 401 and had_token:  # withdrawn before its time
            self._token = ""
            status, headers, body = self._get(url)
        if status != 200:
            raise _refusal("the LRS", status, headers)
        statements, more = _statements(body)
        through = instant(headers.get("X-Experience-API-Consistent-Through"))
        return Page(statements, more, through, _date(headers.get("Date", "")))

    def _get(self, url: str) -> tuple[int, "httpx.Headers", bytes]:
        settings, headers = self._settings, {"X-Experience-API-Version": "1.0.3"}
        if settings.lrs_token_url:
            return self._send("GET", url, headers=headers | {"Authorization": f"Bearer {self._bearer()}"})
        basic = (settings.lrs_username, settings.lrs_password) if settings.lrs_username else None
        return self._send("GET", url, headers=headers, auth=basic)

    def _bearer(self) -> str:
        """The client credentials grant (RFC 6749, section 4.4)."""
        if not self._token or time.monotonic() > self._token_expiry:
            settings = self._settings
            form = {"grant_type": "client_credentials"} | ({"scope": settings.lrs_scope} if settings.lrs_scope else {})
            client = settings.lrs_username, settings.lrs_password
            status, headers, body = self._send("POST", settings.lrs_token_url, data=form, auth=client)
            if status != 200:
                raise _refusal("the token endpoint", 401 if status == 400 else status, headers)
            try:
                token = msgspec.json.decode(body, type=_Token, strict=False)
            except UNREADABLE:
                raise SourceError("the token endpoint gave no token", "Check WAYPOST_LRS_TOKEN_URL.") from None
            self._token, self._token_expiry = token.access_token, time.monotonic() + 0.9 * token.expires_in
        return self._token

    def _send(self, method: str, url: str, **options: Any) -> tuple[int, "httpx.Headers", bytes]:
        import httpx

        timeout = self._settings.lrs_timeout_seconds
        self._http = self._http or httpx.Client(timeout=timeout, follow_redirects=False)
        deadline, body = time.monotonic() + timeout, bytearray()
        try:
            with self._http.stream(method, url, **options) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > MAX_BODY_BYTES:
                        raise SourceError("the LRS's answer is too large", "Lower the LRS's largest page size.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
                return response.status_code, response.headers, bytes(body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise SourceError(
                f"no answer from {urlsplit(url).netloc}: {type(error).__name__}",
                "Check the URL, and that the server is up. For a private certificate authority, set SSL_CERT_FILE; "
                "for a slow LRS, raise WAYPOST_LRS_TIMEOUT_SECONDS.",
            ) from error


def instant(text: object) -> int | None:
    try:
        return clock.to_ms(datetime.fromisoformat(text)) if isinstance(text, str) else None
    except ValueError:
        return None


def _date(header: str) -> int:
    try:
        return clock.to_ms(parsedate_to_datetime(header))
    except ValueError:
        return clock.now()


def _statements(body: bytes) -> tuple[list[Piece], str]:
    """A page that one statement makes invalid as JSON must not hold up the rest for ever."""
    try:
        result = msgspec.json.decode(body, type=_Result)
    except UNREADABLE:
        if not splitting.PAGE_START.match(body):
            raise SourceError("the LRS's answer is not a page of statements", _CHECK_URL) from None
        more = _MORE.search(body)
        return list(splitting.elements([body])), msgspec.json.decode(more[1], type=str) if more else ""
    return list(result.statements), result.more or ""


def _refusal(who: str, status: int, headers: "httpx.Headers") -> SourceError:
    advice = _CHECK_CREDENTIALS if status in (401, 403) else _CHECK_URL + " Redirects are not followed."
    if status >= 500 or status == 429:
        advice = "The server is failing or overloaded: see its log. Waypost keeps trying."
    wait = headers.get("Retry-After", "")
    retry_after = min(float(wait), _LONGEST_RETRY_AFTER) if wait.isdecimal() else 0
    return SourceError(f"{who} answered {status}", advice, retry_after)
