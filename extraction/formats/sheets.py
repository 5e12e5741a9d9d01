"""Sheets of one shape that each hold a period, such as a day's rates or a year's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import pairwise
from time import strptime

from extraction.formats.document import Block, Facts, Heading, Table, Text
from extraction.text.calendar import month_number
from extraction.text.dates import find_dates, infer_order

Sheets = dict[str, list[Block]]


def lay_out(sheets: Sheets) -> Iterator[Block]:
    """Such sheets come newest first, and any others after them."""
    dated = _newest_first(sheets)
    for name in dict.fromkeys([*dated, *sheets]):
        age = "" if name not in dated else "latest" if name == dated[0] else "earlier"
        yield Heading(f"{name} ({age})" if age else name, lasting_name=age)
        yield from (replace(block, age=age) if isinstance(block, Table) else block for block in sheets[name])


def _newest_first(sheets: Sheets) -> list[str]:
    families: dict[tuple[str, ...], Sheets] = {}
    for name, blocks in sheets.items():
        if _headers(blocks):
            words = (word for word in re.findall(r"[^\W\d_]+", name.lower()) if not month_number(word))
            families.setdefault(tuple(words), {})[name] = blocks
    # Names that differ by more than a period, as "Cash" and "Wire" do, are of different things.
    family = max(families.values(), key=len, default={})
    headers = [_headers(blocks) for blocks in family.values()]
    if len(family) < 2 or any(2 * len(one & other) <= len(one | other) for one, other in pairwise(headers)):
        return []
    texts = {name: "\n".join([name, *_edges(blocks)]) for name, blocks in family.items()}
    order = infer_order("\n".join(texts.values()))
    inside = {
        name: {d.value for d in find_dates(text, order) if not d.ambiguity} for name, text in texts.items()
    }
    shared = set.intersection(*inside.values())  # The day of publication, say.
    for days in ({name: own - shared for name, own in inside.items()}, *_days_in_names(list(family))):
        if all(days.values()):
            spans = sorted(((max(own), min(own), name) for name, own in days.items()), reverse=True)
            if all(new[0] > old[0] and new[1] > old[1] for new, old in pairwise(spans)):
                return [name for *_, name in spans]
    return []


def _headers(blocks: list[Block]) -> set[str]:
    heads = (block.head for block in blocks if isinstance(block, Table))
    return {re.sub(r"\d+", "0", text) for head in heads for row in head for text, _ in row if text}


def _days_in_names(names: list[str]) -> Iterator[dict[str, set[date]]]:
    """Each way of reading all of the names as periods."""
    digits = {name: re.sub(r"\D", "", _in_digits(name)) for name in names}
    for form, length in (("%Y%m%d", 8), ("%d%m%Y", 8), ("%Y%m", 6), ("%m%Y", 6), ("%Y", 4)):
        with suppress(ValueError):
            days = {name: date(*strptime(text, form)[:3]) for name, text in digits.items()}
            if all(len(digits[name]) == length and 1900 < day.year < 2100 for name, day in days.items()):
                yield {name: {day} for name, day in days.items()}


def _in_digits(name: str) -> str:
    return re.sub(r"[^\W\d_]+", lambda word: f"{n:02}" if (n := month_number(word[0])) else word[0], name)


def _edges(blocks: list[Block]) -> Iterator[str]:
    """The text in which a sheet's dates would be: its notes, and its tables' first and last rows."""
    for block in blocks[:50]:
        if isinstance(block, Table):
            cells = [
                *block.caption,
                *(cell for row in block.rows[:1] + block.rows[-1:] for cell in row.cells),
            ]
            yield from (cell.text if isinstance(cell, Text) else cell for cell in cells)
        else:
            yield block.pairs[0][1].text if isinstance(block, Facts) else block.text
