"""The time and memory of a first reading of three fields: with a language model, beside the last release.

Each side runs in a process of its own on the same set-aside pages, and has read one page before it is timed.
"""

import statistics
from collections.abc import Sequence
from pathlib import Path

from benchmarks import cases
from benchmarks.cases import Case
from benchmarks.reading_costs import costs
from benchmarks.report import RELEASE, ROOT, Ratio, release
from extraction.llm.download import obtain

_PAGES = 20
_UNSURE = ("<p>Rate: 1.25</p><p>Rate: 1.50</p>", "Get the rate.", None)
"""It is read first, so that the language model is loaded."""


def measure(scale: float) -> list[Ratio]:
    every = [c for c in cases.corpus("public") if c.is_set_aside and c.has_values and len(c.expected) == 3]
    count = max(1, round(_PAGES * scale))
    sample, (model, _) = every[:: max(1, len(every) // count)][:count], obtain(None)
    alone, _ = _cost(ROOT, "none", sample)
    ours, megabytes = _cost(ROOT, model, sample)
    with release() as old:
        before, old_megabytes = _cost(old, model, sample)
    work, note = "A first reading of three fields", f"The median of {len(sample)} pages"
    return [
        Ratio(f"{work}, with no language model", alone, "CPU s", at_most=3, note=note),
        Ratio(f"{work}, with {model}", ours, "CPU s", RELEASE, before, at_most=1, note=note),
        Ratio("Its peak memory", megabytes, "MB", at_most=5000, note=f"{RELEASE}: {old_megabytes:.0f} MB"),
    ]


def _cost(checkout: Path, model: str, sample: Sequence[Case]) -> tuple[float, float]:
    every = costs(
        checkout, model, [_UNSURE, *((case.page.html, case.prompt, case.schema) for case in sample)]
    )
    return statistics.median(cost.seconds for cost in every[1:]), max(cost.megabytes for cost in every)
