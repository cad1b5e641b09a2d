from itertools import groupby

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from pliantd.learning.paper.features import boolean_features, feature_changes
from pliantd.learning.paper.table import DAYS, LOCAL, PERIODS, SIZES, TRAITS
from pliantd.learning.timeline import DAY, WEEK
from tests.paper.names import NAMES


def at(day, hour, minutes=60):
    start = int(day * DAY + hour * 60)
    return start, start + minutes


def active(slot, meetings=()):
    return {NAMES[column] for column in np.flatnonzero(boolean_features([slot], meetings)[0])}


def runs(minutes):
    for _, run in groupby(enumerate(sorted(minutes)), lambda pair: pair[1] - pair[0]):
        run = [minute for _, minute in run]
        yield run[0], run[-1] + 1


def traits(span, edges):
    start, end = span
    hour = start % DAY // 60
    periods = dict(zip(range(8, 17), np.repeat(PERIODS, [2, 2, 1, 2, 2]), strict=True))
    return {
        "day": (*DAYS, None, None)[start // DAY],
        "period": periods.get(hour),
        "size": SIZES[sum(end - start >= edge for edge in edges)],
    }


def by_definition(slot, meetings):
    """Table 1 read literally, a minute at a time."""
    week = [*meetings, slot]
    busy = {minute for span in week for minute in range(*span)}
    hours = {minute for day in range(5) for minute in range(*at(day, 8, 9 * 60))}
    things = {
        "meetings": [traits(span, (60, 120)) for span in week],
        "meeting blocks": [traits(span, (120, 180)) for span in runs(busy)],
        "free blocks": [traits(span, (120, 180)) for span in runs(hours - busy)],
    }

    def holds(feature):
        among = things[feature.subject] if feature.amount else things["meetings"][-1:]
        matching = sum(all(getattr(feature, k) in ("", v) for k, v in t.items()) for t in among)
        if not feature.amount:
            return matching
        percent = matching and 100 * matching / len(among)
        bins = {"no": (-1, 0), "few": (0, 25), "some": (25, 75), "many": (75, 100)}
        low, high = bins[feature.amount]
        return low < percent <= high

    return [int(holds(feature)) for feature in TRAITS]


spans = st.builds(
    at,
    st.integers(0, 5),
    st.integers(12, 40).map(lambda half_hours: half_hours / 2),
    st.sampled_from([15, 30, 60, 90, 120, 180, 300, 1500]),
)


def test_table_one_has_297_distinct_names():
    assert len(set(NAMES)) == len(NAMES) == 297


@given(st.lists(spans, min_size=1, max_size=4), st.lists(spans, max_size=25))
@example([at(0, 9)], [at(0, 0, 6 * DAY)])
def test_features_agree_with_their_definition(slots, meetings):
    expected = [by_definition(slot, meetings) for slot in slots]
    assert boolean_features(slots, meetings).tolist() == expected


def test_touching_meetings_are_one_block():
    assert {
        "meetings on monday",
        "meetings in the late morning",
        "medium meetings",
        "many long meeting blocks",
        "no short meeting blocks",
        "few short free blocks on monday",
    } <= active(at(0, 10), [at(0, 9), at(0, 11)])


def test_a_weekend_evening_has_no_day_and_no_period():
    assert active(at(5, 19, 30)) & set(NAMES[: len(LOCAL)]) == {"short meetings"}


@given(spans, st.lists(spans, max_size=9), st.lists(spans, max_size=9), st.integers(-3000, 3000))
def test_a_slot_sees_only_its_own_week_and_case(slot, own, other, week):
    alone = [feature_changes([slot], meetings)[0].tolist() for meetings in (own, other)]
    slots, meetings = np.array([slot, slot]), np.array(own + other).reshape(-1, 2)
    case = np.repeat([0, 1], [len(own), len(other)])
    assert feature_changes(slots, meetings, [0, 1], case).tolist() == alone
    apart = feature_changes(
        slots + np.array([[week], [week + 1]]) * WEEK, meetings + (week + case[:, None]) * WEEK
    )
    assert apart.tolist() == alone


@given(spans, spans, st.lists(spans, max_size=9))
def test_changes_differ_between_slots_as_the_features_do(one, other, meetings):
    changes, features = (f([one, other], meetings) for f in (feature_changes, boolean_features))
    assert (changes[0] - changes[1]).tolist() == (features[0] - features[1]).tolist()


def test_no_slots_give_no_rows():
    assert feature_changes([], [at(0, 9)]).shape == (0, 297)
