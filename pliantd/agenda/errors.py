"""Why a calendar object could not be used. No message quotes the object: they end up in logs."""

from pliantd.errors import PliantError


class UnreadableError(PliantError):
    """The data does not say when the event is."""


class NotAnEventError(UnreadableError):
    """A sound object that holds no event: a task or a journal entry."""


class LimitError(UnreadableError):
    """Reading it would take more time or memory than any real calendar needs."""
