from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from pliantd import Assistant, Event

ZONE = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 3, 1, tzinfo=ZONE)


def assistant_with(config=""):
    return Assistant.from_toml(f'timezone = "{ZONE}"\n{config}')


def at(day, hour=0.0):
    """Days count from MONDAY."""
    return MONDAY + timedelta(days=day, hours=hour)


def meeting(day, hour, hours=1.0, **fields):
    return Event(at(day, hour), at(day, hour + hours), **fields)


def hour_of(option):
    start = option.start.astimezone(ZONE)
    return start.hour + start.minute / 60


def habit(hour, weeks=12, **fields):
    """A meeting at that hour on each working day of the weeks before MONDAY."""
    return [meeting(-7 * (1 + w) + d, hour, **fields) for w in range(weeks) for d in range(5)]


def ask(assistant, week=0, wish="1h", title="Chat", **more):
    """On the Friday before that week, for that week."""
    return assistant.propose(title, f"{wish} next week", now=at(7 * week - 3, 9), **more)


def keep(assistant, proposal, option):
    return assistant.learn_choice(proposal, option.start, option.end, now=proposal.made_at)


def teach(assistant, hour, weeks, title="Chat"):
    """Each week, keep a candidate at that hour, or else place the meeting there by hand."""
    for week in weeks:
        proposal = ask(assistant, week, title=title)
        options = (*proposal.candidates, *proposal.ranking)
        keep(assistant, proposal, next(each for each in options if hour_of(each) == hour))
