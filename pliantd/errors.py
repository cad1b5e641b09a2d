"""Errors that are the user's to fix. Each reads as one line: the cause, then the fix."""


class PliantError(Exception):
    """Shown without a traceback. `exit_code` is what a command ends with."""

    exit_code = 1


class ConfigError(PliantError, ValueError):
    """The config cannot be used as written."""

    exit_code = 78  # EX_CONFIG, on which the systemd unit does not restart


class WishError(PliantError, ValueError):
    """A wish was not understood. `word` is the part at fault, where there is one."""

    exit_code = 2

    def __init__(self, message: str, word: str = "") -> None:
        super().__init__(message)
        self.word = word
