"""A list over several pages: whether to go on to the next, and all of them as one `Page`."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from urllib.parse import urldefrag

from extraction.fetch.block_pages import recognise
from extraction.fetch.proxy import endpoint_of
from extraction.fetch.robots import robots_permit
from extraction.markup import lay_out, parse_html
from extraction.markup.paging import JoinedRows, NextLink, next_link
from extraction.page import FetchOptions, Page

PAUSE_SECONDS = 0.5
"""Between one page and the next."""


class Pager:
    def __init__(self, options: FetchOptions) -> None:
        self.next: NextLink | None = None
        self._options = options
        self._first: Page | None = None
        self._rows: JoinedRows | None = None
        self._count, self._incomplete = 1, ""
        self._seen: set[str] = set()

    def add(self, page: Page) -> NextLink | None:
        """Take a page, and say how to reach the next if that is wanted."""
        self._seen.add(urldefrag(page.url or "").url)
        self._first = self._first or page
        self.next = self._take(page) if self._options.max_pages > 1 else None
        return self.next

    async def pause(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS if self._first else 0)

    def result(self) -> Page:
        assert self._first
        page, incomplete = self._first, self._incomplete
        if self._options.max_pages == 1 and page.next_url:
            incomplete = "the list goes on past max_pages, 1"
        elif self.next:
            incomplete = f"the control that leads to page {self._count + 1} could not be followed"
        if self._rows and self._count > 1:
            page = replace(page, html=self._rows.html())
        return page.marked(incomplete, self._count) if incomplete or self._count > 1 else page

    def _take(self, page: Page) -> NextLink | None:
        root = parse_html(page.html)
        if recognise(page, lay_out(root)):
            if self._rows and page.status in (404, 410):
                return self._stop(f"page {self._count + 1} was not found")
            # A block or a Retry-After on any page is the visit's outcome.
            self._first, self._rows, self._incomplete, self._count = page, None, "", 1
            return None
        self._incomplete = self._incomplete or page.incomplete
        link = next_link(root, page.url or "", page.next_url)
        if self._rows is None:
            self._rows = JoinedRows(root)
        elif (added := self._rows.add(root)) is None:
            return self._stop(f"the list was not found on page {self._count + 1}")
        elif not added:
            return None
        else:
            self._count += 1
        return self._wanted(link, page) if link and link.url not in self._seen else None

    def _wanted(self, link: NextLink, page: Page) -> NextLink | None:
        if self._count >= self._options.max_pages:
            return self._stop(f"the list goes on past max_pages, {self._options.max_pages}")
        if link.url and endpoint_of(link.url) != endpoint_of(page.url or ""):
            return self._stop("its next page is on another site")
        if link.url and self._options.robots and not robots_permit(self._options.robots, link.url):
            return self._stop("robots.txt forbids its next page")
        self._seen.update(filter(None, [link.url]))
        return link

    def _stop(self, reason: str) -> NextLink | None:
        self._incomplete = reason
        return None
