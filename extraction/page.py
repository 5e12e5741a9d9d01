"""A page as it was fetched, the options for fetching one, and the limits on both."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from extraction import formats
from extraction.text.locales import split_tag

MAX_PAGE_BYTES = 20_000_000
MAX_ELEMENTS = 500_000
MAX_DEPTH = 10_000
RENDERED = "data-versus-rendered"
"""On the root of a snapshot that the browser made."""
USER_AGENT = "Versus/0.1 (automated page reader)"
_NOTE = re.compile(r"<!--versus pages=(\d{1,6}) incomplete=([^<>]*)-->\s*\Z")

Cookie = Mapping[str, Any]


class FetchError(Exception):
    """No page could be had. The message names the cause and holds no password."""

    def __init__(self, message: str, retry_after: float | None = None, blocked: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.blocked = blocked
        """The site is turning us away."""
        self.screenshot: bytes | None = None
        """A PNG of the page on which a step failed."""


class LimitError(FetchError):
    """The page is past one of the stated limits, so trying again will not help."""


@dataclass(frozen=True)
class FetchOptions:
    """How to fetch a page."""

    wait_for: str | None = None
    """A CSS selector that must be on the rendered page before it is read."""
    timeout: float = 60.0
    """Seconds for the whole visit."""
    ca_file: str | Path | None = None
    """Certificates to use beside the usual roots: a private root, or an intermediate that a server omits."""
    proxy: str | None = field(default=None, repr=False)
    """`http://user:password@host:port`, or `https`, `socks5` or `socks5h`."""
    chromium: str | Path | None = None
    """The browser's executable; found by itself when unset."""
    other_hosts: bool = True
    """Whether the page may load from, or redirect to, any host but its own."""
    link_local: bool = True
    """Whether the URL itself, or the proxy, may be at a link-local or cloud metadata address."""
    locale: str | None = None
    """The one that the page will be read in. With none, the browser takes the page's own language."""
    timezone: str | None = None
    """The browser's, by its IANA name; UTC when unset."""
    steps: Sequence[Mapping[str, str]] = field(default=(), repr=False)
    """What to click, fill, select, scroll or wait for before reading. They need the browser."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For the URL's own origin only. Here and in a `fill`, `${NAME}` is `VERSUS_SECRET_NAME`."""
    cookies: Sequence[Cookie] = field(default=(), repr=False)
    """An earlier visit's `Page.cookies`."""
    max_pages: int = 1
    """How many pages of a list to follow and join."""
    robots: str | None = field(default=None, repr=False)
    """The site's robots.txt, for the pages after the first."""
    etag: str = ""
    """An earlier `Page.etag`. If it still holds, the page is empty, with status 304. A browser ignores it."""
    picture: bool = False
    """Load images and fonts too, and give `Page.picture`. It needs the browser."""

    @property
    def language_tag(self) -> str | None:
        return "-".join(filter(None, split_tag(self.locale))) or None


@dataclass(frozen=True)
class Page:
    """One document, decoded. An HTTP error is a page too: `block_pages.recognise` judges it."""

    html: str = field(repr=False)
    url: str | None = None
    """Where the document came from, after redirects; None for a saved file."""
    status: int = 200
    retry_after: float | None = None
    """Seconds that the site asked us to stay away."""
    requested_url: str | None = None
    """What was asked for, where a redirect led elsewhere. By default it is `url`."""

    content_type: str = formats.HTML
    """For any other type, `html` is the document that the file was turned into."""
    challenge: str = ""
    """The header by which a firewall marked this reply as its test."""

    next_url: str = field(default="", repr=False, compare=False)
    """A file's next page, by the reply's Link header."""
    incomplete: str = ""
    """Why a list on it may be cut short, as a clause; empty if nothing says so."""
    pages: int = 1
    """How many pages' rows it holds."""
    cookies: tuple[Cookie, ...] = field(default=(), repr=False, compare=False)
    """For the next visit. They may hold a login, so keep them as a secret."""
    etag: str = field(default="", repr=False, compare=False)
    """The reply's, where that one reply is the whole page: no browser, redirect or further page."""
    picture: bytes | None = field(default=None, repr=False, compare=False)
    """A PNG of the whole page, if asked for. `markup.boxes` says where each element is in it."""

    def __post_init__(self) -> None:
        if self.requested_url is None:
            object.__setattr__(self, "requested_url", self.url)
        if note := _NOTE.search(self.html[-400:]):
            object.__setattr__(self, "pages", int(note[1]))
            object.__setattr__(self, "incomplete", note[2])

    def marked(self, incomplete: str = "", pages: int = 1) -> Page:
        """With these written into the document too, so that a stored copy of it keeps them."""
        html = _NOTE.sub("", self.html)
        return replace(
            self, html=f"{html}<!--versus pages={pages} incomplete={incomplete or self.incomplete}-->"
        )

    @classmethod
    def from_file(cls, path: str | Path, url: str | None = None) -> Page:
        """Read a saved page as it is, with no browser; or a file of data, by its extension."""
        kind = formats.type_of(None, Path(path).name)
        try:
            with Path(path).open("rb") as file:
                content = file.read(size_limit(kind) + 1)
        except OSError as error:
            raise FetchError(f"Cannot read {path}: {error.strerror}.") from error
        return cls.from_bytes(content, kind, url)

    @classmethod
    def from_bytes(cls, content: bytes, kind: str, url: str | None = None, header: str | None = None) -> Page:
        """A page or a file of a type that `formats.type_of` gave. `header` is a reply's Content-Type."""
        kind = formats.true_type(content, kind)
        check_size(len(content), kind)
        if kind == formats.HTML:
            return cls(decode_saved(content) if header is None else decode_page(content, header, url), url)
        try:
            return cls(formats.to_html(content, kind, header), url, content_type=kind)
        except formats.FileError as error:
            raise (LimitError if isinstance(error, formats.FileLimitError) else FetchError)(
                str(error)
            ) from None


def decode_page(content: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """Decode HTML as a browser would."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, content, url=url)[1]


def decode_saved(content: bytes) -> str:
    """Saving a page loses its header, and often turns its text to UTF-8 under the old <meta>."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = decode_page(content)
    # Or to Windows-1252, under a <meta> that says UTF-8: then most of what is not ASCII fails to decode.
    is_resaved = 2 * text.count("\ufffd") > len(text) - len(text.encode("ascii", "ignore"))
    return decode_page(content, "text/html; charset=windows-1252") if is_resaved else text


def size_limit(kind: str) -> int:
    return MAX_PAGE_BYTES if kind == formats.HTML else formats.MAX_FILE_BYTES


def check_size(size: int, kind: str = formats.HTML) -> None:
    if size > (limit := size_limit(kind)):
        what = "page" if kind == formats.HTML else "file"
        raise LimitError(f"The {what} is larger than the limit of {limit // 1_000_000} MB.")
