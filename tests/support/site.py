"""A real HTTP server on loopback that can also stall, hang up and lie."""

import socketserver
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass
class Answer:
    body: bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict = field(default_factory=dict)  # a value may be text, bytes or a list of them
    delay: float = 0
    raw: bytes | None = None  # sent in place of all the above, before hanging up


@dataclass
class Asked:
    path: str
    headers: dict
    count: int  # of requests for this path, this one included
    at: float


HANG_UP = Answer(raw=b"")


def html(markup="", content_type="text/html; charset=utf-8", status=200, delay=0, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    body = markup.encode() if isinstance(markup, str) else markup
    return Answer(body, status, ({"Content-Type": content_type} if content_type else {}) | named, delay)


def anchors(*hrefs):
    return "<title>Page</title>" + " ".join(f'<a href="{href}">to {href}</a>' for href in hrefs)


def links(*hrefs, **more):
    return html(anchors(*hrefs), **more)


def redirect(location, status=302, **more):
    return html(status=status, Location=location, **more)


def robots(rules):
    return html(rules, "text/plain")


class Site(socketserver.ThreadingTCPServer):
    """`routes` maps a path, or "*", to an Answer or to a function from Asked to one."""

    daemon_threads = allow_reuse_address = True
    request_queue_size = 256

    def __init__(self, routes, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.routes, self.log, self.counts = routes, [], {}
        self.port = self.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"
        self.url = self.origin + "/"
        self.busy = self.most_at_once = self.bytes_sent = 0
        self.connections, self.lock = set(), threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __truediv__(self, path):
        return self.origin + path

    @property
    def paths(self):
        """What was asked for, in order, robots.txt aside."""
        return [asked.path for asked in self.log if asked.path != "/robots.txt"]

    def gaps(self, prefix="/"):
        times = sorted(asked.at for asked in self.log if asked.path.startswith(prefix))
        return [later - earlier for earlier, later in zip(times, times[1:], strict=False)]  # noqa: RUF007

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # clients hang up when they like
            super().handle_error(request, client_address)

    def close(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            self.shutdown_request(connection)


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        site = self.server
        site.connections.add(self.request)
        while line := self.rfile.readline():
            path, lines = line.decode("latin-1").split()[1], iter(self.rfile.readline, b"\r\n")
            pairs = [line.decode().partition(":") for line in takewhile_any(lines)]
            with site.lock:
                count = site.counts[path] = site.counts.get(path, 0) + 1
                asked = Asked(path, {name.lower(): value.strip() for name, _, value in pairs}, count, time.monotonic())
                site.log.append(asked)
                site.busy += 1
                site.most_at_once = max(site.most_at_once, site.busy)
            fallback = html("not found", status=404) if path == "/robots.txt" else site.routes.get("*")
            route = site.routes.get(path) or fallback or html("not found", status=404)
            answer = route(asked) if callable(route) else route
            time.sleep(answer.delay)
            with site.lock:
                site.busy -= 1
            if not self.send(answer):
                return

    def send(self, answer):
        if answer.raw is not None:
            self.wfile.write(answer.raw)
            return False
        is_whole = isinstance(answer.body, bytes)
        framing = {"Content-Length": str(len(answer.body))} if is_whole else {"Connection": "close"}
        head = f"HTTP/1.1 {answer.status} Whatever\r\n".encode()
        for name, values in (framing | answer.headers).items():
            for value in values if isinstance(values, list) else [values]:
                head += name.encode() + b": " + (value if isinstance(value, bytes) else value.encode()) + b"\r\n"
        self.wfile.write(head + b"\r\n")
        for chunk in [answer.body] if is_whole else answer.body:
            self.wfile.write(chunk)
            self.server.bytes_sent += len(chunk)
        return is_whole


def takewhile_any(lines):
    """A client that hangs up within its headers gives empty lines for ever."""
    for line in lines:
        if not line:
            return
        yield line
