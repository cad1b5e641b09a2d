"""Any httpx handler as a server on a loopback port, for tests that need real sockets."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

_METHODS = ("GET", "PUT", "POST", "DELETE", "MOVE", "PROPFIND", "PROPPATCH", "REPORT", "MKCALENDAR")


@contextmanager
def serving(handle):
    """Yields the base URL. A response that overstates its Content-Length is a cut reply."""

    def answer(handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        headers = handler.headers.items()
        response = handle(
            httpx.Request(handler.command, url + handler.path[1:], headers=headers, content=body)
        )
        handler.send_response(response.status_code)
        for name, value in response.headers.multi_items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(response.read())

    methods = {f"do_{method}": answer for method in _METHODS}
    kind = type("Handler", (BaseHTTPRequestHandler,), methods | {"log_message": lambda *_: None})
    with ThreadingHTTPServer(("127.0.0.1", 0), kind) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
