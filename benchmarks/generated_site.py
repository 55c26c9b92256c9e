"""A site of numbered pages with 20 links each, on 127.0.0.1 and the addresses after it."""

import asyncio
import sys

import uvloop

from tests.support.servers import Server

LINKS = 20
WORDS = "Some words about it. " * 20


class GeneratedSite(Server):
    def __init__(self, pages, hosts=1, delay_seconds=0.0, extra_page=False):
        super().__init__()
        launch = f"import sys; sys.path[:0] = {sys.path!r}; from {__name__} import main; main(*sys.argv[1:])"
        self.command = [
            sys.executable,
            "-c",
            launch,
            *map(str, (self.port, pages, hosts, delay_seconds, int(extra_page))),
        ]
        self.urls = [f"http://{address}:{self.port}/catalogue/item-0.html" for address in addresses(hosts)]


def addresses(count):
    return [f"127.0.{number // 250}.{number % 250 + 1}" for number in range(count)]


def answer(path, pages, extra_page):
    if not path.startswith(b"/catalogue/"):
        return b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
    number = int(path[len(b"/catalogue/item-") : -len(b".html")])
    children = [(number * 10 + step) % pages for step in range(1, 11)]
    scattered = [(number + 1) * step * 2654435761 % 4294967291 % pages for step in range(1, LINKS - 9)]
    scattered += [pages] * (extra_page and number == 5)
    links = "".join([f'<li><a href="item-{other}.html">Item {other}</a>' for other in children + scattered])
    body = f"<!DOCTYPE html><title>Item {number}</title><h1>Item {number}</h1><p>{WORDS}<ul>{links}</ul>"
    head = f'Content-Type: text/html\r\nETag: "{number}"\r\nContent-Length: {len(body)}'
    return f"HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}".encode()


def main(port, pages, hosts, delay, extra_page):
    pages, delay, extra_page = int(pages), float(delay), int(extra_page)

    class Connection(asyncio.Protocol):
        def connection_made(self, transport):
            self.send = lambda data: transport.is_closing() or transport.write(data)

        def data_received(self, request):
            data = answer(request.split(b" ", 2)[1], pages, extra_page)
            asyncio.get_running_loop().call_later(delay, self.send, data) if delay else self.send(data)

    async def serve():
        server = await asyncio.get_running_loop().create_server(Connection, addresses(int(hosts)), int(port))
        await server.serve_forever()

    uvloop.run(serve())
