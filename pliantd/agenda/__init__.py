"""iCalendar in and out: recurrence, busy time, and the events that pliantd writes."""

from pliantd.agenda.entry import MARKER_PROPERTY, Attendee, Entry, Fields, Resource, Viewer
from pliantd.agenda.errors import LimitError, NotAnEventError, UnreadableError
from pliantd.agenda.feed import Feed, read_feed
from pliantd.agenda.freebusy import free_busy_request, merge_spans, read_free_busy
from pliantd.agenda.item import Item, read_item
from pliantd.agenda.vevent import plain_address
from pliantd.agenda.writing import compose, revise
from pliantd.agenda.zone_names import iana_zone

__all__ = [
    "MARKER_PROPERTY",
    "Attendee",
    "Entry",
    "Feed",
    "Fields",
    "Item",
    "LimitError",
    "NotAnEventError",
    "Resource",
    "UnreadableError",
    "Viewer",
    "compose",
    "free_busy_request",
    "iana_zone",
    "merge_spans",
    "plain_address",
    "read_feed",
    "read_free_busy",
    "read_item",
    "revise",
]
