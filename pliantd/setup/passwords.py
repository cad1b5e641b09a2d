"""Where `init` keeps a password."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from pliantd.config import Account
from pliantd.dav.errors import PasswordError
from pliantd.dav.passwords import (
    KEYRING_SERVICE,
    keyring_password,
    keyring_user,
    store_keyring_password,
)
from pliantd.store.files import write_whole


def over_ssh() -> bool:
    return "SSH_CONNECTION" in os.environ


def own_file(state_dir: Path, account: Account) -> Path:
    """Not beside the config, which people keep in repositories."""
    login = f"{account.username}@{urlsplit(account.url).netloc}"
    return state_dir.absolute() / f"{quote(login, safe='@:')}.password"


@contextmanager
def on_trial(account: Account, password: str) -> Iterator[Account]:
    """The account with a password that replaces the stored one only once a server takes it."""
    in_memory = Path(os.environ.get("XDG_RUNTIME_DIR", os.devnull))
    with tempfile.NamedTemporaryFile(dir=in_memory if in_memory.is_dir() else None) as file:
        file.write(password.encode(errors="surrogateescape"))
        file.flush()
        yield account.model_copy(update={"password_file": Path(file.name), "password_command": ()})


def store(account: Account, password: str, state_dir: Path, *, keyring: bool | None) -> Path | None:
    """The file that holds it, or None for the keyring. With `keyring` None, whichever works."""
    # Over SSH, nobody would see the prompt that unlocks a keyring.
    if keyring or (keyring is None and not over_ssh()):
        try:
            store_keyring_password(account, password)
            keyring_password(account)  # a disabled keyring takes a password and keeps nothing
        except PasswordError:
            if keyring:
                raise
        else:
            own_file(state_dir, account).unlink(missing_ok=True)
            return None
    write_whole(path := own_file(state_dir, account), f"{password}\n")
    return path


def forget(account: Account, state_dir: Path) -> None:
    """A file or a password manager of the user's own is left alone."""
    import keyring
    from keyring.errors import NoKeyringError, PasswordDeleteError

    own_file(state_dir, account).unlink(missing_ok=True)
    # An account that has moved on to a file or command may have left a password there.
    in_use = not (account.password_file or account.password_command)
    if over_ssh() and not in_use:
        return
    user = keyring_user(account)
    try:
        with suppress(NoKeyringError, PasswordDeleteError):  # it was not there
            keyring.delete_password(KEYRING_SERVICE, user)
    except Exception:  # each backend has errors of its own
        if in_use:
            raise PasswordError(
                f"the keyring did not delete the password of {user}; unlock it and try again"
            ) from None
