"""What `pliantd doctor` looks at. Whatever is wrong is worded as its cause, then its fix."""

import stat
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from pliantd.config import Account, Settings
from pliantd.daemon.cycle import Cycle
from pliantd.daemon.home import Home
from pliantd.daemon.locks import is_running
from pliantd.daemon.mirror.directory import Directory
from pliantd.daemon.mirror.layout import working_calendars
from pliantd.daemon.report import Report
from pliantd.daemon.service import Service
from pliantd.dav import xml
from pliantd.dav.calendars import Calendar, list_calendars
from pliantd.dav.discovery import discover
from pliantd.dav.errors import AuthError, PasswordError
from pliantd.dav.http import PATIENT
from pliantd.dav.passwords import read_password
from pliantd.dav.session import XML, Session
from pliantd.errors import ConfigError, PliantError
from pliantd.setup import OpenService, unit
from pliantd.setup.draft import checked_settings
from pliantd.setup.passwords import over_ssh
from pliantd.store.database import storage_errors
from pliantd.store.state import Store
from pliantd.workflow import notices
from pliantd.workflow.actions import Create, Delete, Notice

Verdict = Literal["ok", "warning", "failed", "skipped"]
Finding = tuple[Verdict, str]

_MOST_SKEW = 120  # seconds
_PROBE = Notice("write test", "`pliantd doctor` wrote this, and removes it at once.")


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    verdict: Verdict
    message: str
    exit_code: int = 0


def examine(home: Home, open_service: OpenService) -> Iterator[Check]:
    """Each check as soon as it is done."""
    yield (config := _check("config", lambda: _config(home)))
    if config.verdict == "failed":
        return
    listings: dict[str, list[Calendar]] = {}
    for name, account in home.settings.accounts.items():
        yield from _account_checks(name, account, listings)
    if listings:
        yield from _calendar_checks(home, open_service, listings)
    else:
        yield from _skipped("sync", "write")
    yield _check("service", lambda: _service(home))


def _check(name: str, look: Callable[[], Finding]) -> Check:
    try:
        return _found(name, *look())
    except PliantError as error:
        return _failed(name, error)


def _found(name: str, verdict: Verdict, message: str) -> Check:
    return Check(name, verdict, message, int(verdict == "failed"))


def _failed(name: str, error: PliantError) -> Check:
    return Check(name, "failed", str(error), error.exit_code)


def _skipped(*names: str) -> list[Check]:
    return [Check(name, "skipped", "not checked") for name in names]


def _config(home: Home) -> Finding:
    if not checked_settings(home).accounts:
        raise ConfigError(f"{home.config_path}: there is no account; run `pliantd init`")
    return "ok", f"{home.config_path}, time zone {home.settings.timezone}"


def _account_checks(
    name: str, account: Account, listings: dict[str, list[Calendar]]
) -> list[Check]:
    """Adds the account's calendars to `listings`."""
    password = _check("password", lambda: _password(name, account))
    if password.verdict == "failed":
        return [password, *_skipped("server", "clock")]
    try:
        with closing(Session(name, account)) as session:
            principal = discover(session)
            listings[name] = list_calendars(session, principal, PATIENT).calendars
            server = f"{session.server} answers; calendars: {len(listings[name])}"
            clock = _check("clock", lambda: _clock(session, principal.homes[0]))
    except (AuthError, PasswordError) as error:
        return [_failed("password", error), *_skipped("server", "clock")]
    except PliantError as error:
        return [password, _failed("server", error), *_skipped("clock")]
    return [password, Check("server", "ok", server), clock]


def _password(name: str, account: Account) -> Finding:
    read_password(account)
    if not (file := account.password_file):
        source = "password_command" if account.password_command else "the keyring"
        return "ok", f"account {name}: from {source}"
    if file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH):
        return "warning", f"account {name}: others can read {file}; run `chmod 600` on it"
    return "ok", f"account {name}: from {file}"


