"""A proxy on loopback through which every connection of one visit passes.

Playwright's routes see neither redirects nor sockets, and a check made before connecting can be fooled
by a name that changes its address. Here the address that is checked is the address that is dialled.
TLS passes through untouched.
"""

from __future__ import annotations

import asyncio
import os
import socket
import threading
from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from typing import TypeVar
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from extraction.fetch import address_policy, socks
from extraction.fetch.address_policy import Boundary, ForbiddenAddressError, Zone, ordinary, zone_of
from extraction.fetch.options import check_proxy
from extraction.page import MAX_PAGE_BYTES, FetchError, FetchOptions

MAX_VISIT_BYTES = 10 * MAX_PAGE_BYTES
_NEXT_ADDRESS_SECONDS = 4
_HOP_HEADERS = (b"connection:", b"keep-alive:", b"proxy-")

_T = TypeVar("_T")
_Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def in_background(function: Callable[[], _T]) -> Future[_T]:
    """Run in a thread that nothing waits for: a name look-up cannot be cancelled."""
    future: Future[_T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def endpoint_of(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme in ("https", "wss") else 80)


class Gateway:
    def __init__(self, url: str, options: FetchOptions) -> None:
        self.url, self.address = url, ""
        self._boundary = Boundary(url, other_hosts=options.other_hosts)
        self._proxy = _parse_proxy(options.proxy) if options.proxy else None
        self._link_local = options.link_local
        self._failures: dict[tuple[str, int], str] = {}
        self._open: dict[asyncio.Task[None], tuple[str, int] | None] = {}
        self._abandoned: set[tuple[str, int]] = set()
        self._bytes_left = MAX_VISIT_BYTES

    @asynccontextmanager
    async def serving(self, listener: socket.socket | None = None) -> AsyncIterator[Gateway]:
        server = await asyncio.start_server(
            self._accept, sock=listener or socket.create_server(("127.0.0.1", 0))
        )
        self.address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        try:
            yield self
        finally:
            server.close()
            for task in self._open:
                task.cancel()
            await asyncio.gather(*self._open, return_exceptions=True)

    def failure(self, url: str) -> str | None:
        """Why no connection was made for this URL. The client itself only sees it close."""
        return self._failures.get(endpoint_of(url))

    def abandon(self, url: str) -> None:
        """Stop waiting for this URL's server, now and for the rest of the visit."""
        endpoint = endpoint_of(url)
        self._abandoned.add(endpoint)
        for task, connected_to in self._open.items():
            if connected_to == endpoint:
                task.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._open[task] = None
        task.add_done_callback(self._open.pop)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
            request, *headers = await _read_head(reader)
            method, target, version = request.decode("latin-1").split(" ")
            url = f"https://{target}" if method == "CONNECT" else target
            endpoint = endpoint_of(url)
            if endpoint in self._abandoned or (task := asyncio.current_task()) is None:
                return
            self._open[task] = endpoint
            try:
                (far_reader, far_writer), proxy = await self._connect(url)
                try:
                    if method == "CONNECT":
                        if proxy:
                            far_writer.write(_head(request, [b"Host: " + target.encode(), *_login(proxy)]))
                            _check_proxy((await _read_head(far_reader))[0], tunnel=True)
                        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    else:
                        path = target if proxy else "/" + target.partition("//")[2].partition("/")[2]
                        line = f"{method} {path} {version}".encode("latin-1")
                        far_writer.write(_head(line, [*_for_one_use(headers), *_login(proxy)]))
                    await self._relay((reader, writer), (far_reader, far_writer), method != "CONNECT")
                finally:
                    far_writer.close()
            except (FetchError, ForbiddenAddressError) as error:
                self._failures[endpoint] = str(error)

    async def _connect(self, url: str) -> tuple[_Stream, SplitResult | None]:
        host, port = endpoint_of(url)
        addresses = await asyncio.wrap_future(in_background(lambda: self._boundary.admit(url)))
        if not self._link_local:
            ordinary(host, addresses)
        if proxy := self._proxy or _ambient_proxy(url, addresses):
            is_socks = proxy.scheme.startswith("socks")
            proxy_port = proxy.port or (1080 if is_socks else endpoint_of(proxy.geturl())[1])
            stream = await self._dial_proxy(proxy, proxy_port)
            if not is_socks:
                return stream, proxy
            # With socks5h the proxy looks the name up.
            checked = (
                sorted(addresses, key=lambda address: ":" in address) if proxy.scheme == "socks5" else []
            )
            try:
                await socks.connect(*stream, proxy, next(iter(checked), host), port)
            except BaseException:
                stream[1].close()
                raise
            return stream, None
        return await _dial(addresses, port, f"{host}:{port}"), None

    async def _dial_proxy(self, proxy: SplitResult, port: int) -> _Stream:
        host = proxy.hostname or ""
        addresses = await asyncio.wrap_future(in_background(lambda: address_policy.resolve(host)))
        if proxy is self._proxy and not self._link_local:
            ordinary(host, addresses)
        return await _dial(
            addresses, port, f"the proxy at {host}:{port}", host if proxy.scheme == "https" else None
        )

    async def _relay(self, near: _Stream, far: _Stream, plain_http: bool) -> None:
        sending = asyncio.create_task(self._copy(near[0], far[1]))
        sending.add_done_callback(lambda _: far[1].close())
        try:
            while plain_http:
                status, *headers = await _read_head(far[0])
                _check_proxy(status, tunnel=False)
                near[1].write(_head(status, _for_one_use(headers)))
                plain_http = status[9:10] == b"1"  # An interim reply; the real one follows.
            await self._copy(far[0], near[1])
        finally:
            sending.cancel()

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while self._bytes_left > 0 and (data := await reader.read(1 << 16)):
                self._bytes_left -= len(data)
                writer.write(data)
                await writer.drain()


async def _dial(addresses: list[str], port: int, what: str, tls_name: str | None = None) -> _Stream:
    cause = "its name has no address"
    for address in addresses:
        try:
            async with asyncio.timeout(None if address == addresses[-1] else _NEXT_ADDRESS_SECONDS):
                return await asyncio.open_connection(
                    address, port, ssl=bool(tls_name) or None, server_hostname=tls_name
                )
        except OSError as error:
            cause = _cause(error)
    raise FetchError(f"Cannot connect to {what}: {cause}.")


async def _read_head(reader: asyncio.StreamReader) -> list[bytes]:
    lines: list[bytes] = []
    while line := (await reader.readuntil(b"\n")).rstrip(b"\r\n"):
        lines.append(line)
        if len(lines) > 500:
            raise ValueError("Too many headers.")
    return lines or [b""]


def _head(first: bytes, headers: list[bytes]) -> bytes:
    return b"\r\n".join([first, *headers, b"", b""])


def _for_one_use(headers: list[bytes]) -> list[bytes]:
    """A client would reuse its connection to a proxy for another host, which would then go unchecked."""
    return [*(line for line in headers if not line.lower().startswith(_HOP_HEADERS)), b"Connection: close"]


def _check_proxy(status_line: bytes, tunnel: bool) -> None:
    status = status_line[9:12].decode("latin-1")
    if status == "407":
        raise FetchError("The proxy refused the user name and password (HTTP 407).")
    if tunnel and not status.startswith("2"):
        raise FetchError(f"The proxy refused the connection (HTTP {status}).")


def _login(proxy: SplitResult | None) -> list[bytes]:
    if proxy is None or proxy.username is None:
        return []
    secret = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
    return [b"Proxy-Authorization: Basic " + b64encode(secret.encode())]


def _parse_proxy(proxy: str) -> SplitResult:
    try:
        return check_proxy(proxy)
    except ValueError as error:
        raise FetchError(str(error)) from None


def _ambient_proxy(url: str, addresses: list[str]) -> SplitResult | None:
    """The machine's own proxy setting, which is for the outside world."""
    proxy = getproxies().get(urlsplit(url).scheme)
    if not proxy or any(zone_of(address) != Zone.PUBLIC for address in addresses):
        return None
    return None if proxy_bypass(endpoint_of(url)[0]) else _parse_proxy(proxy)


def _cause(error: OSError) -> str:
    plain = type(error).__module__ == "builtins" and error.errno
    return (os.strerror(error.errno or 0) if plain else error.strerror or "no answer").lower()
