"""The --timezone option."""

from collections.abc import Callable
from zoneinfo import ZoneInfo

import click
from click.decorators import FC

from pliantd.errors import ConfigError


def zone_option(meaning: str) -> Callable[[FC], FC]:
    return click.option("--timezone", type=_named_zone, metavar="ZONE", help=meaning)


def _named_zone(name: str) -> ZoneInfo:
    from pliantd.agenda import iana_zone

    if zone := iana_zone(name):
        return zone
    from pliantd.config import find_zone  # takes longer to import than a file takes to read

    try:
        return find_zone(name)
    except ConfigError as error:
        raise click.BadParameter(str(error)) from None
