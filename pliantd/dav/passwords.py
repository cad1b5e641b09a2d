"""An account's password, from the keyring, a command or a file."""

import subprocess
import threading
from concurrent.futures import Future
from pathlib import Path
from urllib.parse import urlsplit

from pliantd.config import Account
from pliantd.dav.errors import PasswordError

KEYRING_SERVICE = "pliantd"
PATIENCE = 60  # seconds: long enough to type a passphrase into a prompt
_ALTERNATIVES = "or set password_file or password_command"


def read_password(account: Account) -> str:
    if account.password_file:
        return _from_file(account.password_file)
    if account.password_command:
        return _from_command(account.password_command)
    return keyring_password(account)


def keyring_user(account: Account) -> str:
    return f"{account.username}@{urlsplit(account.url).hostname}"


def keyring_password(account: Account) -> str:
    import keyring

    user = keyring_user(account)
    answer: Future[str | None] = Future()

    def ask() -> None:
        try:
            answer.set_result(keyring.get_password(KEYRING_SERVICE, user))
        except Exception as error:  # each backend has errors of its own
            answer.set_exception(error)

    # A locked keyring waits for ever on a prompt that nobody may be there to see.
    threading.Thread(target=ask, daemon=True).start()
    try:
        password = answer.result(PATIENCE)
    except Exception as error:
        raise _keyring_failure(error) from None
    if not password:
        raise PasswordError(
            f"the keyring holds no password for {user}; run `pliantd init`, {_ALTERNATIVES}"
        )
    return password


def store_keyring_password(account: Account, password: str) -> None:
    import keyring

    try:
        keyring.set_password(KEYRING_SERVICE, keyring_user(account), password)
    except Exception as error:
        raise _keyring_failure(error) from None


def _keyring_failure(error: Exception) -> PasswordError:
    from keyring.errors import NoKeyringError

    if isinstance(error, NoKeyringError):
        return PasswordError(
            f"there is no keyring to hold the password; start one, {_ALTERNATIVES}"
        )
    return PasswordError(f"the keyring is locked or does not answer; unlock it, {_ALTERNATIVES}")


def _from_file(path: Path) -> str:
    try:
        return _first_line(path.read_bytes(), f"password_file {path}")
    except OSError as error:
        raise PasswordError(
            f"cannot read password_file {path}: {error.strerror}; put the password there"
        ) from None


def _from_command(command: tuple[str, ...]) -> str:
    source = f"password_command `{command[0]}`"  # its arguments and output may be secret
    try:
        output = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=True
        ).stdout
    except OSError as error:
        cause = f"cannot be run: {error.strerror}"
    except subprocess.TimeoutExpired:
        cause = f"did not finish in {PATIENCE} seconds"
    except subprocess.CalledProcessError as error:
        cause = f"failed with status {error.returncode}"
    else:
        return _first_line(output, source)
    raise PasswordError(f"{source} {cause}; try it in a terminal")


def _first_line(content: bytes, source: str) -> str:
    """Password managers print notes after the first line. Spaces may be part of a password."""
    try:
        password = content.decode("utf-8-sig").partition("\n")[0].removesuffix("\r")
    except UnicodeDecodeError:
        raise PasswordError(f"{source} is not UTF-8; save the password as UTF-8") from None
    if not password:
        raise PasswordError(f"{source} gave no password; put it on the first line")
    return password
