"""A relay on loopback in front of a Postgres server. It counts round trips, and can be cut."""

import select
import socket
import socketserver
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

_DELAY_SECONDS = 0.02
_GOODBYE = b"X\0\0\0\4"  # has no answer


class Relay(socketserver.ThreadingTCPServer):
    """A round trip is a request, or several, that the client sends after it has had an answer.

    While counting, answers are held back, so that requests that do not wait for one arrive first.
    """

    daemon_threads = True

    def __init__(self, url: str) -> None:
        super().__init__(("127.0.0.1", 0), _Link)
        parts = urlsplit(url)
        login, at, _ = parts.netloc.rpartition("@")
        self.target = parts.hostname, parts.port or 5432
        self.url = parts._replace(netloc=f"{login}{at}127.0.0.1:{self.server_address[1]}").geturl()
        self.trips, self.delay, self.down = 0, 0.0, False
        self.clients: set[socket.socket] = set()

    def count(self, action) -> int:
        self.trips, self.delay = 0, _DELAY_SECONDS
        action()
        self.delay = 0.0
        return self.trips

    def cut(self) -> None:
        """Drop every connection, and each new one until `down` is cleared."""
        self.down = True
        for client in list(self.clients):
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)


class _Link(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        relay, client = self.server, self.request
        relay.clients.add(client)
        with suppress(OSError), socket.create_connection(relay.target) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answered, last_request = True, 0.0
            while not relay.down:
                holding = max(last_request + relay.delay - time.monotonic(), 0)
                ends = [client] if holding else [client, server]
                for source in select.select(ends, [], [], holding or None)[0][:1]:
                    if not (data := source.recv(2**20)):
                        return
                    if source is client:
                        relay.trips += answered and data != _GOODBYE
                        last_request = time.monotonic()
                    answered = source is server
                    (client if answered else server).sendall(data)


@contextmanager
def relayed(url: str) -> Iterator[Relay]:
    with Relay(url) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield relay
        finally:
            relay.cut()
            relay.shutdown()
