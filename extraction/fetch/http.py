"""One HTTP exchange: verified TLS, a capped body, and what the reply's headers mean."""

from __future__ import annotations

import asyncio
import re
import ssl
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime

import httpx

from extraction import formats
from extraction.fetch import cookies
from extraction.fetch.proxy import Gateway, endpoint_of
from extraction.fetch.secrets import Credentials
from extraction.fetch.tls import TLS_ADVICE, complete_chain, load_roots, tls_context
from extraction.page import USER_AGENT, Cookie, FetchError, FetchOptions, Page, check_size, size_limit

MAX_REDIRECTS = 10


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: httpx.Headers
    content: bytes
    """With any compression undone."""

    @property
    def is_redirect(self) -> bool:
        return self.status in (301, 302, 303, 307, 308) and "location" in self.headers

    @property
    def challenge(self) -> str:
        """The header by which a firewall says that this reply is its test, whatever the status."""
        for name in ("x-amzn-waf-action", "cf-mitigated"):
            if (value := self.headers.get(name, "").lower()) in ("challenge", "captcha"):
                return f"{name}: {value}"
        return ""

    @property
    def kind(self) -> str:
        """The type to read it as. An error is a page, whatever was asked for."""
        if self.status >= 300 or self.challenge:
            return formats.HTML
        message = Message()
        message["content-disposition"] = self.headers.get("content-disposition", "")
        name = message.get_filename() or httpx.URL(self.url).path
        return formats.type_of(self.headers.get("content-type"), name)

    @property
    def retry_after(self) -> float | None:
        return retry_after(self.headers.get("retry-after"), _http_date(self.headers.get("date", "")))

    @property
    def etag(self) -> str:
        """Only a strong one, since a weak one may stay while the figures change."""
        value = self.headers.get("etag", "")
        return value if re.fullmatch(r'"[!#-~]{1,198}"', value) else ""

    def to_page(self) -> Page:
        url = str(httpx.URL(self.url).copy_with(userinfo=b""))
        page = Page.from_bytes(self.content, self.kind, url, self.headers.get("content-type", ""))
        if page.content_type != formats.HTML:
            link = httpx.Response(200, headers={"link": self.headers.get("link", "").encode()}).links.get(
                "next"
            )
            page = replace(page, next_url=link["url"] if link else "")
        return replace(page, status=self.status, retry_after=self.retry_after, challenge=self.challenge)


def retry_after(value: str | None, now: datetime | None = None) -> float | None:
    """A Retry-After header in seconds. Pass the server's own time as `now`, in case its clock is wrong."""
    value = (value or "").strip()
    if re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]+)?", value):
        return float(value)
    moment = _http_date(value)
    return max(0.0, (moment - (now or datetime.now(UTC))).total_seconds()) if moment else None


def _http_date(value: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Client:
    """Requests through a visit's gateway."""

    def __init__(self, gateway: Gateway, options: FetchOptions, credentials: Credentials) -> None:
        self._gateway, self._options, self._credentials = gateway, options, credentials
        self._tls, self._has_roots = tls_context(options.ca_file), False
        self._mending: dict[tuple[str, int], asyncio.Future[bool]] = {}
        headers = {"User-Agent": USER_AGENT, "Accept": "text/html,*/*;q=0.8"}
        self._http = httpx.AsyncClient(
            transport=httpx.AsyncHTTPTransport(proxy=gateway.address, verify=self._tls),
            headers=headers | ({"Accept-Language": tag} if (tag := options.language_tag) else {}),
            timeout=None,  # The visit as a whole has one.
            trust_env=False,
        )
        cookies.restore(self._http.cookies.jar, options.cookies)

    async def __aenter__(self) -> Client:
        return self

    async def __aexit__(self, *_: object) -> None:
        for mending in self._mending.values():
            mending.cancel()
        await self._http.aclose()

    @property
    def cookies(self) -> list[Cookie]:
        return cookies.export(self._http.cookies.jar)

    async def get(self, url: str, etag: str = "") -> Reply:
        """GET a URL, following redirects. An ETag is of that URL alone."""
        for hop in range(MAX_REDIRECTS + 1):
            reply = await self._exchange("GET", url, {"If-None-Match": etag} if etag and not hop else {}, b"")
            if not reply.is_redirect:
                return reply
            try:
                target = httpx.URL(url).join(reply.headers["location"])
            except (httpx.InvalidURL, ValueError):
                raise FetchError("The site redirected to something that is not a URL.") from None
            if target.scheme not in ("http", "https"):
                raise FetchError(f"The page led to a '{target.scheme[:20]}:' URL that is not a web address.")
            url = str(target)
        raise FetchError(f"The site redirected more than {MAX_REDIRECTS} times.")

    async def relay(self, method: str, url: str, headers: Mapping[str, str], content: bytes) -> Reply:
        """One request of the browser's, which keeps the cookies itself."""
        self._http.cookies.clear()
        return await self._exchange(method, url, headers, content)

    async def _exchange(
        self, method: str, url: str, headers: Mapping[str, str], content: bytes, may_mend: bool = True
    ) -> Reply:
        if url.startswith("https:") and not self._has_roots:
            load_roots(self._tls)
            self._has_roots = True
        sent = httpx.Headers(self._credentials.outgoing(url, headers, content), encoding="utf-8")
        sent["Accept-Encoding"] = "gzip"
        try:
            async with self._http.stream(method, url, headers=sent, content=content or None) as response:
                reply = Reply(url, response.status_code, response.headers, b"")
                return replace(reply, content=await _read_body(response, reply.kind))
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, zlib.error) as error:
            host, cause = httpx.URL(url).host, str(error) or type(error).__name__
        if not (tls := re.search(r"\[SSL(?:: (\w+))?\] ([^(]*)", cause)):
            raise FetchError(
                self._gateway.failure(url) or f"No whole reply from {host}: {cause.rstrip('.')}."
            )
        if may_mend and tls[1] == "CERTIFICATE_VERIFY_FAILED" and "mismatch" not in cause:
            if (endpoint := endpoint_of(url)) not in self._mending:
                self._mending[endpoint] = asyncio.ensure_future(self._mend(url))
            if await self._mending[endpoint]:
                return await self._exchange(method, url, headers, content, may_mend=False)
        raise FetchError(f"TLS error at {host}: {tls[2].strip(' .')} ({tls[1]}). {TLS_ADVICE}")

    async def _mend(self, url: str) -> bool:
        """The issuer is always on another host. The rule on addresses holds for it, as for any other."""
        options = FetchOptions(proxy=self._options.proxy)

        async def download(source: str) -> bytes:
            return (await client._exchange("GET", source, {}, b"")).content

        async with (
            Gateway(self._gateway.url, options).serving() as gateway,
            Client(gateway, options, Credentials(url, options)) as client,
        ):
            return await complete_chain(self._tls, gateway, url, download)


async def _read_body(response: httpx.Response, kind: str) -> bytes:
    """Unpacked here, a little at a time: a few kilobytes of gzip can hold gigabytes."""
    packing = response.headers.get("content-encoding", "").lower()
    if packing in ("br", "zstd"):
        raise FetchError(f"The site sent {packing} compression, which was not asked for.")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if packing in ("gzip", "x-gzip", "deflate") else None
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, size_limit(kind) + 1) if unpacker else chunk
        check_size(len(body), kind)
    if unpacker and body and not unpacker.eof:
        raise zlib.error("the compressed body is cut short")
    return bytes(body)
