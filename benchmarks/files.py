"""Ten times the rows of a CSV, and the pages of a PDF: time and memory, from the bytes to the candidates."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

from benchmarks.report import Ratio
from extraction import formats
from extraction.candidates.document import Document
from extraction.page import Page
from extraction.schema import Kind
from tests.support.sample_files import pdf

ROWS_ON_A_PAGE = 50


def measure(scale: float) -> list[Ratio]:
    ratios = []
    for kind, name, usual in (
        (formats.CSV, "CSV of {:,} rows", 30_000),
        (formats.PDF, "PDF of {:,} pages", 20),
    ):
        size = max(1, round(usual * scale))
        # Before and after, since a machine's speed drifts over the large one's minutes.
        before, large, after = (_in_fresh_process(kind, count) for count in (size, 10 * size, size))
        small = [(one + other) / 2 for one, other in zip(before, after, strict=True)]
        for at, unit in enumerate(("CPU s", "MB")):
            ratios.append(
                Ratio(name.format(10 * size), large[at], unit, name.format(size), small[at], at_most=12)
            )
    return ratios


def _in_fresh_process(kind: str, size: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_cost, kind, size).result()


def _cost(kind: str, size: int) -> tuple[float, float]:
    """CPU seconds, and the process's peak memory."""
    _read(kind, _file(kind, 1))  # Imports are not timed.
    content = _file(kind, size)
    start = time.process_time()
    found = _read(kind, content)
    seconds = time.process_time() - start
    assert found >= 2 * size * (ROWS_ON_A_PAGE if kind == formats.PDF else 1)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _read(kind: str, content: bytes) -> int:
    return len(Document(Page.from_bytes(content, kind)).candidates(Kind.NUMBER))


def _file(kind: str, size: int) -> bytes:
    head = ["Station", "Town", "Diesel", "Petrol"]

    def row(number: int) -> list[str]:
        return [f"S{number}", f"Town {chr(65 + number % 26)}", f"1.{number % 9000:04}", f"2.{number % 97:02}"]

    if kind == formats.CSV:
        return "\n".join(",".join(cells) for cells in [head, *map(row, range(size))]).encode()
    starts = range(0, size * ROWS_ON_A_PAGE, ROWS_ON_A_PAGE)
    return pdf([head, *map(row, range(start, start + ROWS_ON_A_PAGE))] for start in starts)
