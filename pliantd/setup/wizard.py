"""The steps of `pliantd init`, in order."""

import shlex

from pliantd.daemon.cycle import Cycle
from pliantd.daemon.home import Home
from pliantd.daemon.mirror.layout import Layout
from pliantd.errors import PliantError
from pliantd.model import Span
from pliantd.setup import OpenService, unit
from pliantd.setup.account import ask_account
from pliantd.setup.calendars import ask_calendars
from pliantd.setup.dialogue import Dialogue
from pliantd.setup.draft import Draft
from pliantd.setup.hours import LOOK_BACK, propose_hours
from pliantd.setup.passwords import over_ssh
from pliantd.setup.preferences import ask_preferences, ask_zone

_LAST_WORDS = """
Now show "{inbox}" and "{suggestions}" in your calendar app:
  Thunderbird  New Calendar > On the Network: {url}
               In the Properties of "{suggestions}", have it refresh every
               minute. The default is every 30 minutes.
  Apple        They appear in the account. Refresh with Cmd-R, or by pulling
               down the list of calendars.
  Android      In DAVx5, refresh the list and tick both. It syncs only every
               4 hours, so sync by hand after a request.
  Web, GNOME   Reload the page, or synchronize the account.

Add an event to "{inbox}", and suggestions appear.
To book one, move it to "{target}". Or try it from here:
  {pliantd} request "Coffee" "30m next week\""""


def set_up(dialogue: Dialogue, home: Home, open_service: OpenService) -> None:
    draft = Draft(home)
    if not dialogue.interactive:
        _rehearse(dialogue.unattended(), Draft(home))
    else:
        dialogue.say("Setting up pliantd. Enter keeps the answer in [brackets].\n")
    first = not draft.settings.accounts
    account, calendars = ask_account(dialogue, draft)
    ask_calendars(dialogue, draft, account, calendars, first=first)
    ask_zone(dialogue, draft)

    # Saved now, so that whoever stops here need not log in again.
    with open_service(draft.save()) as service:
        now = Cycle(service).sync().now
        layout, past = service.mirror.layout, service.mirror.busy(Span(now - LOOK_BACK, now))
    dialogue.say(f'The calendars "{layout.inbox.name}" and "{layout.suggestions.name}" are ready.')
    ask_preferences(dialogue, draft, propose_hours(past, draft.settings.timezone))
    home = draft.save()
    dialogue.say(f"\nYour settings are in {home.config_path}")
    _offer_service(dialogue, home)
    _say_what_next(dialogue, home, layout)


def _rehearse(dialogue: Dialogue, scratch: Draft) -> None:
    """A script with a wrong flag should fail before anything is stored or created."""
    ask_zone(dialogue, scratch)
    ask_preferences(dialogue, scratch, None)


def command_for(home: Home) -> str:
    """How the user calls pliantd for this config."""
    if home.config_path.resolve() == Home().config_path.resolve():
        return "pliantd"
    return f"pliantd --config {shlex.quote(str(home.config_path))}"


def _offer_service(dialogue: Dialogue, home: Home) -> None:
    by_hand = f"`{command_for(home)} run` answers requests while it runs."
    wanted = dialogue.flags.get("service")
    if wanted is not False and not unit.has_manager():
        if wanted:
            raise PliantError(f"there is no systemd user manager to start a service; {by_hand}")
        dialogue.say(f"There is no systemd user manager here, so no service.\n{by_hand}")
        return
    taken = unit.unit_path().exists() and not unit.is_installed_for(home)
    question = "Run pliantd in the background, now and at each login?"
    if taken:
        question = "The service runs another config. Switch it to this one?"
    if not dialogue.confirm("service", question, default=not taken):
        dialogue.say(f"No service was started for this config. {by_hand}")
        return
    unit.install(home)
    dialogue.say("The service is running.")
    if not unit.lingers():
        question = "Keep it running while you are logged out?"
        if not (
            dialogue.confirm("linger", question, default=over_ssh()) and unit.enable_lingering()
        ):
            dialogue.say(f"It stops when you log out. To change that: {unit.linger_command()}")


def _say_what_next(dialogue: Dialogue, home: Home, layout: Layout) -> None:
    dialogue.say(
        _LAST_WORDS.format(
            inbox=layout.inbox.name,
            suggestions=layout.suggestions.name,
            target=layout.target.name,
            url=home.settings.accounts[layout.inbox.account].url,
            pliantd=command_for(home),
        )
    )
