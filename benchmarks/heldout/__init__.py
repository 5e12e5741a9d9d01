"""Generated pages with known answers, for measuring extraction on sites that it was not tuned on.

A case has the keys of a corpus row, with `html` in place of `page`. Each site gives two pages for one
prompt. The second has new values, and its `change` says what else differs, for testing replay.
"""

from collections.abc import Iterator
from typing import Any

from benchmarks.heldout import finance, notices, reference, shops
from benchmarks.heldout.site import LOCALES, Site

_KINDS = (
    finance.exchange_rates,
    shops.product,
    reference.counters,
    finance.series,
    shops.listing,
    reference.forecast,
    finance.fuel,
    reference.fact_sheet,
    shops.event,
    reference.league,
    finance.rate_list,
    finance.quote,
    notices.refusal,
)
_CHANGES = ("values", "reordered rows", "renamed classes", "new column")


def cases(sites: int = 39, seed: int = 0) -> list[dict[str, Any]]:
    """The same cases for the same arguments; another seed gives other layouts, languages and values."""
    return [case for number in range(sites) for case in _pages(number, seed)]


def _pages(number: int, seed: int) -> Iterator[dict[str, Any]]:
    kind = _KINDS[number % len(_KINDS)]
    locale = LOCALES[(number + seed) % len(LOCALES)]
    name = f"{kind.__name__}-{seed}-{number}"
    changes = [None] if kind is notices.refusal else [None, _CHANGES[(number + seed) % len(_CHANGES)]]
    for visit, change in enumerate(changes, 1):
        site = Site(name, locale, change)
        html = kind(site)
        yield {
            "id": f"{name}-{visit}",
            "site": name,
            "lang": site.language,
            "url": None,
            "html": html,
            "prompt": site.prompt,
            "schema": {"type": "object", "properties": site.properties},
            "expected": "blocked" if kind is notices.refusal else site.expected,
            "seen_as": site.seen_as,
            "change": change,
            "labelled_by": "generator",
        }
