"""From a spider's items to the question bank."""

import asyncio
import logging
import os
from typing import TYPE_CHECKING, Any, Self

import django
from django.conf import settings as django_settings
from scrapy import signals
from scrapy.crawler import Crawler

from spiders.crawl.loader import target_url
from spiders.crawl.witness import witness_of
from spiders.items import QuestionItem

if TYPE_CHECKING:
    from spiders.crawl.recorder import Recorder

log = logging.getLogger(__name__)


class DeerdaysScraperPipeline:
    """Validates, de-duplicates and stores each `QuestionItem`, and keeps the run's record.

    A supervised crawl is given its run in the setting `VERSUS_RUN`, and its parent ends it.
    A bare `scrapy crawl` makes its own, and ends it here.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._witness = witness_of(crawler)
        self._run_id: str | None = crawler.settings.get("VERSUS_RUN")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._recorder = await asyncio.to_thread(self._open)
        self._crawler.signals.connect(self._spider_closed, signals.spider_closed)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, QuestionItem):
            self._recorder.add(_snapshot(item))
            while self._recorder.is_behind:
                await asyncio.sleep(0.05)
        return item

    async def close_spider(self) -> None:
        if hasattr(self, "_recorder"):  # Scrapy also closes a pipeline that failed to open.
            await asyncio.to_thread(self._recorder.close)

    async def _spider_closed(self, reason: str) -> None:
        if not self._run_id:
            await asyncio.to_thread(self._recorder.conclude, *self._witness.verdict(reason))

    def _open(self) -> "Recorder":
        """In a thread, like all that touches the database: Django refuses to under an event loop."""
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "versus.settings")
        django_settings.LOGGING_CONFIG = None  # Scrapy's options govern this process's log.
        django.setup()
        from spiders.crawl.recorder import Recorder, held_run, own_run

        spider = self._crawler.spider
        assert spider
        run = held_run(self._run_id) if self._run_id else own_run(spider.name, target_url(type(spider)))
        return Recorder(run, self._witness, stop_crawl=self._stop_crawl)

    def _stop_crawl(self, why: str) -> None:
        log.error("Stopping: %s", why)
        self._witness.halt(why)
        asyncio.run_coroutine_threadsafe(self._crawler.engine.close_spider_async(reason="halted"), self._loop)


def _snapshot(item: QuestionItem) -> dict[str, Any]:
    """The item as it is now: it is stored later, and a spider may fill the same object again."""
    fields = dict(item)
    if isinstance(options := fields.get("options"), list):
        fields["options"] = [option.copy() if isinstance(option, dict) else option for option in options]
    return fields
