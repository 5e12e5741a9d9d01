"""Small pages on which a wrong value is easily published, each after an earlier version that was read."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import simplejson

import extraction
from extraction import ModelSettings, Page, Result
from tests.support.site import Reply, Site
from tests.support.teaching import teach

Row = dict[str, Any]
TRAPS = Path(__file__).with_name("traps.jsonl")


def rows(path: Path = TRAPS) -> list[Row]:
    return [simplejson.loads(line, use_decimal=True) for line in path.read_text("utf-8").split("\n") if line]


def read(row: Row, model: ModelSettings) -> Result:
    recipe = None
    if before := row.get("learned_on"):
        first = Page(before["html"], before.get("url"))
        recipe = teach(first, row["prompt"], row["schema"], before["data"], model).recipe
    page = Page(row["html"], row.get("url"), requested_url=row.get("requested_url"))
    return extraction.extract(page, row["prompt"], schema=row["schema"], recipe=recipe, model=model)


def serve(row: Row, site: Site, other: Site) -> str:
    """Put the row's pages on both sites. Gives the first one's URL."""
    files = row.get("files") or {"/": row["html"]}
    for path, body in files.items():
        headers = {"Content-Type": "application/json" if path.endswith(".json") else "text/html"}
        reply = Reply(body.replace("{OTHER_ORIGIN}", other.url("")), headers=headers)
        site.pages[path] = other.pages[path] = reply
    return site.url(next(iter(files)))


def verdict(row: Row, result: Result) -> str:
    if result.status != "ok":
        return "held" if row["may_hold"] else "held needlessly"
    expected, also = row["expected"], row.get("also", {})
    is_right = expected and all(
        result.data[name] in (value, *also.get(name, ())) for name, value in expected.items()
    )
    return "right" if is_right else "published wrong"


def measure(cases: Iterable[Row], model: ModelSettings, misses: list[str]) -> Counter[str]:
    count: Counter[str] = Counter()
    for row in cases:
        result = read(row, model)
        count[found := verdict(row, result)] += 1
        if found not in ("right", "held"):
            misses.append(f"{row['id']}: {found}: {result.reason or result.data}")
    return count
