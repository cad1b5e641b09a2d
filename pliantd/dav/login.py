"""An account's credentials, which are not offered again and again once they were refused."""

from datetime import datetime, timedelta

import httpx

from pliantd.config import Account
from pliantd.dav.errors import AuthError
from pliantd.dav.passwords import read_password

# A server may hiccup once, but it locks an account after some five failures in half an hour.
_FIRST_WAIT = timedelta(seconds=30)
_LONGEST_WAIT = timedelta(hours=6)
_ASK_SOURCE_EVERY = timedelta(minutes=1)  # a command or keyring may prompt


class Login:
    def __init__(self, name: str, account: Account) -> None:
        self._name = name
        self._account = account
        self._password: str | None = None
        self._scheme: type[httpx.BasicAuth | httpx.DigestAuth] = httpx.BasicAuth
        self._auth: httpx.Auth | None = None
        self._read_at: datetime | None = None
        self._refused_until: datetime | None = None
        self._wait = _FIRST_WAIT

    def auth(self, now: datetime) -> httpx.Auth:
        """Raises AuthError while the only password at hand is one that was lately refused."""
        if self._password is None:
            self._read(now)
        if self._refused_until and not self._has_new_password(now) and now < self._refused_until:
            raise self._refusal()
        if self._auth is None:
            self._auth = self._scheme(self._account.username, self._password or "")
        return self._auth

    def accepted(self) -> None:
        self._refused_until, self._wait = None, _FIRST_WAIT

    def challenged(self, response: httpx.Response, now: datetime) -> None:
        """Answer a 401. Returns if there is something else to try, and raises AuthError if not."""
        challenges = response.headers.get_list("WWW-Authenticate")
        offered = {text.lower().partition(" ")[0] for text in challenges}
        if "digest" in offered and "basic" not in offered and self._scheme is httpx.BasicAuth:
            self._scheme, self._auth = httpx.DigestAuth, None
            return
        self._refused_until = now + self._wait
        self._wait = min(self._wait * 4, _LONGEST_WAIT)
        if not self._has_new_password(now):
            raise self._refusal()

    def _has_new_password(self, now: datetime) -> bool:
        lately = self._read_at and abs(now - self._read_at) < _ASK_SOURCE_EVERY
        return bool(self._account.password_file or not lately) and self._read(now)

    def _read(self, now: datetime) -> bool:
        self._read_at = now
        password = read_password(self._account)
        if password == self._password:
            return False
        self._password, self._auth, self._refused_until = password, None, None
        return True

    def _refusal(self) -> AuthError:
        account = self._account
        if account.password_file:
            fix = f"put the right one in {account.password_file}"
        elif account.password_command:
            fix = "check what password_command prints"
        else:
            fix = "store the right one with `pliantd init`"
        return AuthError(
            f"account {self._name}: the server refused the password of {account.username}; "
            f"{fix} (with two-factor login, use an app password)"
        )
