"""The commented config, made from the schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from inspect import cleandoc
from textwrap import wrap
from typing import Any, Literal, get_args, get_origin

import tomlkit
from pydantic.fields import FieldInfo

from pliantd.config import Section, Settings

_HEADER = """\
# pliantd's settings. Only an account is required, and an edit applies within seconds.
# A key behind a "#" is not set: it shows the default or, where there is none, an example.
"""
# For the keys whose default shows nothing of how to write them.
_EXAMPLES: dict[str, object] = {
    "timezone": "Europe/Berlin",
    "accounts.password_command": ["pass", "show", "caldav"],
    "accounts.password_file": "~/.secrets/caldav",
    "accounts.addresses": ["alice@example.org"],
    "accounts.ca_file": "~/ca.pem",
    "calendars.target": "Personal",
    "calendars.busy": ["Personal", "work/Team"],
    "calendars.days_off": ["https://example.org/holidays.ics"],
    "schedule.never": ["12:00-13:00", "friday afternoon"],
    "schedule.max_per_day": "6h",
    "preferences.like": ["morning", "back to back"],
    "preferences.dislike": ["monday morning"],
    "learning.selection": "best-set",
    "people.address": "bob@example.org",
    "people.calendar": "work/Bob",
    "people.timezone": "America/New_York",
    "people.hours": "mon-fri 08:00-16:00",
    "people.like": ["morning"],
    "people.dislike": ["friday"],
    "rooms.calendar": "work/Room A",
    "daemon.on_error_command": ["notify-send", "pliantd"],
    "daemon.state_dir": "~/.local/state/pliantd",
}
_EXAMPLE_NAMES = {"accounts": "work", "people": "bob", "rooms": "Room A"}


@dataclass(frozen=True, slots=True)
class Key:
    name: str
    meaning: str
    default: object  # None if there is none that could be written down
    example: object
    required: bool


@dataclass(frozen=True, slots=True)
class Table:
    name: str  # empty for the top of the file
    meaning: str
    keys: tuple[Key, ...]
    named: bool = False  # there can be any number, as in [accounts.NAME]


def tables() -> Iterator[Table]:
    yield Table("", "", _keys("", Settings))
    for name, field in Settings.model_fields.items():
        if section := _section_in(field):
            meaning, named = cleandoc(section.__doc__ or ""), get_origin(field.annotation) is dict
            yield Table(name, meaning, _keys(name, section), named)


def as_toml(value: object) -> str:
    return str(tomlkit.item(value).as_string())


def commented_config(values: Mapping[str, Any]) -> str:
    """Those values, among every other key with its meaning."""
    blocks = [_HEADER]
    for table in tables():
        given = values.get(table.name, {}) if table.name else values
        if not table.named:
            blocks.append(_block(table, f"[{table.name}]" if table.name else "", given))
        elif given:
            blocks += [_block(table, _heading(table, name), given[name]) for name in given]
        else:
            shown = tuple(key for key in table.keys if key.example is not None)
            heading = f"# {_heading(table, _EXAMPLE_NAMES[table.name])}"
            blocks.append(_block(Table(table.name, table.meaning, shown), heading, {}))
    return "\n".join(blocks)


def _heading(table: Table, name: str) -> str:
    return f"[{table.name}.{tomlkit.key(name).as_string()}]"


def _block(table: Table, heading: str, given: Mapping[str, object]) -> str:
    lines = ["", heading, *_comment(table.meaning), ""] if heading else []
    for key in table.keys:
        lines += _comment(key.meaning)
        if key.name in given:
            lines += [f"{key.name} = {as_toml(given[key.name])}", ""]
        else:
            lines += [f"# {key.name} = {as_toml('' if key.example is None else key.example)}", ""]
    return "\n".join(lines)


def _comment(text: str) -> list[str]:
    return wrap(text, 100, initial_indent="## ", subsequent_indent="## ", break_on_hyphens=False)


def _section_in(field: FieldInfo) -> type[Section] | None:
    kinds = (field.annotation, *get_args(field.annotation))
    classes = (kind for kind in kinds if isinstance(kind, type) and not get_origin(kind))
    return next((kind for kind in classes if issubclass(kind, Section)), None)


def _keys(table: str, section: type[Section]) -> tuple[Key, ...]:
    keys = []
    for name, field in section.model_fields.items():
        if not _section_in(field):
            default = None if field.is_required() or field.default_factory else field.default
            default = None if default == [] else default
            meaning = field.description or ""
            if choices := _choices(field.annotation):
                meaning += f" Values: {', '.join(choices)}."
            example = _EXAMPLES.get(f"{table}.{name}".lstrip("."), default)
            keys.append(Key(name, meaning, default, example, field.is_required()))
    return tuple(keys)


def _choices(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return [f"`{choice}`" for choice in get_args(annotation)]
    return [choice for part in get_args(annotation) for choice in _choices(part)]
