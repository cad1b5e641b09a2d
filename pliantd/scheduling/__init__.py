"""Wishes, hard rules, free slots and relaxations. Pure: no network, disk or clock."""

from pliantd.scheduling.constraints import Times
from pliantd.scheduling.directives import Directives, read_directives
from pliantd.scheduling.moments import parse_moment
from pliantd.scheduling.problem import Problem
from pliantd.scheduling.scheduler import Scheduler
from pliantd.scheduling.situation import Availability
from pliantd.scheduling.wishes.meaning import parse_times
from pliantd.scheduling.wording import describe_span, mail_text

__all__ = [
    "Availability",
    "Directives",
    "Problem",
    "Scheduler",
    "Times",
    "describe_span",
    "mail_text",
    "parse_moment",
    "parse_times",
    "read_directives",
]
