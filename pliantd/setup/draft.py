"""The config while `init` works on it."""

import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from pliantd.assistant import Assistant
from pliantd.config import Settings, parse_settings
from pliantd.daemon.home import Home
from pliantd.errors import ConfigError
from pliantd.setup.files import write_whole
from pliantd.setup.template import commented_config


def checked_settings(home: Home) -> Settings:
    """With the wishes in them read, too."""
    settings = home.settings
    try:
        Assistant(settings)
    except ConfigError as error:
        raise ConfigError(f"{home.config_path}: {error}") from None
    return settings


class Draft:
    """A new config gets every key with its meaning. One that exists keeps all but what is set."""

    def __init__(self, home: Home) -> None:
        self.path = home.config_path.absolute()
        self._new = not self.path.exists()
        self._text = self._saved = ""
        if not self._new:
            checked_settings(home)  # a broken config is for the user to mend, not to be replaced
            self._text = self._saved = self.path.read_bytes().decode("utf-8-sig")
        self._document = tomlkit.parse(self._text)

    @property
    def settings(self) -> Settings:
        return parse_settings(self._text)

    @property
    def state_dir(self) -> Path:
        home = Home(self.path)
        home.settings = self.settings
        return home.state_dir

    def get(self, *keys: str) -> Any:
        """The value as it is written, or None."""
        value: Any = self._document.unwrap()
        for key in keys:
            value = value.get(_spelling(value, key))
            if value is None:
                break
        return value

    def set(self, keys: Sequence[str], value: object) -> None:
        """None removes the key. A value that cannot be used is a ConfigError, and is not set.

        The user's own file is not touched for a value that means what it says already.
        """
        if value == self.get(*keys):
            return
        document = tomlkit.parse(self._text)
        table: Any = document
        for key in keys[:-1]:
            table = table.setdefault(_spelling(table, key), {})
        if value is None:
            del table[_spelling(table, keys[-1])]
        else:
            table[_spelling(table, keys[-1])] = value
        text = document.as_string()
        try:
            Assistant(settings := parse_settings(text))  # it reads the wishes
        except ConfigError as error:
            raise ConfigError(str(error).removeprefix(f"{'.'.join(keys)}: ")) from None
        if self._new or settings != self.settings:
            self._document, self._text = document, text

    def save(self) -> Home:
        """Returns the home that reads what was saved."""
        text = commented_config(self._document.unwrap()) if self._new else self._text
        if text != self._saved:
            mode = 0o600 if self._new else stat.S_IMODE(self.path.stat().st_mode)
            write_whole(self.path, text, mode)
            self._saved = text
        return Home(self.path)


def _spelling(table: Any, key: str) -> str:
    """Keys count in any letter case."""
    return key if key in table else next((k for k in table if k.lower() == key), key)
