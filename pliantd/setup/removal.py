"""Taking pliantd's traces off the server and the disk."""

from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace

from pliantd.agenda import Resource
from pliantd.config import Settings
from pliantd.daemon.executor import execute
from pliantd.daemon.home import Home
from pliantd.daemon.service import Service
from pliantd.daemon.survey import Survey
from pliantd.dav.calendars import Calendar
from pliantd.dav.errors import ConflictError
from pliantd.dav.items import list_etags
from pliantd.dav.session import Session
from pliantd.setup import passwords
from pliantd.store.files import file_errors
from pliantd.workflow import notices
from pliantd.workflow.actions import Delete
from pliantd.workflow.case import State
from pliantd.workflow.marks import token_in
from pliantd.workflow.observe import observe

# The state folder may be one that holds other things too.
_STATE_FILES = (
    "state.sqlite3",
    "state.sqlite3-*",
    "cache.sqlite3",
    "cache.sqlite3-*",
    "run.lock",
    "work.lock",
)


def withdraw_all(service: Service) -> int:
    """Delete the candidates and notices that are as pliantd wrote them. Returns how many."""
    survey = service.sync(verify=True)
    by_request: dict[str, list[Resource]] = defaultdict(list)
    for resource in survey.suggestions:
        if token := token_in(resource.entry):
            by_request[token].append(resource)
    return sum(_withdraw(service, survey, *request) for request in by_request.items())


def _withdraw(service: Service, survey: Survey, token: str, resources: list[Resource]) -> int:
    case, world = survey.case(token), survey.world(token)
    scene = observe(case, resources, world.places)
    untouched = {seen.serial: seen.resource for seen in scene.candidates if seen.disposable}
    if service.store.case(token):
        # Or a pliantd that is started again would take these deletions for the user's choice.
        lapsed = case.with_state(State.LAPSED, [o for o in case.live if o.serial in untouched])
        service.store.save(replace(lapsed, notice=""), None, survey.now)
    removed = 0
    for write in (
        *map(Delete, untouched.values()),
        *notices.reconcile(token, [], scene.notices, world),
    ):
        with suppress(ConflictError):  # the user has just edited it
            execute([write], token, service.mirror, service.store, survey.now)
            removed += 1
    return removed


def is_empty(settings: Settings, calendar: Calendar) -> bool:
    """By the server's word, which also counts to-dos and whatever pliantd cannot read."""
    with _session(settings, calendar) as session:
        return not list(list_etags(session, calendar.url))


def delete_if_empty(settings: Settings, calendar: Calendar) -> bool:
    if not is_empty(settings, calendar):
        return False
    with _session(settings, calendar) as session, session.request("DELETE", calendar.url):
        return True


def _session(settings: Settings, calendar: Calendar) -> "closing[Session]":
    return closing(Session(calendar.account, settings.accounts[calendar.account]))


def purge(home: Home) -> None:
    """The config goes last: without it, the rest could not be found again."""
    with file_errors("clear", home.state_dir):
        for account in home.settings.accounts.values():
            passwords.forget(account, home.state_dir)
        for pattern in _STATE_FILES:
            for file in home.state_dir.glob(pattern):
                file.unlink()
    with file_errors("remove", home.config_path):
        home.config_path.unlink()
    for folder in (home.state_dir, home.config_path.parent):
        if folder.name == "pliantd":
            with suppress(OSError):  # it holds more
                folder.rmdir()
