"""Where one user's config and state lie."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from pliantd.errors import ConfigError

if TYPE_CHECKING:
    from pliantd.config import Settings


class Home:
    def __init__(self, config_path: Path | None = None) -> None:
        self.config_path = config_path or platformdirs.user_config_path("pliantd") / "config.toml"

    @cached_property
    def settings(self) -> "Settings":
        from pliantd.config import parse_settings

        try:
            text = self.config_path.read_text(encoding="utf-8")
            return parse_settings(text, self.config_path.absolute().parent)
        except FileNotFoundError:
            raise ConfigError(f"no config at {self.config_path}; run `pliantd init`") from None
        except OSError as error:
            raise ConfigError(f"cannot read {self.config_path}: {error.strerror}") from None
        except UnicodeDecodeError:
            raise ConfigError(f"{self.config_path} is not UTF-8; save it as UTF-8") from None
        except ConfigError as error:
            raise ConfigError(f"{self.config_path}: {error}") from None

    @property
    def state_dir(self) -> Path:
        return self.settings.daemon.state_dir or platformdirs.user_state_path("pliantd")
