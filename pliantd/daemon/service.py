"""One user's calendars, store and assistant, opened together. Commands and the daemon use it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Self

from pliantd.assistant import Assistant
from pliantd.daemon import locks
from pliantd.daemon.home import Home
from pliantd.daemon.mirror import Mirror, Progress
from pliantd.daemon.survey import Survey
from pliantd.daemon.tutor import Tutor
from pliantd.errors import ConfigError
from pliantd.store.database import storage_errors
from pliantd.store.state import Store

if TYPE_CHECKING:
    from httpx import BaseTransport


def utc_now() -> datetime:
    return datetime.now(UTC)


class Service:
    def __init__(
        self,
        home: Home,
        *,
        clock: Callable[[], datetime] = utc_now,
        transport: "BaseTransport | None" = None,
        progress: Progress | None = None,
    ) -> None:
        self.home, self.settings, self.clock = home, home.settings, clock
        if not self.settings.accounts:
            raise ConfigError(f"{home.config_path}: there is no account; run `pliantd init`")
        try:
            assistant = Assistant(self.settings)
        except ConfigError as error:
            raise ConfigError(f"{home.config_path}: {error}") from None
        self.scheduler = assistant.scheduler
        with self.turn(), ExitStack() as stack:
            self.store = stack.enter_context(closing(Store(home.state_dir)))
            mirror = Mirror(self.settings, home.state_dir, transport=transport, progress=progress)
            self.mirror = stack.enter_context(closing(mirror))
            self._opened = stack.pop_all()
        self._tutor = Tutor(assistant, self.mirror, self.store)

    def close(self) -> None:
        with self.turn():
            self._opened.close()

    @classmethod
    @contextmanager
    def open(cls, home: Home, progress: Progress | None = None) -> Iterator[Self]:
        """For a command: a running daemon waits until the block ends."""
        with closing(cls(home, progress=progress)) as service, service.turn():
            yield service

    @contextmanager
    def turn(self) -> Iterator[None]:
        with storage_errors(self.home.state_dir), locks.working(self.home.state_dir):
            yield

    @property
    def assistant(self) -> Assistant:
        """Taught with every choice and the history as last synced."""
        return self._tutor.taught(self.clock())

    def sync(self, *, verify: bool = False, read_only: bool = False) -> Survey:
        """Bring every calendar up to date. The options are those of `Mirror.refresh`."""
        now = self.clock()
        try:
            self.mirror.refresh(now, verify=verify, read_only=read_only)
        except Exception:
            self.disturb()
            raise
        if self.mirror.health.complete:
            self.store.note(calm_since=min(now, self.store.time("calm_since") or now))
        else:
            self.disturb()
        return Survey(
            self.settings,
            self.scheduler,
            self.mirror,
            self.store,
            self._tutor,
            now,
            verified=verify,
        )

    def disturb(self) -> None:
        """Restart every quiet period: the user may have been halfway through something."""
        self.store.note(calm_since=None)
