"""What the commands that deal in choices share. None of it needs an account or a server."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from pliantd.daemon.home import Home
from pliantd.model import Choice

if TYPE_CHECKING:
    from pliantd.store.state import Store


@contextmanager
def open_store(home: Home) -> Iterator["Store"]:
    """A running daemon waits until the block ends, and then notices any change by itself."""
    from pliantd.daemon.locks import working
    from pliantd.store.database import storage_errors
    from pliantd.store.state import Store

    folder = home.state_dir
    with storage_errors(folder), working(folder), closing(Store(folder)) as store:
        yield store


def short_id(choice: Choice) -> str:
    """Stays the same when other choices come and go, as a row number would not."""
    from hashlib import blake2s

    return blake2s(choice.key.encode(), digest_size=4).hexdigest()


def choice_line(choice: Choice, zone: ZoneInfo) -> str:
    from pliantd.explaining.outcomes import outcome
    from pliantd.scheduling import describe_span

    made, title = choice.made_at.astimezone(zone), " ".join(choice.request.title.split())
    picked = describe_span(choice.picked, zone)
    return f"{short_id(choice)}  {made:%Y-%m-%d}  {picked:<23}  {outcome(choice):<13}  {title}"


def count_choices(count: int) -> str:
    return "1 choice" if count == 1 else f"{count} choices"
