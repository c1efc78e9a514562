"""A loopback proxy that puts an S3 server at a distance, and counts what passes.

It forwards bytes, and delays each by the same time however many are on their way. So it adds latency,
as a network does, and limits neither bandwidth nor the number of requests in flight.
It can also be told to go wrong.
"""

import asyncio
import re
import threading
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import cast

# Go sends a request only once it has the answer to the last, so a request line always begins a read.
REQUEST_LINE = re.compile(rb"(GET|HEAD|PUT|POST|DELETE) (/\S*) HTTP/1\.1\r\n")

EXPIRED = b"<Error><Code>ExpiredToken</Code><Message>The provided token has expired.</Message></Error>"


@dataclass
class Traffic:
    requests: Counter[str] = field(default_factory=Counter)  # by method, with LIST apart from GET
    downloaded: Counter[str] = field(default_factory=Counter)  # bytes of answers, by the first folder of the key


class Proxy:
    """Serves from a thread of its own. asyncio turns Nagle's algorithm off on every connection."""

    def __init__(self, target_port: int, delay: float, hold: str = "") -> None:
        """Uploads of a file named `hold` are never passed on, which keeps a sweep at that point."""
        self.target_port = target_port
        self.delay = delay
        self.hold = hold
        self.holding = threading.Event()
        self.keys_expired = False
        self.cut = False  # each request then loses its connection
        self.stalls = 0  # so many of the next answers stop in mid-body, and stay open
        self.traffic = Traffic()
        self.clients: set[Client] = set()
        self.loop = asyncio.new_event_loop()
        listening = self.loop.create_server(lambda: Client(self), "127.0.0.1", 0, backlog=1024)
        self.listener = self.loop.run_until_complete(listening)
        self.port: int = self.listener.sockets[0].getsockname()[1]
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self.shut_down)
        self.thread.join()
        self.loop.close()

    def shut_down(self) -> None:
        self.listener.close()
        for client in self.clients:
            client.transport.abort()
        # What is still on its way arrives first, and closes the connections to the server.
        self.loop.call_later(self.delay + 0.05, self.loop.stop)


class Client(asyncio.Protocol):
    """A connection from pcsweep. What it sends reaches the server after the delay."""

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        self.server: asyncio.Transport | None = None
        self.queue: deque[tuple[float, bytes]] = deque()  # with the time when each is due; b"" ends the connection
        self.folder = ""
        self.held = False
        self.stalled = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.proxy.clients.add(self)
        self.connecting = self.proxy.loop.create_task(self.connect())

    async def connect(self) -> None:
        loop = self.proxy.loop
        try:
            self.server, _ = await loop.create_connection(lambda: Server(self), "127.0.0.1", self.proxy.target_port)
        except OSError:
            self.transport.abort()
        self.deliver()

    def data_received(self, data: bytes) -> None:
        if line := REQUEST_LINE.match(data):
            self.begin_request(line[1].decode(), line[2].decode())
        if self.proxy.cut:
            self.transport.abort()
        elif line and self.proxy.keys_expired:
            self.transport.write(b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n" + EXPIRED)
            self.transport.write_eof()
            self.held = True
        elif not self.held:
            self.send_later(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self.proxy.clients.discard(self)
        self.send_later(b"")

    def begin_request(self, method: str, target: str) -> None:
        path, _, query = target.partition("?")
        key = path.split("/")[2:]  # after the bucket
        if method == "GET" and "list-type=" in query:
            method = "LIST"
        self.proxy.traffic.requests[method] += 1
        self.folder = key[0] if len(key) > 1 else "other"
        if self.proxy.hold and method in ("PUT", "POST") and key[-1:] == [self.proxy.hold]:
            self.held = True
            self.proxy.holding.set()

    def send_later(self, data: bytes) -> None:
        self.queue.append((self.proxy.loop.time() + self.proxy.delay, data))
        if len(self.queue) == 1:  # otherwise a delivery is already arranged
            self.deliver()

    def deliver(self) -> None:
        while self.server is not None and self.queue:
            due, data = self.queue[0]
            if due > self.proxy.loop.time():
                self.proxy.loop.call_at(due, self.deliver)
                return
            self.queue.popleft()
            if not data:
                self.server.close()
            elif not self.server.is_closing():
                self.server.write(data)


class Server(asyncio.Protocol):
    """A client's connection to the S3 server. Answers pass at once."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def data_received(self, data: bytes) -> None:
        client = self.client
        if client.transport.is_closing() or client.stalled:
            return
        has_body = not data.endswith(b"\r\n\r\n")
        if client.proxy.stalls > 0 and has_body:
            client.proxy.stalls -= 1
            client.stalled = True
            data = data[:-8]
        client.proxy.traffic.downloaded[client.folder] += len(data)
        client.transport.write(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.client.stalled:
            self.client.transport.close()
