"""One open page: waiting until it has settled, and taking a snapshot of what it and its frames show."""

from __future__ import annotations

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from time import monotonic
from typing import Any

from playwright.async_api import ElementHandle, Error, FloatRect, Frame, Request

from extraction.fetch.browser.context import Context, script
from extraction.fetch.browser.intercept import Interceptor
from extraction.fetch.browser.wait import Look, is_settled
from extraction.fetch.proxy import Gateway, endpoint_of
from extraction.fetch.secrets import Credentials
from extraction.markup import css, parse_within_limits
from extraction.markup.boxes import BOX
from extraction.markup.cascade import VIEWPORT_WIDTH
from extraction.markup.script_rows import with_script_rows
from extraction.page import MAX_ELEMENTS, RENDERED, FetchError, LimitError, Page

OTHER_HOST_SECONDS = 5.0
"""How long another host may hold the page up without starting to answer."""
SCROLL_SECONDS = 20.0
MAX_LOADS = 30
"""How many times a list may grow as it is scrolled."""
MAX_PICTURE_HEIGHT = 16_000
_MAX_FRAMES = 30
_FRAME_SECONDS = 10.0
_POLL_SECONDS = 0.03
_SLOW_POLL_SECONDS = 0.1
"""After the first second, since each look at a large page costs a layout."""
_BLOCKING = ("script", "stylesheet", "document")
_MARKS = {name: getattr(css, name) for name in ("HIDDEN", "NARROW", "STRUCK", "SIZE", "APART", "RAISED")}
_MARKS |= {"RENDERED": RENDERED, "BOX": BOX}


class _NavigatedError(Exception):
    """The document went away while a script of ours ran in it."""


