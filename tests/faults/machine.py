"""Random histories of gestures, polls and faults.

Hypothesis chooses the steps, and gives each a seed for its details: left to draw those as well,
it spends most histories on repeating itself.
"""

import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from random import Random
from unittest.mock import patch

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from tests.faults.stage import POLL, READ_FAULTS, WRITE_FAULTS, Stage
from tests.faults.user import User
from tests.servers.fake_store import VARIANTS

STEPS = 8
TOTALS = Counter()  # of all the histories that this process has played

_IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None
_DICE = st.randoms(use_true_random=True)


def _nth_write(dice):
    return dice.choice([1, 1, 1, 2, 2, 3, 4, 5])


def _fault(dice):
    if dice.random() < 0.25:
        return dice.randint(1, 24), dice.choice([*READ_FAULTS])
    return _nth_write(dice), dice.choice(WRITE_FAULTS)


def _moment(dice):
    if dice.random() < 0.5:
        return dice.randint(1, 24), "before request"
    return _nth_write(dice), dice.choice(["before write", "after write"])


def _maybe(dice, chance=0.5):
    return dice.random() < chance


class History(RuleBasedStateMachine):
    """Most steps are a gesture and the poll that meets it, so that few go to waste."""

    def __init__(self):
        super().__init__()
        self._cleanup, self.stage = ExitStack(), None

    @initialize(dice=_DICE)
    def begin(self, dice):
        folder = Path(tempfile.mkdtemp(dir=_IN_MEMORY))
        self._cleanup.callback(shutil.rmtree, folder)
        # Names decide ties, so a history can only be played again if they repeat.
        names = Random(dice.random())
        self._cleanup.enter_context(patch("secrets.token_hex", lambda n: names.randbytes(n).hex()))
        self.stage = Stage(folder, dice.choice([*VARIANTS]))
        self._cleanup.callback(self.stage.close)
        self._user, self._daemons = User(self.stage), dice.choice(["a", "a", "ab"])
        self.ask(dice)

    @rule(dice=_DICE)
    def ask(self, dice):
        for _ in self._user.ask(dice):
            self._poll(dice, fault=_fault(dice) if _maybe(dice, 0.2) else None)

    @rule(dice=_DICE)
    def act_unseen(self, dice):
        self._act(dice)

    @rule(dice=_DICE)
    def act(self, dice):
        self._act(dice)
        self._poll(dice, once=_maybe(dice))

    @rule(dice=_DICE)
    def act_and_fail(self, dice):
        self._act(dice)
        self._poll(dice, fault=_fault(dice))

    @rule(dice=_DICE)
    def act_during_a_poll(self, dice):
        self._act(dice)
        self._poll(dice, interruption=(*_moment(dice), lambda _: self._act(dice)))

    @rule(dice=_DICE)
    def edit_what_is_about_to_be_written(self, dice):
        self._act(dice)
        moment = _nth_write(dice), "before write"
        self._poll(dice, interruption=(*moment, lambda name: self._act(dice, on=name)))

    @rule(dice=_DICE)
    def race(self, dice):
        """In the middle of one daemon's poll, the user carries on and the other daemon polls."""

        def meanwhile(_):
            self.stage.finish()
            if _maybe(dice):
                self._act(dice)
            if "b" in self._daemons:
                self.stage.poll("b")

        self._act(dice)
        self.stage.poll("a", interruption=(*_moment(dice), meanwhile))

    @rule(dice=_DICE)
    def wait_out_the_quiet_period(self, dice):
        if _maybe(dice):
            self._act(dice)
        if _maybe(dice):
            self.stage.finish()
        for last in (False, False, True):
            for name in self._daemons:
                self.stage.poll(name, fault=_fault(dice) if last and _maybe(dice) else None)
            self.stage.now += POLL

    @rule(dice=_DICE)
    def sleep(self, dice):
        self.stage.finish()
        self.stage.now += timedelta(hours=dice.choice([0.2, 5, 26, 71]))
        self._poll(dice)

    @rule(dice=_DICE)
    def lose(self, dice):
        self.stage.lose(dice.choice(["store", "store", "cache", "suggestions"]))
        self._act(dice)
        self._poll(dice)

    def teardown(self):
        if self.stage is None:
            return
        with self._cleanup:
            try:
                if sys.exception() is None:
                    self.stage.come_to_rest()
                    TOTALS.update(self.stage.counts, histories=1)
            finally:
                if error := sys.exception():
                    error.add_note("\n".join(self.stage.ledger.story))

    def _act(self, dice, on=None):
        self.stage.now += timedelta(seconds=5)
        steps = self._user.act(dice, on)
        for _ in steps:
            if _maybe(dice, 0.25):
                self.stage.unfinished.append(steps)
                break

    def _poll(self, dice, **how):
        self.stage.now += timedelta(seconds=5)
        self.stage.poll(dice.choice(self._daemons), **how)


def play(seed, steps=None):
    """One history that a seed alone decides, so that it can be played again by its number."""
    dice, history = Random(seed), History()
    rules = sorted(rule.function.__name__ for rule in history.rules)
    try:
        history.begin(dice)
        for step in steps or dice.choices(rules, k=STEPS):
            getattr(history, step)(dice)
    finally:
        history.teardown()
