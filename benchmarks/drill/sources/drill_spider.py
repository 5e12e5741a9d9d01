"""Follows the drill's pages of ready-made questions."""

import os
from collections.abc import Iterator
from typing import Any

import scrapy

from spiders.items import QuestionItem


class DrillSpider(scrapy.Spider):
    name = "drill"
    start_urls = [os.environ["VERSUS_DRILL_SITE"] + "/questions?0"]

    def parse(self, response: Any) -> Iterator[Any]:
        page = response.json()
        yield from map(QuestionItem, page["items"])
        if page["next"]:
            yield response.follow(page["next"])
