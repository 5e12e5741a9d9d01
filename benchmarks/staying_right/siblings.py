"""Teach the first of the cases that share a site and a prompt, and read the others by its recipe."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import extraction
from benchmarks.staying_right.corpus import Row, html_of, wrong_fields
from extraction import CorrectionError, ModelSettings, Page
from tests.support.teaching import teach


def families(rows: Iterable[Row]) -> list[list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row["site"], row["prompt"]].append(row)
    return [family for family in found.values() if len(family) > 1]


def _page(row: Row, family: list[Row]) -> Page:
    """Different pages that give only their site's URL have none."""
    is_shared = row["list"] == "public" and sum(other["url"] == row["url"] for other in family) > 1
    return Page(html_of(row), None if is_shared else row["url"])


def measure(cases: Iterable[list[Row]], model: ModelSettings, misses: list[str]) -> Counter[str]:
    count: Counter[str] = Counter()
    for family in cases:
        first, *others = family
        count["first pages"] += 1
        try:
            recipe = teach(
                _page(first, family), first["prompt"], first["schema"], first["expected"], model
            ).recipe
        except CorrectionError as error:
            misses.append(f"{first['id']}: not taught: {error}")
            continue
        count["taught"] += 1
        for row in others:
            page = _page(row, family)
            result = extraction.extract(page, row["prompt"], schema=row["schema"], recipe=recipe, model=model)
            wrong, is_ok = wrong_fields(row, result.data), result.status == "ok"
            count.update(
                {"others": 1, "unattended": is_ok and not wrong, "published wrong": is_ok and bool(wrong)}
            )
            count.update(
                {"published fields": is_ok * len(row["expected"]), "wrong fields": is_ok * len(wrong)}
            )
            if wrong or not is_ok:
                told = {
                    name: (str(result.data.get(name))[:50], str(row["expected"][name])[:50]) for name in wrong
                }
                misses.append(f"{row['id']}: {'WRONG' if is_ok else 'held'}: {result.reason[:300]} {told}")
    return count
