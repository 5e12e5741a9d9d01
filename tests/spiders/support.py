"""What the spiders' tests share."""

import textwrap
from pathlib import Path

from scrapy.http import HtmlResponse

from spiders import runs
from spiders.crawl.loader import Loader
from spiders.models import Spider, SpiderRun
from versus.core.models import RunStatus

EXAMPLES = Path(__file__).parent / "examples"

PRELUDE = """
import os, time
import scrapy
from spiders.items import QuestionItem

def numeric(text, value=7):
    return QuestionItem(text=text, type="NUMERIC", category="TEST", correct_value=value, unit="km")
"""


def parse(name, path):
    """The items that a built-in spider makes of a saved page."""
    response = HtmlResponse(path.as_uri(), body=path.read_bytes())
    return [dict(item) for item in Loader().load(name)().parse(response)]


def write_spider(folder, name, urls, body):
    """A plain Scrapy spider, of which `body` is the rest of the class."""
    head = f"class Plain(scrapy.Spider):\n    name = {name!r}\n    start_urls = {urls!r}\n"
    source = PRELUDE + head + textwrap.indent(textwrap.dedent(body), "    ")
    (folder / f"{name}_spider.py").write_text(source, "utf-8")
    return Spider.objects.get_or_create(name=name)[0]


def crawl(spider, **options):
    """One real supervised crawl."""
    run = runs.start_here(spider, by="test")
    runs.carry_out(run, **options)
    return SpiderRun.objects.get(pk=run.pk)


def ended(spider, status=RunStatus.SUCCEEDED, reason="", source="", **counts):
    """A run that ends at once with these counts."""
    spider.refresh_from_db()
    run = runs.start_here(spider, by="test", source=source)
    run.finish(status, reason, **counts)
    return run
