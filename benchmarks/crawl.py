"""A whole crawl of 100,000 items, half with options, beside Scrapy with no pipeline.

Both sides are the same spider in a supervised child, reading 100 pages on loopback, and are timed
from before the process starts until it has ended. Ours also stores every item and keeps the run.
"""

import json
import os
import statistics
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.report import Ratio, scratch_database, seconds

ITEMS = 100_000
PAGES = 100
ROUNDS = 3

SPIDER = """
import scrapy
from spiders.items import QuestionItem

class Stored(scrapy.Spider):
    name = "stored"

    def parse(self, response):
        for fields in response.json():
            yield QuestionItem(fields, source_url=response.url)

class Unstored(Stored):
    name = "unstored"
    custom_settings = {"ITEM_PIPELINES": {}}
"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


def _item(number: int) -> dict[str, object]:
    if number % 2:
        text = f"¿Cuántos suscriptores tiene el canal número {number} en YouTube?"
        return {"text": text, "type": "NUMERIC", "category": "RRSS", "correct_value": number, "unit": "fans"}
    a, b = f"Canal {number}", f"Canal {number + 1}"
    options = [{"text": a, "is_correct": True}, {"text": b, "is_correct": False}]
    return {"text": f"¿Quién tiene más: {a} o {b}?", "type": "BINARY", "category": "RRSS", "options": options}


def measure(scale: float) -> list[Ratio]:
    per_page = max(1, round(ITEMS * scale / PAGES))
    with tempfile.TemporaryDirectory() as folder, scratch_database():
        Path(folder, "bench_spider.py").write_text(SPIDER)
        for page in range(PAGES):
            items = map(_item, range(page * per_page, (page + 1) * per_page))
            Path(folder, f"{page}.json").write_text(json.dumps(list(items)))
        os.environ |= {"SCRAPER_DIR": folder, "VERSUS_CRAWL_DELAY": "0", "no_proxy": "*"}
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            urls = [f"http://127.0.0.1:{server.server_port}/{page}.json" for page in range(PAGES)]
            try:
                return [_compare(urls, per_page * PAGES)]
            finally:
                server.shutdown()


def _compare(urls: list[str], count: int) -> Ratio:
    from django.core.management import call_command
    from django.db import connection

    from spiders import runs
    from spiders.models import Spider

    def rate(name: str, stored: int) -> float:
        call_command("flush", interactive=False, verbosity=0)
        run = runs.start_here(Spider.objects.create(name=name), by="benchmark")
        taken = seconds(lambda: runs.carry_out(run, urls=urls))
        if (run.status, run.questions_inserted) != ("SUCCEEDED", stored):
            raise RuntimeError(f"{name}: {run.status}, {run.questions_inserted} inserted. {run.reason}")
        return count / taken

    # Alternately, so that a change in the machine's load falls on both.
    beside, ours = zip(*[(rate("unstored", 0), rate("stored", count)) for _ in range(ROUNDS)], strict=True)
    return Ratio(
        f"A whole crawl of {count:,} items",
        statistics.median(ours),
        "items/s",
        "Scrapy with no pipeline",
        statistics.median(beside),
        at_least=0.6,
        note=f"{connection.display_name}; median of {ROUNDS}, start-up included",
    )
