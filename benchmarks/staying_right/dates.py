"""The date in force that each page gets, listed so that it can be read against the page."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from benchmarks.staying_right.corpus import Row, html_of
from extraction import CorrectionError, Page
from tests.support.teaching import teach


def _has_a_figure(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_a_figure, value.values() if isinstance(value, dict) else value))
    return isinstance(value, int | Decimal) and not isinstance(value, bool)


def measure(rows: Iterable[Row], found: list[str]) -> Counter[str]:
    count: Counter[str] = Counter()
    for row in rows:
        count["pages"] += 1
        if not _has_a_figure(row["expected"]):
            continue  # Only figures are given a date.
        try:
            result = teach(Page(html_of(row), row["url"]), row["prompt"], row["schema"], row["expected"])
        except CorrectionError:
            count["not taught"] += 1
            continue
        count.update({"with figures": 1, "dated": bool(result.in_force_on)})
        if result.in_force_on and result.in_force_evidence:
            found.append(f"{row['id']}: {result.in_force_on}: {result.in_force_evidence.context[:160]}")
    return count
