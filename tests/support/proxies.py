"""Real forward proxies on loopback, which relay only to loopback."""

import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    """Speaks HTTP (with CONNECT) and SOCKS5. Any host name stands for 127.0.0.1."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.seen = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        pass

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        client, seen = self.request, self.server.seen
        data = client.recv(65536)
        if data[0] == 5:
            client.sendall(b"\5\0")
            port, data = int.from_bytes(client.recv(512)[-2:]), b""
            seen.append(f"SOCKS {port}")
            client.sendall(b"\5\0\0\1" + bytes(6))
        elif data.startswith(b"CONNECT"):
            port, data = int(data.split()[1].rpartition(b":")[2]), b""
            seen.append(f"CONNECT {port}")
            client.sendall(b"HTTP/1.1 200 Connected\r\nContent-Type: text/plain\r\n\r\n")
        else:
            port = urlsplit(data.split()[1].decode()).port
        with socket.create_connection(("127.0.0.1", port)) as server:
            while True:
                if data.startswith(b"GET http://"):
                    url = data.split()[1]
                    seen.append(f"GET {url.decode()}")
                    data = data.replace(url, b"/" + url.split(b"/", 3)[3], 1)
                server.sendall(data)
                ready = select.select([client, server], [], [], 10)[0]
                if not ready or not (data := ready[0].recv(65536)):
                    return
                if ready[0] is server:
                    client.sendall(data)
                    data = b""
