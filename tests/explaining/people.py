"""A user with one plain rule for picking, and a calendar to go with it."""

import json
from contextlib import closing
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from click.testing import CliRunner

from pliantd import Assistant, Event
from pliantd.cli import main
from pliantd.explaining.report import make_report
from pliantd.store.state import Store

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2030, 3, 1, 12, tzinfo=BERLIN)  # a Friday


def at(day, hour, minute=0):
    """Day 0 is the Monday after NOW."""
    return datetime(2030, 3, 4, hour, minute, tzinfo=BERLIN) + timedelta(days=day)


def meeting(day, hour, hours=1, title="Secret merger", **more):
    return Event(at(day, hour), at(day, hour) + timedelta(hours=hours), title, **more)


def assistant(config=""):
    return Assistant.from_toml(f'timezone = "Europe/Berlin"\n{config}')


def teach(learner, likes, picks=12, title="Review", wish="1h next week"):
    """Picks in the weeks before NOW: the best-ranked time that the user likes."""
    for number in range(picks):
        now = NOW - timedelta(weeks=picks - number)
        proposal = learner.propose(title, wish, now=now)
        picked = next(o for o in (*proposal.candidates, *proposal.ranking) if likes(o.start))
        learner.learn_choice(proposal, picked.start, picked.end, now=now)
    return learner


def afternoons(start):
    return start.astimezone(BERLIN).hour >= 14


def report_of(learner):
    learned = learner.profile(NOW), learner.tradeoffs(NOW)
    return make_report(learner.explainer, *learned, learner.past, NOW)


class Machine:
    """A config with no account, and a store."""

    def __init__(self, folder, config="", choices=()):
        folder.mkdir(exist_ok=True)
        self.config, self.state = folder / "config.toml", folder / "state"
        daemon = f"[daemon]\nstate_dir = {json.dumps(str(self.state))}"
        self.config.write_text(f'timezone = "Europe/Berlin"\n{daemon}\n{config}')
        with closing(Store(self.state)) as store:
            store.add_choices(choices)

    def run(self, *arguments, **options):
        arguments = ["--config", str(self.config), *map(str, arguments)]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    @property
    def choices(self):
        with closing(Store(self.state)) as store:
            return store.choices()
