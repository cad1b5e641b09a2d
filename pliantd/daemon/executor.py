"""The one place that writes to a calendar."""

import logging
from collections.abc import Iterable
from datetime import datetime

from pliantd.daemon.mirror import Mirror
from pliantd.store.state import Store
from pliantd.workflow.actions import Create, Delete, Move, Replace, Write

log = logging.getLogger(__name__)


def execute(
    writes: Iterable[Write], token: str, mirror: Mirror, store: Store, now: datetime
) -> None:
    """Send the writes in order, each logged first. The first failure ends the batch."""
    for write in writes:
        verb = type(write).__name__.lower()
        name = write.name if isinstance(write, Create) else write.resource.url
        number = store.log_write(token, verb, name, now)
        match write:
            case Create():
                mirror.create(write.calendar, write.name, write.data, unused=write.unused)
            case Replace():
                mirror.replace(write.resource, write.data)
            case Move():
                mirror.move(write.resource, write.calendar)
            case Delete():
                mirror.delete(write.resource)
        store.acknowledge_write(number)
        log.debug("request %s: write %d (%s) done", token, number, verb)
