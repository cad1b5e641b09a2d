"""What can go wrong between pliantd and a server. No message quotes a reply or a password."""

from datetime import timedelta

from pliantd.errors import PliantError


class DavError(PliantError):
    """Talking to a server failed."""


class AuthError(DavError):
    """The server refused the password."""

    exit_code = 77  # EX_NOPERM


class PasswordError(DavError):
    """The keyring, command or file gave no password. It may give one later."""

    exit_code = 77


class UnreachableError(DavError):
    """No usable answer came. A write may have happened all the same."""

    exit_code = 75  # EX_TEMPFAIL

    def __init__(self, message: str, retry_after: timedelta | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class BadReplyError(UnreachableError):
    """An answer came, but it is cut short, a web page or otherwise not CalDAV."""


class DroppedError(BadReplyError):
    """The connection closed early, as a kept-alive one may just when it is used again."""


class ConflictError(DavError):
    """Nothing was written: the item has changed, is gone, or exists already."""


class RefusedError(DavError):
    """The server understood and said no, or pointed to where the password may not go."""

    def __init__(self, message: str, status: int = 0, conditions: frozenset[str] = frozenset()):
        super().__init__(message)
        self.status = status
        self.conditions = conditions  # the WebDAV preconditions that the reply names
