"""First readings that are queued, in the child that a worker keeps, with no language model."""

import os
from datetime import date
from statistics import median

import psutil

from benchmarks.report import Ratio, scratch_database, tree_seconds
from extraction import Page


def measure(scale: float) -> list[Ratio]:
    os.environ["VERSUS_MODEL"] = "none"
    with scratch_database():
        from scheduling.config.spec import JobSpec
        from scheduling.run.subprocesses import Children, Known
        from tests.scheduling.bank import PROMPT, SCHEMA, bank_page
        from versus.core.processes.children import release

        asked = {"extract_prompt": PROMPT, "schema": SCHEMA, "every": "1h", "output_path": "rates.json"}
        job = JobSpec.model_validate({"name": "rates", "url": "http://127.0.0.1:9/", **asked})
        costs, held = [], []
        for number in range(max(10, round(50 * scale))):
            page = Page(bank_page(usd=f"{100 + number},10"), job.url)
            used = tree_seconds(os.getpid())
            result, _ = Children().read(job.for_visit("", date(2026, 10, 6)), page, Known(), lambda: True)
            if result.method != "model" or not result.data:
                raise RuntimeError(f"It was meant to be a first reading. {result.reason}")
            costs.append(tree_seconds(os.getpid()) - used)
            held.append(_children_megabytes())
        release("read")
        return [
            Ratio("A first reading in the kept child", median(costs[1:]), "CPU s", "In a new one", costs[0]),
            Ratio(f"Its memory after {len(held)}", held[-1], "MB", "After 5", held[4], at_most=1.1),
            Ratio("Its memory once it is released", _children_megabytes(), "MB", at_most=0),
        ]


def _children_megabytes() -> float:
    family = psutil.Process().children(recursive=True)
    return sum(process.memory_info().rss for process in family) / 2**20
