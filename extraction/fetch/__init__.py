"""Getting a page: from a URL or a saved file, with or without a browser. And asking robots.txt first."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

from extraction.fetch.browser.keep import keep_browser
from extraction.fetch.proxy import Gateway, in_background
from extraction.fetch.robots import robots_permit, robots_text
from extraction.fetch.secrets import Credentials
from extraction.formats import HTML
from extraction.page import RENDERED, Cookie, FetchError, FetchOptions, Page

if TYPE_CHECKING:
    from extraction.fetch.http import Client
    from extraction.fetch.paging import Pager

__all__ = ["FetchError", "FetchOptions", "Page", "keep_browser", "load", "load_robots", "robots_permit"]

_T = TypeVar("_T")


def load(source: str | Path, options: FetchOptions | None = None, browser: bool = True) -> Page:
    """The page or file at a URL or a path. A saved page is rendered with no network at all.

    An HTTP error is returned as a page with its status. Raises `FetchError` when there is no page.
    """
    options = options or FetchOptions()
    if options.steps and not browser:
        raise FetchError("Steps need the browser.")
    source = str(source).strip()
    is_saved = not re.match(r"(?!file:)[a-z][a-z0-9+.-]+://", source, re.IGNORECASE)
    url = "" if is_saved else _web_url(source)
    with _scrubbing(url, options) as credentials:
        page = _load_saved(source, options, browser) if is_saved else _load_url(url, options, browser)
        return credentials.scrubbed(page)


def load_robots(url: str, options: FetchOptions | None = None, browser: bool = True) -> str:
    """The robots.txt of a URL's site; empty if it has none.

    Get it by the same means as the page: a server may answer only one of them, or be trusted by only one.
    Raises `FetchError` while the file cannot be had: RFC 9309 forbids a visit then, but only for now.
    """
    url = urljoin(_web_url(url), "/robots.txt")
    options = replace(options or FetchOptions(), steps=(), cookies=(), picture=False)
    with _scrubbing(url, options) as credentials:
        if not browser:
            return credentials.scrub(robots_text(_plainly(url, options, lambda client: client.get(url))))
        from extraction.fetch.browser.render import Visit

        with keep_browser() as keeper:
            return credentials.scrub(robots_text(keeper.run(Visit(keeper, url, options).download)))


def _load_saved(source: str, options: FetchOptions, browser: bool) -> Page:
    page = Page.from_file(
        url2pathname(urlsplit(source).path) if source.lower().startswith("file:") else source
    )
    if not browser or page.content_type != HTML or RENDERED in page.html[:2000]:
        return page
    from extraction.fetch.browser.render import saved_visit

    with keep_browser() as keeper:
        visit = saved_visit(keeper, page, options)
        keeper.run(visit.read)
    return visit.pager.result()


def _load_url(url: str, options: FetchOptions, browser: bool) -> Page:
    from extraction.fetch.paging import Pager

    if browser:
        from extraction.fetch.browser.render import Visit

        with keep_browser() as keeper:
            visit = Visit(keeper, url, options)
            keeper.run(visit.read)
        pager, cookies = visit.pager, visit.cookies
        if link := pager.next and pager.next.url:  # A file's next page, which needs no browser.
            _plainly(url, replace(options, cookies=cookies), lambda client: _follow(client, link, pager))
    elif options.max_pages == 1:
        return _plainly(url, options, lambda client: _single(client, url, options))
    else:
        pager = Pager(options)
        cookies = _plainly(url, options, lambda client: _follow(client, url, pager))
    return replace(pager.result(), requested_url=_without_login(url), cookies=tuple(cookies))


def _without_login(url: str) -> str:
    return re.sub(r"^(\w+://)[^/]*@", r"\1", url)


async def _single(client: Client, url: str, options: FetchOptions) -> Page:
    from extraction.fetch.paging import Pager

    reply, pager = await client.get(url, options.etag), Pager(options)
    pager.add(reply.to_page())
    return replace(
        pager.result(),
        requested_url=_without_login(url),
        cookies=tuple(client.cookies),
        etag=reply.etag if reply.url == url else "",
    )


async def _follow(client: Client, url: str, pager: Pager) -> list[Cookie]:
    while True:
        await pager.pause()
        link = pager.add((await client.get(url)).to_page())
        if not (link and link.url):
            return client.cookies
        url = link.url


@contextmanager
def _scrubbing(url: str, options: FetchOptions) -> Iterator[Credentials]:
    credentials = Credentials(url, options)
    try:
        yield credentials
    except FetchError as error:
        error.args = (credentials.scrub(str(error)),)
        raise


def _web_url(source: str) -> str:
    import httpx

    try:
        url = httpx.URL(source)
        if url.scheme in ("http", "https") and url.host and urlsplit(source).port != 0:
            return str(url)
    except (httpx.InvalidURL, ValueError):
        pass
    shown = re.sub(r"//.*@", "//", source)
    raise FetchError(f"{shown!r} is not an http:// or https:// URL.")


def _plainly(url: str, options: FetchOptions, work: Callable[[Client], Awaitable[_T]]) -> _T:
    """Do `work` with no browser, as one visit."""
    from extraction.fetch.http import Client

    async def visit() -> _T:
        async with (
            Gateway(url, options).serving() as gateway,
            Client(gateway, options, Credentials(url, options)) as client,
        ):
            try:
                return await asyncio.wait_for(work(client), options.timeout)
            except TimeoutError:
                raise FetchError(f"Timed out: no whole reply within {options.timeout:g} s.") from None

    return _run(visit())


def _run(work: Coroutine[Any, Any, _T]) -> _T:
    """Run to the end, leaving no event loop in the caller's thread, where Django would refuse to work."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return in_background(lambda: asyncio.run(work)).result()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(work)
