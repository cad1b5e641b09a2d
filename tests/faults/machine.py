"""Random histories of gestures, polls and faults."""

import random
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from tests.faults.apps import APPS
from tests.faults.stage import FAULTS, POLL, READ_FAULTS, Stage
from tests.faults.user import GESTURES, REQUESTS, User
from tests.servers.fake_store import VARIANTS

_PICKS = ["move candidate", "confirm candidate", "delete_others candidate"]
TOTALS = Counter()  # of all the histories that this process has played
_IN_MEMORY = "/dev/shm" if Path("/dev/shm").is_dir() else None

apps = st.sampled_from([*APPS])


def _gestures(names):
    staleness = st.sampled_from([0, 0, 0, 1, 2, 3])
    return st.tuples(st.sampled_from(names), apps, st.integers(0, 35), staleness)


gestures = _gestures([*_PICKS * 4, *GESTURES, "undo", "plain"])
requests = st.sampled_from(["plain", "with notes", *REQUESTS])
daemons = st.sampled_from("aaab")
writes = st.sampled_from([1, 1, 1, 2, 2, 3, 4, 5])
write_faults = st.tuples(writes, st.sampled_from(FAULTS))
faults = st.one_of(write_faults, st.tuples(st.integers(1, 24), st.sampled_from([*READ_FAULTS])))
moments = st.one_of(
    st.tuples(st.integers(1, 24), st.just("requests")),
    st.tuples(writes, st.sampled_from(["before write", "after write"])),
)


class History(RuleBasedStateMachine):
    """Most rules are a gesture and the poll that meets it, so that few steps go to waste."""

    def __init__(self):
        super().__init__()
        self._cleanup = ExitStack()
        self.stage = None

    @initialize(
        variant=st.sampled_from([*VARIANTS]),
        two_daemons=st.sampled_from([False, False, True]),
        request=requests,
        fault=st.none() | st.none() | faults,
    )
    def begin(self, variant, two_daemons, request, fault):
        folder = Path(tempfile.mkdtemp(dir=_IN_MEMORY))
        self._cleanup.callback(shutil.rmtree, folder)
        # Names decide ties, so a history can only be replayed if they repeat.
        names = random.Random(0)
        self._cleanup.enter_context(patch("secrets.token_hex", lambda n: names.randbytes(n).hex()))
        self.stage = Stage(folder, variant)
        self._cleanup.callback(self.stage.close)
        self._user, self._two_daemons = User(self.stage), two_daemons
        self._do((request,))
        self._poll("a", fault=fault)

    @rule(request=requests, app=apps, daemon=daemons)
    def ask(self, request, app, daemon):
        for _ in self._user.begin(request, app):
            self._poll(daemon)

    @rule(gesture=gestures, half=st.booleans())
    def act_unseen(self, gesture, half):
        self._do(gesture, half)

    @rule(gesture=gestures, half=st.booleans(), daemon=daemons, once=st.booleans())
    def act(self, gesture, half, daemon, once):
        self._do(gesture, half)
        self._poll(daemon, once=once)

    @rule(gesture=gestures, daemon=daemons, fault=faults)
    def act_and_fail(self, gesture, daemon, fault):
        self._do(gesture)
        self._poll(daemon, fault=fault)

    @rule(gesture=gestures, daemon=daemons, moment=moments, second=gestures, half=st.booleans())
    def act_during_a_poll(self, gesture, daemon, moment, second, half):
        self._do(gesture)
        self._poll(daemon, interruption=(*moment, lambda: self._do(second, half)))

    @rule(gesture=gestures, moment=moments, second=st.none() | gestures)
    def race(self, gesture, moment, second):
        """In the middle of one daemon's poll, gestures are finished and the other daemon polls."""

        def meanwhile():
            self.stage.finish()
            if second:
                self._do(second)
            if self._two_daemons:
                self.stage.poll("b")

        self._do(gesture, half=second is not None)
        self._poll("a", interruption=(*moment, meanwhile))

    @rule(daemon=daemons, finish=st.booleans(), fault=st.none() | faults)
    def wait_out_the_quiet_period(self, daemon, finish, fault):
        if finish:
            self.stage.finish()
        for _ in range(3):
            self._poll(daemon, fault=fault)
            self.stage.now += POLL

    @rule(hours=st.sampled_from([0.2, 5, 26, 71]), daemon=daemons)
    def sleep(self, hours, daemon):
        self.stage.finish()
        self.stage.now += timedelta(hours=hours)
        self._poll(daemon)

    @rule(what=st.sampled_from(["store", "store", "cache", "suggestions"]), gesture=gestures)
    def lose(self, what, gesture):
        if what == "suggestions":
            self.stage.lose_suggestions()
        else:
            self.stage.daemon("a").lose(what)
        self._do(gesture)
        self._poll("a")

    def teardown(self):
        with self._cleanup:
            if self.stage and sys.exception() is None:
                self.stage.come_to_rest()
                booked = [m for m in self.stage.ledger.ever("meeting") if m.author != "user"]
                TOTALS.update(self.stage.counts, histories=1, bookings=len(booked))

    def _do(self, gesture, half=False):
        self.stage.now += timedelta(seconds=5)
        self.stage.counts["gestures"] += 1
        steps = self._user.begin(*gesture)
        for _ in steps:
            if half and gesture[0] not in REQUESTS:
                self.stage.unfinished.append(steps)
                break

    def _poll(self, daemon, **how):
        self.stage.now += timedelta(seconds=5)
        self.stage.poll(daemon if self._two_daemons else "a", **how)
