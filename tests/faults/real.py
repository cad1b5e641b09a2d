"""A real server behind a proxy that can be made to fail, and `pliantd run` as a real process."""

import logging
import subprocess
import sys
import threading
import time
import traceback
from contextlib import contextmanager
from datetime import timedelta
from socketserver import BaseServer
from unittest.mock import patch

import httpx

from tests.servers.loopback import serving

WRITES = ("PUT", "DELETE", "MOVE")
POLL = timedelta(seconds=15)
QUICK = 'poll = "0.1s"\nquiet_period = "0.3s"'
_ABOUT_THE_BODY = ("content-encoding", "content-length", "transfer-encoding")


def run_for(watcher, desk, duration=POLL):
    for _ in range(duration // POLL):
        desk.now += POLL
        watcher.tick()


def errors_in(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]


class Proxy:
    """`intercept` gets each request in place of `forward`, and may call that."""

    def __init__(self, client, upstream):
        self._client, self._upstream = client, httpx.URL(upstream)
        self.intercept = None
        self.requests, self.created = [], []

    def handle(self, request):
        if len(request.content) < int(request.headers.get("Content-Length", 0)):
            raise ConnectionError("the sender was killed in mid-request")
        self.requests.append(request)
        return (self.intercept or self.forward)(request)

    def forward(self, request):
        url = self._upstream.copy_with(raw_path=request.url.raw_path)
        reply = self._client.request(
            request.method, url, headers=request.headers, content=request.content
        )
        if request.method == "PUT" and "If-None-Match" in request.headers and reply.is_success:
            self.created.append(request.url.path)
        kept = {k: v for k, v in reply.headers.items() if k not in _ABOUT_THE_BODY}
        return httpx.Response(reply.status_code, headers=kept, content=reply.content)


def _report_unless_disconnected(*_):
    if not isinstance(sys.exception(), ConnectionError):
        traceback.print_exc()


@contextmanager
def behind_proxy(server):
    """From here on the server's config leads pliantd through the proxy. Its apps go direct."""
    _ = server.alice
    with httpx.Client(trust_env=False, timeout=60) as client:
        proxy = Proxy(client, server.url)
        quiet_about_kills = patch.object(BaseServer, "handle_error", _report_unless_disconnected)
        with serving(proxy.handle) as server.url, quiet_about_kills:
            yield proxy


class Process:
    """`pliantd run --verbose`, with its log."""

    def __init__(self, desk, *options):
        command = [sys.executable, "-m", "pliantd", "--config", desk.config, "run", "-v", *options]
        self.popen = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, umask=0
        )
        self.lines = []
        self._reader = threading.Thread(target=self.lines.extend, args=[self.popen.stderr])
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.popen.kill()
        self.wait()
        self.popen.stderr.close()
        assert "Traceback" not in self.log and "internal error" not in self.log, self.log

    @property
    def log(self):
        return "".join(self.lines)

    def wait(self):
        self._reader.join()
        return self.popen.wait()

    def until(self, holds):
        """Whether that came about while the process lived."""
        deadline = time.monotonic() + 120
        while self.popen.poll() is None:
            if holds():
                return True
            assert time.monotonic() < deadline, self.log
            time.sleep(0.1)
        return False
