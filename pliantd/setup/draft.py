"""The config while `init` works on it."""

import stat
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from pliantd.assistant import Assistant
from pliantd.config import Settings, parse_settings
from pliantd.daemon.home import Home
from pliantd.errors import ConfigError
from pliantd.setup.template import commented_config
from pliantd.store.files import file_errors, write_whole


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
        with file_errors("read", self.path):
            self._new = not self.path.exists()
        self._text = self._saved = ""
        if not self._new:
            checked_settings(home)  # a broken config is for the user to mend, not to be replaced
            text = self.path.read_bytes().decode("utf-8-sig")
            # tomlkit can put a new key on a last line that has no end.
            self._text = self._saved = text.removesuffix("\n") + "\n"

    @property
    def settings(self) -> Settings:
        return self.read(self._text)

    def read(self, text: str) -> Settings:
        """As if that were the config."""
        return parse_settings(text, self.path.parent)

    @property
    def state_dir(self) -> Path:
        home = Home(self.path)
        home.settings = self.settings
        return home.state_dir

    def get(self, *keys: str) -> Any:
        """The value as it is written, or None."""
        value: Any = tomllib.loads(self._text)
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
        text = _put(tomlkit.parse(self._text), keys, value).as_string()
        if not _says(text, _put(tomllib.loads(self._text), keys, value)):
            raise ConfigError(
                f"cannot set {'.'.join(keys)} in {self.path} as it is laid out; "
                "write its dotted keys as [tables]"
            )
        try:
            Assistant(settings := self.read(text))  # it reads the wishes
        except ConfigError as error:
            raise ConfigError(str(error).removeprefix(f"{'.'.join(keys)}: ")) from None
        if self._new or settings != self.settings:
            self._text = text

    def save(self) -> Home:
        """Returns the home that reads what was saved."""
        text = commented_config(tomllib.loads(self._text)) if self._new else self._text
        if text != self._saved:
            mode = 0o600 if self._new else stat.S_IMODE(self.path.stat().st_mode)
            write_whole(self.path, text, mode)
            self._saved = text
        return Home(self.path)


def _put(document: Any, keys: Sequence[str], value: object) -> Any:
    table = document
    for key in keys[:-1]:
        table = table.setdefault(_spelling(table, key), {})
    if value is None:
        del table[_spelling(table, keys[-1])]
    else:
        table[_spelling(table, keys[-1])] = value
    return document


def _says(text: str, values: object) -> bool:
    """Among dotted keys, tomlkit can put a new table where it swallows the lines that follow."""
    try:
        return tomllib.loads(text) == values
    except tomllib.TOMLDecodeError:
        return False


def _spelling(table: Any, key: str) -> str:
    """Keys count in any letter case."""
    return key if key in table else next((k for k in table if k.lower() == key), key)
