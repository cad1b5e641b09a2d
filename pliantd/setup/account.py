"""The questions about an account, asked until its server lists the calendars."""

from contextlib import closing
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import tomlkit

from pliantd.config import Account
from pliantd.dav.calendars import Calendar, list_calendars
from pliantd.dav.discovery import discover
from pliantd.dav.errors import AuthError, DavError, PasswordError
from pliantd.dav.http import PATIENT
from pliantd.dav.passwords import read_password
from pliantd.dav.session import Session
from pliantd.setup import passwords
from pliantd.setup.dialogue import AnswerError, Dialogue
from pliantd.setup.draft import Draft
from pliantd.setup.servers import PROVIDERS, Server, locate

_SOURCES = {"password_file", "password_command"}


def calendars_of(name: str, account: Account) -> list[Calendar]:
    with closing(Session(name, account)) as session:
        return list_calendars(session, discover(session), PATIENT).calendars


def ask_account(dialogue: Dialogue, draft: Draft) -> tuple[str, list[Calendar]]:
    """Put a working account into the draft. Returns its name and its calendars."""
    name = _ask_name(dialogue, draft)
    known = draft.settings.accounts.get(name)
    server = _ask_server(dialogue, Server(known.url, known.username) if known else None)
    username = server.username or (known and known.username) or None
    while True:
        username = dialogue.ask("username", "Username", _not_empty, username)
        chosen = name or _name_for(server, username, draft)
        try:
            return chosen, _log_in(dialogue, draft, chosen, server, username)
        except PasswordError:
            raise  # from a file or command, which no answer here can mend
        except AuthError as error:
            dialogue.complain(error)
        except DavError as error:
            dialogue.complain(error)
            server = _ask_server(dialogue, server)
            username = server.username or username


def _not_empty(text: str) -> str:
    if not text:
        raise AnswerError("it cannot be empty")
    return text


def _ask_name(dialogue: Dialogue, draft: Draft) -> str:
    """Empty if the name is to follow from the server."""
    names = list(draft.settings.accounts)

    def read(text: str) -> str:
        if "/" in text:
            raise AnswerError('an account\'s name cannot hold "/"; choose another')
        return next((name for name in names if name.casefold() == text.casefold()), text)

    if "account" not in dialogue.flags and (
        not names or {"server", "provider"} & {*dialogue.flags}
    ):
        return ""
    question = f"Account to change ({', '.join(names)}), or a name for a new one"
    return dialogue.ask("account", question if names else "Name", read, next(iter(names), ""))


def _name_for(server: Server, username: str, draft: Draft) -> str:
    accounts = draft.settings.accounts
    for name, account in accounts.items():
        if _is_same_login(account, server.url, username):
            return name
    names = (server.account_name + (str(number) if number > 1 else "") for number in count(1))
    return next(name for name in names if name not in map(str.lower, accounts))


def _is_same_login(account: Account, url: str, username: str) -> bool:
    same_server = urlsplit(account.url).netloc.lower() == urlsplit(url).netloc.lower()
    return same_server and account.username == username


def _ask_server(dialogue: Dialogue, before: Server | None) -> Server:
    def read(text: str) -> Server | str:
        if before and text == before.url:
            return before
        return text.lower() if text.lower() in PROVIDERS else locate(text)

    question = f"Server, mail address, or one of {', '.join(PROVIDERS)}"
    answer = dialogue.flags.pop("provider", None)
    answer = answer or dialogue.ask("server", question, read, before.url if before else None)
    if isinstance(answer, str):
        provider = PROVIDERS[answer]
        if provider.mail_domains and provider.url and "server" not in dialogue.flags:
            return Server(provider.url, provider=provider)
        question = f"Address of your {provider.name}"
        return dialogue.ask("server", question, lambda text: locate(text, provider), provider.url)
    return answer


def _log_in(
    dialogue: Dialogue, draft: Draft, name: str, server: Server, username: str
) -> list[Calendar]:
    flags, known = dialogue.flags, draft.settings.accounts.get(name)
    # A stored password is never sent to another server, or under another name.
    stored = known and _is_same_login(known, server.url, username) and "password" not in flags
    values = {key: draft.get("accounts", name, key) for key in Account.model_fields}
    values |= {"url": server.url, "username": username}
    values["ca_file"] = flags.get("ca_file", values["ca_file"])
    if not stored or flags.keys() & _SOURCES:
        values |= {key: flags.get(key) for key in _SOURCES}
    table = {key: value for key, value in values.items() if value is not None}
    account = draft.read(tomlkit.dumps({"accounts": {name: table}})).accounts[name]

    kept_by_init = account.password_file in (None, passwords.own_file(draft.state_dir, account))
    if account.password_command or not kept_by_init:
        calendars = _with_own_source(name, account)
    else:
        working = _with_stored_password(name, account) if stored else None
        password, calendars = working or _ask_password(dialogue, name, account, server)
        if not working or "keyring" in flags:
            file = passwords.store(account, password, draft.state_dir, keyring=flags.get("keyring"))
            values["password_file"] = shown = file and _shortened(file)
            place = f"{shown}, which only you can read" if file else "your keyring"
            dialogue.say(f"Logged in. The password is kept in {place}.")
    _write(draft, name, values)
    return calendars


def _with_own_source(name: str, account: Account) -> list[Calendar]:
    try:
        return calendars_of(name, account)
    except AuthError as error:
        raise PasswordError(str(error)) from None


def _with_stored_password(name: str, account: Account) -> tuple[str, list[Calendar]] | None:
    try:
        return read_password(account), calendars_of(name, account)
    except (AuthError, PasswordError):
        return None


def _ask_password(
    dialogue: Dialogue, name: str, account: Account, server: Server
) -> tuple[str, list[Calendar]]:
    if not (password := dialogue.flags.pop("password", None)):
        if dialogue.interactive:
            hint = server.provider.password_hint if server.provider else ""
            dialogue.say(f"Logging in to {server.url} as {account.username}. {hint}".strip())
        password = dialogue.password()
    try:
        with passwords.on_trial(account, password) as trial:
            return password, calendars_of(name, trial)
    except AuthError:
        raise AuthError(
            "the server refused that username and password; check both "
            "(with two-factor login, use an app password)"
        ) from None


def _shortened(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def _write(draft: Draft, name: str, values: dict[str, object]) -> None:
    if name not in draft.settings.accounts:
        draft.set(("accounts", name), {key: value for key, value in values.items() if value})
        return
    # Removals first: there must never be two sources of the password.
    for key, value in sorted(values.items(), key=lambda item: item[1] is not None):
        draft.set(("accounts", name, key), value)
