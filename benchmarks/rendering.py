"""Render and compress pages on loopback, beside Crawl4AI with its pruning filter and the same Chromium.

The two take turns on each page, and each keeps its browser open, as a busy worker does. Neither's start
is timed. Crawl4AI is installed in an environment of its own, unless CRAWL4AI_PYTHON names one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.cases import CORPUS
from benchmarks.readers import CRAWL4AI_OFFLINE
from benchmarks.report import Ratio, Unavailable, tree_seconds
from extraction import compress
from extraction.fetch import keep_browser, load
from extraction.fetch.browser.launch import find_chromium
from extraction.page import FetchOptions
from tests.support.site import Site

PEER = "crawl4ai==0.9.5"
#: What either does after a visit must not slow the other.
_REST_SECONDS = 1


def measure(scale: float) -> list[Ratio]:
    if (chromium := find_chromium(os.environ.get("VERSUS_CHROMIUM"))) is None:
        raise Unavailable("Chromium was not found")
    cases = _cases()
    cases = cases[:: max(1, round(1 / scale))]
    ours, theirs = [], []
    with (
        tempfile.TemporaryDirectory() as scratch,
        Site() as site,
        _start_peer(scratch, chromium) as peer,
        keep_browser(spare=True),
    ):
        assert peer.stdin
        assert peer.stdout
        for case in [cases[0], cases[0], *cases]:  # The first turns only warm both up.
            site.pages["/"] = (CORPUS / case["page"]).read_bytes()
            used, their_used, start = tree_seconds(os.getpid()), tree_seconds(peer.pid), time.perf_counter()
            page = load(site.url(), FetchOptions(chromium=chromium, other_hosts=False))
            visit = time.perf_counter() - start
            time.sleep(_REST_SECONDS)
            cpu = tree_seconds(os.getpid()) - used - (tree_seconds(peer.pid) - their_used)
            their_used = tree_seconds(peer.pid)
            print(site.url(), file=peer.stdin, flush=True)
            theirs.append(json.loads(peer.stdout.readline()))
            if not theirs[-1]["text"] and theirs[-1]["error"]:
                raise Unavailable(f"Crawl4AI failed on {case['id']}: {theirs[-1]['error']}")
            time.sleep(_REST_SECONDS)
            theirs[-1]["cpu"] = tree_seconds(peer.pid) - their_used
            start = time.perf_counter()
            text = compress(page, case["prompt"], schema=case["schema"])
            ours.append(
                {"seconds": visit + time.perf_counter() - start, "text": text, "visit": visit, "cpu": cpu}
            )
    ours, theirs = ours[2:], theirs[2:]
    (our_time, our_kept, our_size), (time_, kept, size) = (_totals(cases, side) for side in (ours, theirs))
    our_cpu, cpu = (median(turn["cpu"] for turn in side) for side in (ours, theirs))
    note, beside = f"{len(cases)} sites; {our_size:,.0f} characters a page against {size:,.0f}", "Crawl4AI"
    return [
        Ratio("A visit", median(turn["visit"] for turn in ours), "s", beside, time_, at_most=0.5),
        Ratio("A visit, with the next one's context", our_cpu, "CPU s", beside, cpu),
        Ratio("Render and compress a page", our_time, "s", beside, time_, at_most=1, note=note),
        Ratio("Values kept after rendering", our_kept, "%", beside, kept, at_least=1, note=note),
    ]


def _cases() -> list[dict[str, Any]]:
    """The first case of each site that has values to keep."""
    if not CORPUS.is_dir():
        raise Unavailable("the corpus of real pages is not in ../shared/corpus")
    by_site: dict[str, dict[str, Any]] = {}
    for case in map(json.loads, (CORPUS / "extraction.jsonl").read_text().splitlines()):
        if case["expected"] != "blocked" and _spellings(case):
            by_site.setdefault(case["site"], case)
    return list(by_site.values())


def _spellings(case: dict[str, Any]) -> list[str]:
    return ["".join(seen.split()) for seen in case["seen_as"].values() if isinstance(seen, str)]


def _totals(cases: list[dict[str, Any]], readings: list[dict[str, Any]]) -> tuple[float, float, float]:
    """Median seconds (one stalled page would decide a mean), percentage of values kept, mean characters."""
    # Markdown's bold marks must not count as a lost value.
    texts = ["".join(reading["text"].replace("**", "").split()) for reading in readings]
    kept = [seen in text for case, text in zip(cases, texts, strict=True) for seen in _spellings(case)]
    return (
        median(reading["seconds"] for reading in readings),
        100 * sum(kept) / len(kept),
        sum(len(reading["text"]) for reading in readings) / len(cases),
    )


def _start_peer(scratch: str, chromium: Path) -> subprocess.Popen[str]:
    python = os.environ.get("CRAWL4AI_PYTHON")
    if not python:
        python, uv = f"{scratch}/venv/bin/python", [sys.executable, "-m", "uv", "--quiet"]
        try:
            subprocess.run([*uv, "venv", "--python", sys.executable, f"{scratch}/venv"], check=True)
            subprocess.run([*uv, "pip", "install", "--python", python, PEER], check=True)
        except subprocess.CalledProcessError:
            raise Unavailable(f"{PEER} could not be installed") from None
    return subprocess.Popen(
        [python, "-P", Path(__file__).with_name("crawl4ai_peer.py"), chromium],
        env=os.environ | CRAWL4AI_OFFLINE | {"CRAWL4_AI_BASE_DIRECTORY": scratch},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
