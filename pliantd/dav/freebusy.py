"""Other people's busy times, asked through the scheduling outbox (RFC 6638)."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from pliantd.agenda import (
    UnreadableError,
    free_busy_request,
    merge_spans,
    plain_address,
    read_free_busy,
)
from pliantd.dav import xml
from pliantd.dav.errors import DavError
from pliantd.dav.session import Session
from pliantd.model import Span

_MARGIN = timedelta(days=90)


def ask_free_busy(
    session: Session, outbox: str, organizer: str, addresses: Sequence[str], span: Span
) -> dict[str, list[Span]]:
    """By address, for those about whom the server gave an answer that can be trusted.

    A server that hides someone's events, or has none because they keep their calendar elsewhere,
    reports success and no busy time. So "free" is believed only of those busy at some other time.
    """
    answers = _ask(session, outbox, organizer, addresses, span)
    if silent := [address for address, busy in answers.items() if not busy]:
        around = Span(span.start - _MARGIN, span.end + _MARGIN)
        with suppress(DavError):
            answers |= _ask(session, outbox, organizer, silent, around)
    return {address: merge_spans(busy, span) for address, busy in answers.items() if busy}


def _ask(
    session: Session, outbox: str, organizer: str, addresses: Sequence[str], span: Span
) -> dict[str, list[Span]]:
    body = free_busy_request(organizer, addresses, span, session.now)
    headers = {"Content-Type": "text/calendar; charset=utf-8"}
    answers = {}
    with session.request("POST", outbox, body, headers) as response:
        for node in session.children(
            response, "schedule-response", "response", namespace=xml.CALDAV
        ):
            address = plain_address(_text(node, "recipient"))
            if address in addresses and _text(node, "request-status").startswith("2."):
                with suppress(UnreadableError):
                    answers[address] = read_free_busy(_text(node, "calendar-data"))
    return answers


def _text(response: xml.Element, name: str) -> str:
    nodes = response.iterfind(xml.CALDAV + name)
    return "".join(str(text) for node in nodes for text in node.itertext()).strip()
