"""HTTP with limits on time and size, whose every failure is a DavError."""

import logging
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx

from pliantd.dav.errors import BadReplyError, DroppedError, RefusedError, UnreachableError
from pliantd.dav.urls import is_loopback
from pliantd.errors import ConfigError

PROMPT = httpx.Timeout(30, connect=10)
PATIENT = httpx.Timeout(180, connect=10)  # a server may take minutes over a large calendar
MAX_REDIRECTS = 5
MAX_DOCUMENT_BYTES = 1_000_000  # a reply that is neither a list nor calendar data
_MAX_REPLY_SECONDS = 600
_MAX_RETRY_AFTER = timedelta(days=1)
_WEB_PAGE = re.compile(rb"(?is)\W{0,200}?(?=<).{0,1000}?<(?:!doctype html|html|head|body)\b")

# They log URLs and headers, and a feed's URL or a session cookie is as good as a password.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)


class Connections:
    """Clients made when first needed: loading the certificate authorities takes a while."""

    def __init__(self, ca_files: list[Path], transport: httpx.BaseTransport | None) -> None:
        self._ca_files = ca_files
        self._transport = transport
        self._clients: dict[tuple[str, bool], httpx.Client] = {}

    def client_for(self, url: httpx.URL) -> httpx.Client:
        kind = url.scheme, is_loopback(url)
        if kind not in self._clients:
            secure = url.scheme == "https" and self._transport is None
            self._clients[kind] = httpx.Client(
                transport=self._transport,
                verify=self._authorities() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                trust_env=not is_loopback(url),  # a proxy would see what goes to loopback
                limits=httpx.Limits(keepalive_expiry=120),  # spares each poll a handshake
                headers={"User-Agent": "pliantd"},
                timeout=PROMPT,
            )
        return self._clients[kind]

    def close(self) -> None:
        for client in self._clients.values():
            client.close()
        self._clients.clear()

    def _authorities(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        for ca_file in self._ca_files:
            try:
                context.load_verify_locations(ca_file)
            except OSError:
                raise ConfigError(
                    f"cannot read a certificate from ca_file {ca_file}; name a PEM file"
                ) from None
        return context


@contextmanager
def translating_failures(server: str) -> Iterator[None]:
    """The library's messages can quote a reply, so only the system's own wording is passed on."""
    try:
        yield
    except httpx.TimeoutException:
        raise UnreachableError(
            f"{server} did not answer in time; check the network and the server"
        ) from None
    except (httpx.ConnectError, httpx.ProxyError) as error:
        raise UnreachableError(f"cannot reach {server}: {_why_unreachable(error)}") from None
    except httpx.HTTPError:
        raise DroppedError(
            f"{server} broke off its reply; try again later, or check the url"
        ) from None
    except (httpx.InvalidURL, UnicodeError):
        raise BadReplyError(f"{server} leads to an invalid address; check the url") from None


def _why_unreachable(error: BaseException | None) -> str:
    while error and not isinstance(error, OSError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); check the url or ca_file"
    if isinstance(error, ssl.SSLError):
        return "it does not speak TLS there; check the url"
    cause = error.strerror if isinstance(error, OSError) and error.strerror else "no connection"
    return f"{cause.lower()}; check the url, the network and the server"


def chunks(response: httpx.Response, server: str, limit: int) -> Iterator[bytes]:
    size, deadline = 0, time.monotonic() + _MAX_REPLY_SECONDS
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > limit:
            raise _too_large(server, limit)
        if time.monotonic() > deadline:
            raise httpx.ReadTimeout("the reply trickles")
        yield chunk


def _too_large(server: str, limit: int) -> RefusedError:
    return RefusedError(
        f"{server} sent more than the limit of {limit // 1_000_000} MB; use a smaller calendar", 413
    )


def read_body(response: httpx.Response, server: str, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
    """A reply that is expected to be anything but a web page."""
    if int(response.headers.get("Content-Length", 0)) > limit:
        raise _too_large(server, limit)
    body = b"".join(chunks(response, server, limit))
    if _WEB_PAGE.match(body):
        raise not_caldav(server)
    return body


def not_caldav(server: str) -> BadReplyError:
    return BadReplyError(
        f"{server} answered with a web page or a broken reply, not calendar data; "
        "check the url, and whether this network wants you to log in"
    )


def raise_if_unavailable(response: httpx.Response, server: str, now: datetime) -> None:
    status = response.status_code
    if status in (429, 503):
        wait = _retry_after(response.headers.get("Retry-After", ""), now)
        if wait is None and status == 429:
            wait = timedelta(minutes=1)
        when = f"in {wait.total_seconds():.0f} s" if wait else "later"
        raise UnreachableError(f"{server} is too busy (HTTP {status}); try again {when}", wait)
    if status == 408 or (status >= 500 and status not in (501, 507)):
        kind = BadReplyError if status == 500 else UnreachableError
        raise kind(f"{server} failed with HTTP {status}; try again later, or see its log")


def _retry_after(value: str, now: datetime) -> timedelta | None:
    try:
        seconds = float(int(value))
    except (ValueError, OverflowError):
        try:
            moment = parsedate_to_datetime(value)
        except ValueError:
            return None
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now.timestamp()
    return timedelta(seconds=min(max(seconds, 0), _MAX_RETRY_AFTER.total_seconds()))
