"""ICS feeds. They get no password. Their URL is often a secret, so only its host is shown."""

import re
from contextlib import closing
from datetime import datetime

import httpx

from pliantd.agenda.limits import FEED_SIZE
from pliantd.dav import http
from pliantd.dav.errors import BadReplyError, RefusedError
from pliantd.dav.items import Stored, read_stored
from pliantd.dav.urls import is_loopback


def is_feed(name: str) -> bool:
    return bool(re.match(r"(?i)(https?|webcals?)://", name))


def feed_name(url: str) -> str:
    host = re.sub(r"^\w+://(?:[^/?#]*@)?|[/?#].*", "", url)
    return f"the feed at {host}"


def fetch_feed(connections: http.Connections, url: str, etag: str, now: datetime) -> Stored | None:
    """None if it still has that ETag."""
    server = feed_name(url)
    with http.translating_failures(server), closing(_get(connections, url, etag)) as response:
        if etag and response.status_code == httpx.codes.NOT_MODIFIED:
            return None
        http.raise_if_unavailable(response, server, now)
        if response.status_code != httpx.codes.OK:
            raise RefusedError(
                f"{server} answered HTTP {response.status_code}; "
                "check its address, which must work without a password",
                response.status_code,
            )
        feed = read_stored(response, server, FEED_SIZE)
    if not feed.is_whole:
        raise http.not_caldav(server)
    return feed


def _get(connections: http.Connections, address: str, etag: str) -> httpx.Response:
    url = httpx.URL(address)
    if url.scheme.startswith("webcal"):
        plain = url.scheme == "webcal" and is_loopback(url)
        url = url.copy_with(scheme="http" if plain else "https")
    for _ in range(http.MAX_REDIRECTS + 1):
        client = connections.client_for(url)
        headers = {"If-None-Match": etag} if etag else {}
        request = client.build_request("GET", url.copy_with(userinfo=b""), headers=headers)
        response = client.send(request, stream=True)
        if not response.has_redirect_location:
            return response
        response.close()
        url = url.join(response.headers["Location"])
    raise BadReplyError(f"{feed_name(address)} redirects in circles; check its address")