class Tab:
    def __init__(self, context: Context, interceptor: Interceptor, seconds: float) -> None:
        self.context, self.interceptor = context, interceptor
        self.window = window = context.window
        self.stage = "the site did not answer"
        """What to say if time runs out now."""
        self.locales: set[str] = set()
        """Those by which the page has formatted numbers or dates, having named none itself."""
        self._session = context.session
        self._deadline, self._margin = monotonic() + seconds, min(2, seconds / 4)
        self._requests: dict[Request, float | None] = {}  # In flight: since when, until it starts to answer.
        self._changed_at = 0.0
        self._has_socket = self._scripted = False
        self._drawn_apart: list[tuple[Frame, ElementHandle, FloatRect]] = []
        self._stuck: set[Frame] = set()
        window.on("request", self._started)
        window.on("response", lambda response: self._answered(response.request))
        window.on("requestfinished", self._ended)
        window.on("requestfailed", self._ended)
        window.on("websocket", lambda _: setattr(self, "_has_socket", True))

    @property
    def seconds_left(self) -> float:
        return self._deadline - self._margin - monotonic()

    async def settle(self, disturbed: bool = False) -> None:
        """`disturbed`: we have just acted on the page, so even one with no script may be about to change."""
        parsed_at, text, document = monotonic(), None, self.interceptor.document
        while True:
            self.stage = "a script on the page never stopped running"
            with suppress(_NavigatedError):
                look, now = await self._look(), monotonic()
                self._scripted = look.scripted
                if look.state == "loading" or self.interceptor.document is not document:
                    parsed_at, document = now, self.interceptor.document
                if look.text != text:
                    text, self._changed_at = look.text, now
                if (not disturbed or now - parsed_at > 0.15) and is_settled(
                    look, now - parsed_at, now - self._changed_at
                ):
                    return
                # Out of time with nothing on its way: only timers, which some pages set for ever.
                if self.seconds_left < 0 and look.state != "loading" and not look.own_requests:
                    return
            self.stage = "the page never finished loading"
            await asyncio.sleep(_POLL_SECONDS if monotonic() - parsed_at < 1 else _SLOW_POLL_SECONDS)

    async def scroll(self, collect: bool = True) -> bool:
        """Scroll everything to its end. False if something had more to show when a limit was reached."""
        self.stage = "the page was still being scrolled"
        seconds = min(SCROLL_SECONDS, self.seconds_left / 2)
        how = {"seconds": seconds, "maxLoads": MAX_LOADS, "collect": collect}
        results = list((await self._in_frames("scroll", how, seconds + _FRAME_SECONDS)).values())
        try:
            results.append(await self._evaluate("scroll", how))
        except (_NavigatedError, FetchError):  # It runs among the page's scripts, which may break it.
            results.append({"changed": True, "complete": False})
        if any(result.get("changed") for result in results):
            await self.settle()
        return all(result.get("complete") for result in results)

    async def snapshot(self, boxes: bool) -> Page:
        """The settled page."""
        while True:
            complete = not self._scripted or await self.scroll()
            with suppress(_NavigatedError):
                html = await self._write(boxes)
                break
            await self.settle()
        root = parse_within_limits(html)  # Scripts may have grown it past the limits.
        assert self.interceptor.document is not None
        page = replace(self.interceptor.document, html=html)
        if whole := with_script_rows(root, self.interceptor.document.html):
            page = replace(page, html=whole[0]).marked(pages=whole[1])
        return page if complete else page.marked(incomplete="the page still grew when scrolling was stopped")

    async def picture(self, credentials: Credentials, whole: bool) -> bytes:
        """A PNG with no secret in it."""
        self.stage = "the page's picture was not ready"
        if credentials.pattern:
            with suppress(_NavigatedError):
                await self._evaluate("mask", {"pattern": credentials.pattern}, isolated=True)
        # Our script cannot reach a frame of another origin, so where there are secrets it is painted over.
        frames = [self.window.locator("iframe")] if credentials.pattern else []
        area: FloatRect = {"x": 0, "y": 0, "width": VIEWPORT_WIDTH, "height": MAX_PICTURE_HEIGHT}
        png = await self.window.screenshot(full_page=whole, clip=area, mask=frames, mask_color="#ddd")
        return await self._with_frames(png) if self._drawn_apart and not frames else png

    async def _with_frames(self, png: bytes) -> bytes:
        """Chromium draws a frame of another site only while it is in view."""
        from PIL import Image

        picture = Image.open(BytesIO(png))
        for frame, element, area in self._drawn_apart:
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(min(_FRAME_SECONDS, self.seconds_left / 2)):
                    if await element.is_visible():
                        await element.scroll_into_view_if_needed()
                        await frame.evaluate(script("painted"))
                        part = Image.open(BytesIO(await element.screenshot()))
                        picture.paste(part, (int(area["x"]), int(area["y"])))
        await self.window.evaluate("scrollTo(0, 0)")
        picture.save(written := BytesIO(), "PNG")
        return written.getvalue()

    async def abandon_slow_hosts(self, gateway: Gateway) -> None:
        while True:
            await asyncio.sleep(0.25)
            for request, since in self._requests.items():
                stuck = since is not None and monotonic() - since > OTHER_HOST_SECONDS
                if stuck and request.resource_type in _BLOCKING and not self._is_own(request.url):
                    gateway.abandon(request.url)

    async def _look(self) -> Look:
        limits = {"maxElements": MAX_ELEMENTS}
        main = await self._evaluate("probe", limits)
        seen = [main, *(await self._in_frames("probe", limits)).values()]
        if sum(one["elements"] for one in seen) > MAX_ELEMENTS:
            raise LimitError(f"The page has more than the limit of {MAX_ELEMENTS:,} elements.")
        self.locales.update(one["locale"] for one in seen if one["locale"])
        own = sum(self._is_own(request.url) for request in self._requests)
        return Look(
            "".join(one["text"] for one in seen),
            # Chromium's error page is no web address; the failed request will say why.
            main["state"] if main["url"].startswith("http") else "loading",
            any(one["scripted"] for one in seen),
            min((one["next_timer"] for one in seen if one["next_timer"] is not None), default=None),
            self._has_socket or any(one["repeating"] for one in seen),
            own,
            len(self._requests) - own,
            any(one["unseen"] for one in seen),
        )

    async def _write(self, boxes: bool) -> str:
        """Each frame of another origin writes itself, and is set into the gap that its parent leaves."""
        how = {"marks": _MARKS, "height": MAX_PICTURE_HEIGHT if boxes else 0}
        parts: dict[str, str] = {}
        for frame in reversed(await self._in_frames("probe", {"maxElements": 0})):  # The innermost first.
            with suppress(Error, TimeoutError):
                async with asyncio.timeout(_FRAME_SECONDS):
                    element = await frame.frame_element()
                    area = await element.bounding_box() if boxes else None
                    html = await frame.evaluate(script("snapshot"), how | {"area": area})
                    await element.evaluate("(e, id) => e.setAttribute('data-versus-frame', id)", len(parts))
                    self._drawn_apart += [(frame, element, area)] if area else []
                    parts[str(len(parts))] = _fill(str(html), parts)
        return _fill(await self._evaluate("snapshot", how, isolated=True), parts)

    async def _in_frames(self, name: str, argument: Any, seconds: float = _FRAME_SECONDS) -> dict[Frame, Any]:
        async def ask(frame: Frame) -> Any:
            try:
                return await asyncio.wait_for(frame.evaluate(script(name), argument), seconds)
            except TimeoutError:
                self._stuck.add(frame)
            except Error:
                pass  # It has gone, or moved on.

        frames = [
            frame
            for frame in self.window.frames[1:]
            if frame.url.startswith(("http", "about:srcdoc", "data:", "blob:")) and frame not in self._stuck
        ][:_MAX_FRAMES]
        answers = await asyncio.gather(*map(ask, frames))
        return {frame: answer for frame, answer in zip(frames, answers, strict=True) if answer}

    async def _evaluate(self, name: str, argument: Any, isolated: bool = False) -> Any:
        """Run a script; in an isolated world, the page's changes to built-in objects cannot break it."""
        call = {"expression": f"({script(name)})({json.dumps(argument)})", "awaitPromise": name == "scroll"}
        try:
            if isolated:
                world = await self._session.send(
                    "Page.createIsolatedWorld", {"frameId": self.interceptor.frame}
                )
                call["contextId"] = world["executionContextId"]
            answer = await self._session.send("Runtime.evaluate", call | {"returnByValue": True})
        except Error as error:
            if re.search("context|navigated", error.message) and "has been closed" not in error.message:
                raise _NavigatedError from None
            raise
        if "exceptionDetails" in answer:
            cause = answer["result"].get("description", "unknown error").splitlines()[0]
            raise FetchError(f"The rendered page could not be read: {cause[:200]}")
        return answer["result"]["value"]

    def _is_own(self, url: str) -> bool:
        return endpoint_of(url) == endpoint_of(self.interceptor.url)

    def _started(self, request: Request) -> None:
        if request.resource_type == "eventsource":
            self._has_socket = True
        elif request.resource_type in (*_BLOCKING, "xhr", "fetch") and request.url.startswith("http"):
            self._requests[request] = monotonic()

    def _answered(self, request: Request) -> None:
        if request in self._requests:
            self._requests[request] = None

    def _ended(self, request: Request) -> None:
        if request in self._requests:
            del self._requests[request]
            self._changed_at = monotonic()


def _fill(html: str, parts: dict[str, str]) -> str:
    return re.sub(r"<!--frame (\d+)-->", lambda gap: parts.get(gap[1], ""), html) if parts else html