def _clock(session: Session, url: str) -> Finding:
    body = xml.document("d:propfind", xml.prop(["d:resourcetype"]))
    with session.request("PROPFIND", url, body, {**XML, "Depth": "0"}) as response:
        now, date = datetime.now(UTC), response.headers.get("Date", "")
    try:
        theirs = parsedate_to_datetime(date)
    except ValueError:
        return "skipped", f"{session.server} does not tell its time"
    ahead = (now - theirs.replace(tzinfo=theirs.tzinfo or UTC)).total_seconds()
    if abs(ahead) <= _MOST_SKEW:
        return "ok", f"{session.server} has the same time as this machine"
    return "failed", (
        f"{session.server} is {abs(ahead) / 60:,.0f} min {'behind' if ahead > 0 else 'ahead of'} "
        "this machine; run `timedatectl set-ntp true` on the one that is wrong"
    )


def _calendar_checks(
    home: Home, open_service: OpenService, listings: dict[str, list[Calendar]]
) -> list[Check]:
    try:
        # A running daemon waits for its turn meanwhile, so it never sees the write test.
        with open_service(home) as service:
            service.sync(read_only=True)
            if _lacks_working_calendars(service, listings):
                todo = "inbox or suggestions does not exist yet; `pliantd init` or `run` creates it"
                return [Check("sync", "warning", todo), *_skipped("write")]
            cycle = Cycle(service)
            cycle.sync()
            return [*_health(service), _check("write", lambda: _write(cycle))]
    except PliantError as error:
        return [_failed("sync", error), *_skipped("write")]


def _lacks_working_calendars(service: Service, listings: dict[str, list[Calendar]]) -> bool:
    """Raises if anything else is wrong with the calendars that the config names."""
    try:
        _ = service.mirror.layout
    except ConfigError:
        if len(listings) == len(service.settings.accounts) and _any_absent(
            service.settings, listings
        ):
            return True
        raise
    return False


def _any_absent(settings: Settings, listings: dict[str, list[Calendar]]) -> bool:
    return None in working_calendars(settings.calendars, Directory(listings, {})).values()


def _health(service: Service) -> list[Check]:
    health, layout = service.mirror.health, service.mirror.layout
    checks = [_failed("sync", error) for error in health.errors]
    for name, count in health.unreadable.items():
        fix = "they may be busy time, so save them again in your calendar app"
        checks.append(Check("sync", "warning", f'unreadable events in "{name}": {count}; {fix}'))
    roles = f'requests from "{layout.inbox.name}", bookings into "{layout.target.name}"'
    return checks or [Check("sync", "ok", f"up to date; {roles}")]


def _write(cycle: Cycle) -> Finding:
    """As a notice: if this is cut short, the daemon removes it like any that is not called for."""
    mirror = cycle.service.mirror
    (create,) = notices.reconcile(notices.GENERAL, [_PROBE], [], cycle.survey.world())
    assert isinstance(create, Create)

    def written() -> list[Delete]:
        return [Delete(r) for r in cycle.survey.suggestions if r.entry.uid == create.name]

    cycle.apply([create], notices.GENERAL)
    name = mirror.layout.suggestions.name
    if not written():
        return "failed", f'the server did not keep an event written to "{name}"; see its log'
    cycle.apply(written(), notices.GENERAL)
    if written():
        return "failed", f'the server did not delete an event from "{name}"; see its log'
    return "ok", f'wrote an event to "{name}" and removed it'


def _service(home: Home) -> Finding:
    with storage_errors(home.state_dir), closing(Store(home.state_dir)) as store:
        running, errors = is_running(home.state_dir), Report.load(store).errors
    installed = unit.is_installed_for(home)
    if running and errors:
        fix = "once that is mended, it tries again within minutes"
        return "failed", f"the running pliantd reports: {'; '.join(errors)}; {fix}"
    if not installed:
        if running:
            return "ok", "running, though not as the user service"
        fix = "run `pliantd init` to install the service, or `pliantd run`"
        return "warning", f"not running, so requests are not answered; {fix}"
    if not running:
        return "failed", f"installed but not running; {unit.SEE_LOG}, then run `pliantd init`"
    if not unit.is_enabled():
        return "warning", "running, but not at each login; run `systemctl --user enable pliantd`"
    if unit.lingers():
        return "ok", "running, also while you are logged out"
    if over_ssh():
        return "warning", f"it stops when you log out; run `{unit.linger_command()}`"
    return "ok", "running while you are logged in"
