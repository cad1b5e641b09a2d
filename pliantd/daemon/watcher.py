"""What happens at each tick of the timer: config edits, sleep, back-off and alerts."""

import logging
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from pliantd.daemon.cycle import Cycle
from pliantd.daemon.home import Home
from pliantd.daemon.service import Service
from pliantd.dav.errors import AuthError
from pliantd.errors import ConfigError, PliantError

log = logging.getLogger(__name__)

_LONGEST_BACK_OFF = timedelta(minutes=5)
_ALERT_AFTER = timedelta(hours=1)
_TIMER_SLACK = timedelta(seconds=2)


class Watcher:
    def __init__(self, home: Home, open_service: Callable[[Home], Service] = Service) -> None:
        self._open_service = open_service
        self._config_stamp = _stamp(home)
        self.cycle = Cycle(open_service(home))
        self.errors: list[str] = []
        self._last_tick: datetime | None = None
        self._failing_since: datetime | None = None
        self._retry_at: datetime | None = None
        self._alerted = False

    @property
    def service(self) -> Service:
        return self.cycle.service

    def close(self) -> None:
        self.service.close()

    def tick(self) -> None:
        now = self.service.clock()
        try:
            self._follow_config()
            if self._retry_at is None or now >= self._retry_at:
                self._poll(now)
        except PliantError as error:
            self._note_errors([error], now)
            assert self._failing_since
            # Waiting as long as it has failed doubles the wait each time.
            self._retry_at = now + min(now - self._failing_since, _LONGEST_BACK_OFF)
            with suppress(PliantError), self.service.turn():  # the disk may be what failed
                self.service.store.note(errors=self.errors)
        self._last_tick = self.service.clock()

    def _poll(self, now: datetime) -> None:
        self._retry_at = None
        with self.service.turn():
            if self._slept(now):
                self.service.disturb()
                self.cycle.hurry()
            if self.cycle.poll():
                _ = self.service.assistant  # learn now, rather than when a request is waiting
        self._note_errors(self.service.mirror.health.errors, now)

    def _slept(self, now: datetime) -> bool:
        longest_gap = 2 * self.service.settings.daemon.poll + _TIMER_SLACK
        return self._last_tick is None or not timedelta(0) <= now - self._last_tick <= longest_gap

    def _follow_config(self) -> None:
        if (stamp := _stamp(self.service.home)) == self._config_stamp:
            return
        self._config_stamp, self._retry_at = stamp, None
        try:
            edited = self._open_edited(Home(self.service.home.config_path))
        except ConfigError as error:
            log.error("%s; keeping the last good config", error)
            self.cycle.config_trouble = str(error)
            self.cycle.hurry()
            return
        previous, self.cycle = self.service, Cycle(edited)
        previous.close()
        log.info("config reloaded")

    def _open_edited(self, home: Home) -> Service:
        if home.state_dir != self.service.home.state_dir:
            raise ConfigError("daemon.state_dir has changed; restart pliantd to use it")
        service = self._open_service(home)
        try:
            with service.turn():
                service.sync()  # a calendar's name is only known to be wrong once it is looked up
        except ConfigError:
            service.close()
            raise
        except PliantError:
            pass  # not the config's fault, as far as can be told; the next poll reports it
        return service

    def _note_errors(self, errors: Sequence[PliantError], now: datetime) -> None:
        messages = [str(error) for error in errors]
        for message in messages:
            if message not in self.errors:
                log.error("%s", message)
        if self.errors and not messages:
            log.info("syncing again")
        self.errors = messages
        if not errors:
            self._failing_since, self._alerted = None, False
            return
        self._failing_since = self._failing_since or now
        refused = [error for error in errors if isinstance(error, AuthError)]
        if not self._alerted and (refused or now - self._failing_since >= _ALERT_AFTER):
            self._alerted = True
            _alert(self.service.settings.daemon.on_error_command, str((refused or errors)[0]))


def _stamp(home: Home) -> bytes | None:
    try:
        return home.config_path.read_bytes()
    except OSError:
        return None


def _alert(command: Sequence[str], message: str) -> None:
    if not command:
        return
    try:
        subprocess.run([*command, message], stdin=subprocess.DEVNULL, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        log.error("daemon.on_error_command failed: %s", error)
