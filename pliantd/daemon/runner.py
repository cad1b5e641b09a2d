"""The long-running process: the timer, signals, and the watchdog."""

import logging
import os
import signal
import threading
import time
import traceback
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from pliantd.daemon import systemd
from pliantd.daemon.mirror.memory import release_memory, stay_small
from pliantd.daemon.watcher import Watcher

log = logging.getLogger(__name__)

_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}
_HUNG_AFTER_SECONDS = 3600  # well beyond a first sync of the largest calendar
_STOP_WITHIN_SECONDS = 3
_MORE_THAN_A_POLL_CPU_SECONDS = 0.02


class Runner:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._timer = BackgroundScheduler(
            timezone=UTC, executors={"default": ThreadPoolExecutor(1)}
        )
        self._ticking = threading.Lock()
        self._tick_began = time.monotonic()
        self._status = ""

    def run(self) -> None:
        """Until SIGTERM or SIGINT."""
        stay_small()
        stop = threading.Event()
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: stop.set())
        self._timer.add_job(
            self._tick,
            "interval",
            seconds=self._poll_seconds,
            id="tick",
            next_run_time=datetime.now(UTC),
            coalesce=True,
            misfire_grace_time=None,
        )
        systemd.notify("READY=1")
        log.info("started; looking for requests every %g s", self._poll_seconds)
        self._timer.start()
        while not stop.wait(systemd.watchdog_interval()):
            hung = time.monotonic() - self._tick_began > _HUNG_AFTER_SECONDS
            if not (self._ticking.locked() and hung):
                systemd.notify("WATCHDOG=1")
        self._stop()

    @property
    def _poll_seconds(self) -> float:
        return self._watcher.service.settings.daemon.poll.total_seconds()

    def _tick(self) -> None:
        if not self._ticking.acquire(blocking=False):
            return  # stopping
        self._tick_began, poll, cpu = time.monotonic(), self._poll_seconds, time.process_time()
        try:
            self._watcher.tick()
        except Exception as error:
            # Without its message, which may quote an event.
            places = "".join(traceback.format_tb(error.__traceback__))
            log.error("internal error %s; please report it\n%s", type(error).__name__, places)
        finally:
            self._ticking.release()
        if time.process_time() - cpu > _MORE_THAN_A_POLL_CPU_SECONDS:
            release_memory()
        if self._poll_seconds != poll:
            self._timer.reschedule_job("tick", trigger="interval", seconds=self._poll_seconds)
        status = "; ".join(self._watcher.errors) or "Watching for requests"
        if status != self._status:
            self._status = status
            systemd.notify(f"STATUS={' '.join(status.split())}")

    def _stop(self) -> None:
        systemd.notify("STOPPING=1")
        self._timer.shutdown(wait=False)
        finished = self._ticking.acquire(timeout=_STOP_WITHIN_SECONDS)
        log.info("stopped")
        if not finished:
            os._exit(0)  # waiting on a server; the write log makes it safe to stop anywhere
        self._watcher.close()
