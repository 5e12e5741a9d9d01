"""The time and memory of a first reading of three fields: with a language model, beside the last release.

Each side runs in a process of its own on the same pages, and has read one page before it is timed.
"""

import statistics
from collections.abc import Mapping, Sequence
from itertools import islice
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
    count, (model, _) = max(1, round(_PAGES * scale)), obtain(None)
    samples = {name: _sample(name, count) for name in ("public", "monitoring")}
    alone, _ = _cost(ROOT, "none", samples)
    ours, megabytes = _cost(ROOT, model, samples)
    with release() as old:
        before, old_megabytes = _cost(old, model, samples)
    ratios = []
    for name, sample in samples.items():
        work, note = f"A first reading of three `{name}` fields", f"The median of {len(sample)} pages"
        ratios += [
            Ratio(f"{work}, with no language model", alone[name], "CPU s", at_most=3, note=note),
            Ratio(f"{work}, with {model}", ours[name], "CPU s", RELEASE, before[name], at_most=1, note=note),
        ]
    note = f"{RELEASE}: {old_megabytes:.0f} MB"
    return [*ratios, Ratio("Its peak memory", megabytes, "MB", at_most=5000, note=note)]


def _sample(name: str, count: int) -> list[Case]:
    """A page of each site. Of `monitoring`, too few are set aside to take only those."""
    every = (c for c in cases.corpus(name) if c.is_set_aside or name == "monitoring")
    sites = list({c.site: c for c in every if c.has_values and len(c.expected) == 3}.values())
    return sites[:: max(1, len(sites) // count)][:count]


def _cost(
    checkout: Path, model: str, samples: Mapping[str, Sequence[Case]]
) -> tuple[dict[str, float], float]:
    tasks = [(case.page.html, case.prompt, case.schema) for sample in samples.values() for case in sample]
    every = costs(checkout, model, [_UNSURE, *tasks])
    seconds = (cost.seconds for cost in every[1:])
    medians = {name: statistics.median(islice(seconds, len(sample))) for name, sample in samples.items()}
    return medians, max(cost.megabytes for cost in every)
