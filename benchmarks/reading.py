"""A first reading beside the model on the whole text, a recipe beside that, and how compression scales."""

import copy
import json
import statistics
import subprocess
import sys

from lxml import etree

import extraction
from benchmarks import cases, readers
from benchmarks.cases import Case
from benchmarks.report import Ratio, seconds
from extraction import markup, words
from extraction.hub import obtain
from extraction.local import LocalModel
from extraction.page import Page

_REPLAY = """
import json, sys, psutil, extraction
html, prompt, recipe = json.load(sys.stdin)
assert extraction.extract(extraction.Page(html), prompt, recipe=recipe).method == "recipe"
print(psutil.Process().memory_info().rss / 1e6)
"""


def measure(scale: float) -> list[Ratio]:
    by_length = sorted((case for case in cases.corpus() if case.has_values), key=_text_length)
    return [_scaling(by_length), *_readings(by_length[int(len(by_length) * min(scale, 1.9) / 2)])]


def _text_length(case: Case) -> int:
    return len(markup.visible_text(markup.parse_html(case.page.html)))


def _readings(case: Case) -> list[Ratio]:
    name, folder = obtain(None)
    model = LocalModel(name, folder)
    results = []
    first = seconds(lambda: results.append(readers.whole_chain(case, model)))
    model.forget()
    whole = seconds(lambda: results.append(readers.model_alone(case, model)))
    ours, theirs = (sum(case.marks(result.status, result.data).values()) for result in results)
    recipe = results[0].recipe or extraction.correct(case.page, results[0], {}).recipe
    replay = seconds(lambda: extraction.extract(case.page, case.prompt, recipe=recipe, model=model), repeat=5)
    task = json.dumps([case.page.html, case.prompt, recipe])
    child = subprocess.run(
        [sys.executable, "-c", _REPLAY], input=task, capture_output=True, text=True, check=True
    )
    note = (
        f"{name}, already loaded; a page of {_text_length(case):,} characters (the median at scale 1); "
        f"{ours} fields right against {theirs}, of {len(case.expected)}"
    )
    return [
        Ratio(
            "First reading",
            60 / first,
            "pages/min",
            "the model on the whole text",
            60 / whole,
            at_least=5,
            note=note,
        ),
        Ratio("Reading by recipe", 60 / replay, "pages/min", "the first reading", 60 / first, at_least=100),
        Ratio("Memory of a process that replays", float(child.stdout), "MB", at_most=150),
    ]


def _scaling(by_length: list[Case]) -> Ratio:
    sample = by_length[len(by_length) // 3 : -len(by_length) // 6 : 3]
    _compress(sample[0], sample[0].page)
    usual = sum(statistics.median(_compress(case, case.page) for _ in range(3)) for case in sample)
    tenfold = sum(_compress(case, _tenfold(case.page)) for case in sample)
    note = f"{len(sample)} real pages, each body repeated ten times with other digits"
    return Ratio(
        "Compression of ten times the page", tenfold, "s", "the usual size", usual, at_most=12, note=note
    )


def _compress(case: Case, page: Page) -> float:
    words.terms.cache_clear()
    words.keys.cache_clear()
    return seconds(lambda: extraction.compress(page, case.prompt, schema=case.schema))


def _tenfold(page: Page) -> Page:
    root = markup.parse_html(page.html)
    body = root.find("body")
    original = list(body)
    for shift in range(1, 10):
        digits = str.maketrans("123456789", "123456789"[shift:] + "123456789"[:shift])
        for part in map(copy.deepcopy, original):
            for node in part.iter("*"):
                node.text = node.text and node.text.translate(digits)
            body.append(part)
    return Page(etree.tostring(root, encoding="unicode", method="html"), page.url)
