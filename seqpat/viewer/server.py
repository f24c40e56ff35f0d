"""The session behind a port of this machine.

Any local program, and any site that the browser has open, can reach loopback. So a request must
carry the token, and name a loopback host: a site whose name resolves to 127.0.0.1 does not.
"""

import html
import json
import os
import secrets
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from seqpat.compute import log
from seqpat.errors import OptionError
from seqpat.plot.web.markup import document
from seqpat.viewer.session import Session

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")  # on any port, which a tunnel may change
_LONGEST_QUESTION = 4096  # bytes
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # where it lets two programs share a port

    def __init__(self, session: Session, port: int = 0) -> None:
        self.session, self.path = session, f"/?token={secrets.token_urlsafe(24)}"
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            problem = f"cannot listen on port {port}: {error.strerror}"
            raise OptionError(problem, "leave out `port` for a free one") from None

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.server_address[1]}{self.path}"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # the usual one asks DNS for the machine's name

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.debug("a request failed", exc_info=True)  # mostly that of a page which has gone


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30  # seconds that a connection may be silent
    disable_nagle_algorithm = True

    def _is_allowed(self) -> bool:
        host = self.headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        is_local = (name if port.isdecimal() else host) in _LOOPBACK
        if is_local and secrets.compare_digest(self.path.encode(), self.server.path.encode()):
            return True
        self._send(
            b"Open the address that seqpat view printed.\n", "text/plain", HTTPStatus.FORBIDDEN
        )
        return False

    def _send(self, body: bytes, kind: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(status)
        for key, value in (_HEADERS | {"Content-Type": kind, "Content-Length": len(body)}).items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        if self._is_allowed():
            page = document(self.server.session.title, {}).encode(errors="replace")
            self._send(page, "text/html; charset=utf-8")

    def do_POST(self) -> None:
        if not self._is_allowed():
            return
        try:
            if not 0 < (length := int(self.headers.get("Content-Length", 0))) <= _LONGEST_QUESTION:
                raise ValueError
            question = json.loads(self.rfile.read(length))
        except (ValueError, RecursionError):
            self._send(b"This is no question of the page.\n", "text/plain", HTTPStatus.BAD_REQUEST)
        else:
            self._send(self.server.session.answer(question), "application/octet-stream")

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing, as each line would hold the token."""


@contextmanager
def in_browser(address: str) -> Iterator[None]:
    """By way of a private file, since all users can read a browser's command line.

    Without a display nothing opens: a browser for the terminal would take it over.
    """
    screens = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    with TemporaryDirectory(prefix="seqpat-") as folder:
        if sys.platform in ("win32", "darwin") or any(map(os.environ.get, screens)):
            link, path = html.escape(address), Path(folder, "view.html")
            path.write_text(f'<meta http-equiv="refresh" content="0;url={link}">', "utf-8")
            Thread(target=webbrowser.open, args=(path.as_uri(),), daemon=True).start()
        yield
