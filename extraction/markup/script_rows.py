"""The rest of a table that is paged in the browser, from the data that the page's own script carries.

The rows in view must prove the data: they are its first entries, cell for cell, and the page says that
there are as many in all as it has. Anything less leaves the table as it is, to be held as incomplete.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice, product
from math import ceil
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from extraction.markup.paging import row_counts
from extraction.markup.parse import parse_within_limits

Entry = dict[object, Any]

_FEWEST_SHOWN, _MOST_ROWS, _MOST_ARRAYS = 3, 20_000, 200
_ARRAY = re.compile(r'\[\s*(?:\{\s*"|\[\s*["\d-])')
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal)
_NOT_PLAIN = re.compile(r"<|&#?\w+;|[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MARKS = (("", "."), (",", "."), ("", ","), (".", ","), (" ", ","))
"""Of thousands and of decimals."""


def with_script_rows(root: HtmlElement, source: str) -> tuple[str, int] | None:
    """The rendered page with its table made whole, and over how many pages that went.

    `source` is the document as the server sent it, since a snapshot has no scripts.
    """
    bodies = root.xpath(f"//tbody[tr[{_FEWEST_SHOWN}]]")
    text = " ".join(" ".join(root.itertext()).split()) if bodies else ""
    counts = {(shown, total) for _, shown, total in row_counts(text) if shown < total <= _MOST_ROWS}
    if not counts:
        return None
    for entries, body in product(_arrays(source, {total for _, total in counts}), bodies):
        rows = [[" ".join(cell.text_content().split()) for cell in row] for row in body.xpath("tr[td]")]
        if (len(rows), len(entries)) in counts and (rest := _rest(rows, entries)):
            tags = [cell.tag for cell in body.xpath("tr[td]")[0]]
            for texts in rest:
                row = etree.SubElement(body, "tr")
                for tag, written in zip(tags, texts, strict=True):
                    etree.SubElement(row, tag).text = written
            html = etree.tostring(root, encoding="unicode", method="html")
            return f"<!DOCTYPE html>{html}", ceil(len(entries) / len(rows))
    return None


def _arrays(source: str, sizes: set[int]) -> Iterator[list[Entry]]:
    for script in parse_within_limits(source).iter("script"):
        code = script.text or ""
        for start in islice(_ARRAY.finditer(code), _MOST_ARRAYS):
            with suppress(ValueError, ArithmeticError, RecursionError):
                found = _DECODER.raw_decode(code, start.start())[0]
                if len(found) in sizes and all(isinstance(one, dict | list) for one in found):
                    yield [one if isinstance(one, dict) else dict(enumerate(one)) for one in found]


def _rest(rows: list[list[str]], entries: list[Entry]) -> list[tuple[str, ...]]:
    """The cells of the rows that are not in view."""
    if len(rows) < _FEWEST_SHOWN or len(set(map(len, rows))) > 1:
        return []
    if any(entry.keys() != entries[0].keys() for entry in entries):
        return []
    members = [[entry[key] for entry in entries] for key in entries[0]]
    # What is the same in view and differs further on, such as a currency, may change how a row is written.
    for values in members:
        if all(one == values[0] for one in values[: len(rows)]) and any(one != values[0] for one in values):
            return []
    columns = []
    for shown in zip(*rows, strict=True):
        fitting = [column for values in members if (column := _written(values, shown))]
        if not fitting or any(column != fitting[0] for column in fitting):
            return []
        columns.append(fitting[0][len(rows) :])
    return list(zip(*columns, strict=True))


def _written(values: list[Any], shown: tuple[str, ...]) -> list[str] | None:
    """All of a member's values, in the way that gives the cells in view."""
    for spell in _spellings(values):
        before, found, after = shown[0].partition(spell(values[0]) or "\0")
        if found and tuple(before + spell(value) + after for value in values[: len(shown)]) == shown:
            return [before + spell(value) + after for value in values]
    return None


def _spellings(values: list[Any]) -> Iterator[Callable[[Any], str]]:
    if all(isinstance(value, str) and not _NOT_PLAIN.search(value) for value in values):
        yield lambda value: " ".join(value.split())
    elif all(isinstance(value, Decimal) and abs(value.adjusted()) < 20 for value in values):
        for decimals, marks in product(range(7), _MARKS):
            yield _number_spelling(decimals, *marks)


def _number_spelling(decimals: int, thousands: str, point: str) -> Callable[[Decimal], str]:
    def spell(value: Decimal) -> str:
        """With at least so many decimals: a figure is never rounded."""
        own = len(f"{value.normalize():f}".partition(".")[2])
        return f"{value:,.{max(decimals, own)}f}".translate({ord(","): thousands, ord("."): point})

    return spell
