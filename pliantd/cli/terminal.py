"""Printing that keeps other people's text from steering the terminal."""

import json
import re
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "") -> None:
    click.echo(printable(text))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def console(*, stderr: bool = False) -> "Console":
    """For tables, colour and progress. It honours NO_COLOR and reads no markup in text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)
