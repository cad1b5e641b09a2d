from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from pliantd import Event, PliantError
from pliantd.evaluation.diary import read_diary

ZONE = ZoneInfo("Europe/Berlin")
EVENTS = [
    Event(datetime(2027, 3, day, 14, tzinfo=ZONE), datetime(2027, 3, day, 15, 30, tzinfo=ZONE))
    for day in (4, 15)
]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,created\n2027-03-04T14:00,2027-03-04T15:30,\n"
        "2027-03-15 14:00,2027-03-15 15:30,NA",
        "start,end\n2027-03-04T13:00Z,2027-03-04T14:30Z\n2027-03-15T13:00Z,2027-03-15T14:30Z\n",
        "My diary\r\n\r\n END ; Start\r\n04.03.2027 15:30;04.03.2027 14:00\r\n;\r\n"
        "15.03.2027 15:30;15.03.2027 14:00\r\n",
        "start\tend\n04/03/27 14:00\t04/03/27 15:30\n15/03/27 14:00\t15/03/27 15:30",
        '"Start Date","Start Time","End Date","End Time"\n3/4/2027,2:00 PM,3/4/2027,3:30 PM\n'
        "3/15/2027,2:00 PM,3/15/2027,3:30 PM",
        'date,from,to\n4 March 2027,14:00,15:30\n"Mar 15, 2027",2pm,3:30pm',
    ],
)
def test_files_as_people_save_them(text):
    assert read_diary(text, ZONE) == EVENTS


def test_optional_columns():
    text = "Subject,start,end,created,recurring\nTrip,2027-03-04,2027-03-04,2027-03-01,TRUE"
    [event] = read_diary(text, ZONE)
    assert (event.title, event.created.day, event.end.day) == ("Trip", 1, 5)
    assert event.recurring and event.all_day


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no columns named start and end"),
        ("start,end\n03/04/2027 14:00,03/04/2027 15:00", "cannot tell day from month"),
        ("start,end\n\n14:00,15:00", "line 3: the start '14:00' is not a date and time"),
        ("start,end\n2027-03-04 14:00", "line 2: the end '' is not"),
        ("start,end\n2027-03-04 14:00,2027-03-04 13:00", "line 2: it ends at .* before it starts"),
        ("start,end,recurring\n2027-03-04,2027-03-04,ja", "recurring is 'ja'; write yes or no"),
        ("start,end\n0001-01-01 00:00,2027-03-04 13:00", "in the year 1"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    with pytest.raises(PliantError, match=cause):
        read_diary(text, ZONE)
