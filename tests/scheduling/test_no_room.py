"""Other people, places, relaxations and what is said when nothing fits."""

import pytest

from pliantd.errors import WishError
from tests.scheduling.world import World, at, busy, given_up, hours_of

BOB = '[people.bob]\naddress = "bob@example.org"\n'
FULL = [busy(day, 9, 17) for day in range(6, 32)]


def test_unknown_availability_is_called_unknown():
    known = {"ana": [], "kim": None}
    [option] = World("tomorrow at 9", availability=known, people=["ana", "bob", "kim?"]).exact()
    assert (option.people, option.unknown) == (("ana", "bob", "kim"), ("bob", "kim"))


def test_others_hours_and_likes_count_in_their_zone():
    config = BOB + 'timezone = "America/New_York"\nhours = "mon-fri 9-17"\nlike = "after 10"'
    options = World("1h tomorrow", config, people=["Bob@Example.org"]).exact()
    assert hours_of(options) == [15, 15.5, 16]
    assert [option.preferred > 0 for option in options] == [False, False, True]


def test_someone_named_twice_attends_once_and_is_required():
    world = World("tomorrow at 9", BOB, [], {"bob": [busy(7, 9, 10)]}, ["bob@example.org", "bob?"])
    assert "bob is busy" in world.obstacle()


def test_any_listed_place_is_exact_and_the_first_free_one_is_taken():
    world = World("1h tomorrow 9-11", availability={"A": [busy(7, 9, 10)]}, places=("A", "online"))
    assert [(o.place, o.unknown) for o in world.exact()] == [("online", ())] * 2 + [("A", ())]
    assert World("tomorrow at 9", places=("Room B",)).exact()[0].unknown == ("Room B",)


@pytest.mark.parametrize(
    ("world", "criterion", "label"),
    [
        ({"calendar": [busy(7, 9.75, 10)]}, "length", "only 45 min"),
        (
            {"people": ["kim?"], "availability": {"kim": [busy(7, 9, 10)]}},
            "participants",
            "without kim",
        ),
        (
            {"people": ["bob"], "config": BOB + 'dislike = "before 9:30"'},
            "others",
            "bad time for bob",
        ),
        ({"places": ("A",), "availability": {"A": [busy(7, 9, 10)]}}, "location", "without A"),
        (
            {
                "places": ("A",),
                "config": "[rooms.B]",
                "availability": {"A": [busy(7, 9, 10)], "B": []},
            },
            "location",
            "in B",
        ),
        (
            {"calendar": [busy(7, 9, 9.25)], "config": "[preferences]\nallow_overlap = true"},
            "overlap",
            "overlaps 15 min",
        ),
    ],
)
def test_each_relaxation_says_what_it_gives_up(world, criterion, label):
    world = World("1h tomorrow at 9", **world)
    [option] = [o for o in world.relaxed() if o.start == at(7, 9) and len(o.relaxed) == 1]
    assert world.exact() == []
    assert (option.relaxed[0].criterion, option.relaxed[0].label) == (criterion, label)
    assert "Secret" not in repr(option)
    assert "kim" not in option.people


def test_outside_the_window_keeps_the_times_and_nearer_is_better():
    options = World("1h jan 12 at 9, not thursday", calendar=[busy(12, 9, 17)]).relaxed()
    by_day = {option.start.day: option.relaxed[0] for option in options}
    assert set(hours_of(options)) == {9}
    assert 14 not in by_day
    assert (by_day[11].label, by_day[15].label) == ("1 day earlier", "3 days later")
    assert by_day[13].utility > by_day[15].utility


def test_overlap_needs_leave_and_never_touches_a_day_off():
    allowed = "[preferences]\nallow_overlap = true"
    assert World("tomorrow", calendar=FULL).relaxed() == []
    assert ("overlap",) in given_up(World("tomorrow", allowed, FULL).relaxed())
    assert World("tomorrow", allowed, [busy(1, 0, 24 * 40, all_day=True)]).relaxed() == []


def test_relaxations_are_bounded():
    calendar = [busy(day, hour, hour + 0.25) for day in range(6, 32) for hour in range(9, 17)]
    others = {name: calendar[index::3] for index, name in enumerate(("kim", "A"))}
    config = BOB + 'dislike = "morning"\n[preferences]\nallow_overlap = true'
    options = World(
        "1h this month", config, calendar, others, ["bob", "kim?"], places=("A",)
    ).relaxed()
    assert 50 < len(options) <= 300


@pytest.mark.parametrize(
    ("wish", "world", "words"),
    [
        ("tomorrow", {"calendar": FULL}, "calendar is too full"),
        ("tomorrow", {"calendar": [busy(7, 0, 24, all_day=True)]}, "you are away"),
        ("tomorrow", {"config": '[schedule]\nnever = ["thu", "12-13"]'}, 'never "thu"'),
        ("10 hours", {}, "does not fit into your hours"),
        ("today", {"now": at(6, 16)}, "2 h of notice"),
        ("2h", {"config": '[schedule]\nmax_per_day = "1h"'}, "limit of 1 h a day"),
        (
            "tomorrow",
            {"people": ["ana", "bob"], "availability": {"ana": FULL[:1], "bob": FULL}},
            "bob is busy",
        ),
    ],
)
def test_the_obstacle_is_what_blocks_most(wish, world, words):
    assert words in World(wish, **world).obstacle()


def test_a_time_of_the_user_s_own_is_never_refused():
    world = World("1h tomorrow morning", calendar=[busy(1, 18, 19, month=6)])
    option = world.place(at(1, 18, month=6), at(1, 18.5, month=6))
    assert given_up([option]) == {("overlap", "window", "length")}
    assert world.objections(option.start, option.end) == [
        "it is outside your hours (mon-fri 09:00-17:00)",
        "you are busy then",
        "it is outside the dates you asked for",
        "it is shorter than you asked",
    ]
    assert world.place(at(7, 9), at(7, 10)) == world.exact()[0]
    assert world.place(at(7, 9.25), at(7, 11)).relaxed == ()
    assert world.objections(at(7, 9), at(7, 10)) == []


def test_too_many_people_are_refused():
    with pytest.raises(WishError, match="50 people"):
        World("", people=[f"person{n}" for n in range(51)])


def test_two_things_are_not_given_up_where_one_will_do():
    assert given_up(World("1h tomorrow at 3pm", calendar=[busy(7, 15, 16)]).relaxed()) == {
        ("window",)
    }
    gaps = [busy(day, 9.5, 17) for day in range(7, 32)] + [busy(6, 9, 17), busy(7, 9, 10)]
    assert given_up(World("1h tomorrow", calendar=gaps).relaxed()) == {("window", "length")}
