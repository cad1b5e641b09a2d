"""One time, as typed on the command line."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from pliantd.model import Span
from pliantd.scheduling import constraints as c
from pliantd.scheduling.wall import DAY, Wall, instants_of
from pliantd.scheduling.window import dates_of, days_from
from pliantd.scheduling.wishes.grammar import parse
from pliantd.scheduling.wishes.lexer import CLOCKS
from pliantd.scheduling.wishes.meaning import lexemes_of, read_wish
from pliantd.scheduling.wishes.words import fault


def parse_moment(text: str, now: datetime, zone: ZoneInfo, length: timedelta) -> Span:
    """Read "tue 14:00" as the next such time. A range or a length in the text replaces `length`."""
    vague = fault(text, 'is not one time; write it like "tue 14:00" or "2027-01-12 14:00"')
    today = now.astimezone(zone).date()
    wish = read_wish(text, today)
    branch, *others = c.branches(wish.tree)
    times = [n for n in branch if isinstance(n, c.At) or (isinstance(n, c.Between) and n.is_closed)]
    has_many_days = any(isinstance(n, c.Weekdays) and len(n.days) > 1 for n in branch)
    is_figure = any(lexeme.type in CLOCKS for lexeme in lexemes_of(parse(text)))
    if others or len(times) != 1 or wish.repeat or has_many_days or not is_figure:
        raise vague
    [time], dates = times, dates_of(branch)
    lengths = [node.shortest for node in branch if isinstance(node, c.Length) and node.shortest]
    if isinstance(time, c.Between):
        lengths.append(time.end - time.start)
    seconds = lengths[0] if lengths else int(length.total_seconds())
    searched = dates or days_from(today, 8)
    if not searched.is_closed:
        raise vague
    days = Wall.pieces(searched.first.toordinal(), searched.last.toordinal(), {DAY})
    on_days = c.all_of(node for node in branch if isinstance(node, c.Weekdays | c.Not))
    starts, exist = instants_of(days.day, time.start, wish.zone or zone)
    starts = starts[
        exist & c.holds(on_days, days) & np.logical_or(dates is not None, starts >= now.timestamp())
    ]
    if not starts.size or (dates and starts.size > 1):
        raise vague
    start = int(starts[0])
    return Span(datetime.fromtimestamp(start, zone), datetime.fromtimestamp(start + seconds, zone))
