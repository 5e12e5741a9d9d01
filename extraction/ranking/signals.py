"""What a candidate is like, and where it stands, as numbers near 0 to 1. Training gives each its weight.

The shipped weights depend on these and on their order: after a change, run `python -m training`.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cache, partial
from math import log1p
from typing import Any

import numpy as np
from lxml.html import HtmlElement

from extraction import markup
from extraction.candidates.candidate import Candidate
from extraction.candidates.document import Document
from extraction.candidates.row_order import RowOrder
from extraction.schema import Kind
from extraction.tables.records import row_among
from extraction.text.strings import fold

_ROW_TAGS = ("first", "second", "third", "last", "penultimate", "latest", "earliest", "dated", "timeline")
NAMED_ROWS = ("latest", "first", "second", "third", "last")
"""The tags that a model is told of, the most telling first."""
_ANCESTORS = (
    ("a",), ("button",), ("b", "strong"), ("small", "sub"), ("main", "article"), ("header",), ("footer",),
    ("nav",), ("aside",), ("form",), ("li",), ("th", "dt", "label"), ("option", "select"),
    ("p",), ("address",),
)  # fmt: skip
_STATES = 3
_GROUPS = {"value": 17, "page": 13, "look": 17 + len(_ANCESTORS) + _STATES, "record": 13 + len(_ROW_TAGS)}
SIGNALS = sum(_GROUPS.values())
IS_EMBEDDED = _GROUPS["value"]
POSITION = IS_EMBEDDED + _GROUPS["page"]
PROMINENT = [IS_EMBEDDED + at for at in (2, 7, 19, 20, 25, 29)]
"""Declared, in the title, a heading, the main one, the first of its sort after that, and struck out."""
COLUMN_SIGNALS = 14
"""These follow, for a candidate that stands for a whole column of a list."""


def row_tags(signals: np.ndarray) -> list[str]:
    """Where a candidate's row stands, in words."""
    own = dict(zip(_ROW_TAGS, signals[SIGNALS - len(_ROW_TAGS) :], strict=False))
    return [f"{tag} row" for tag in NAMED_ROWS if own[tag]][:2]


def scaled(count: float, usual: float) -> float:
    """A count on a logarithmic scale that gives 1 for a usual large one."""
    return min(log1p(max(count, 0)) / log1p(usual), 2.0)


class PageSignals:
    def __init__(self, document: Document) -> None:
        self._text, self._row_order = document.page_text, RowOrder(document)
        self._title = fold(self._text.title)
        self._peers = cache(partial(_Peers, document))
        self._inherited: dict[HtmlElement, int] = {}

    def of(self, candidate: Candidate) -> list[float]:
        peers = self._peers(candidate.kind)
        shown = candidate.line is not None
        return [
            *_value(candidate),
            *self._on_page(candidate, peers),
            *(self._look(candidate, peers) if shown else [0.0] * _GROUPS["look"]),
            *(self._in_record(candidate, peers) if candidate.records else [0.0] * _GROUPS["record"]),
        ]

    def _on_page(self, candidate: Candidate, peers: "_Peers") -> list[float]:
        key, is_text = _key(candidate), candidate.kind is Kind.TEXT
        shown, declared = peers.shown[key], peers.declared[key]
        in_title = is_text and len(key) > 2 and key in self._title
        rank = bisect_left(peers.dates, key) if candidate.kind is Kind.DATE else -1
        return [
            candidate.line is None,
            shown > 0,
            declared > 0,
            scaled(shown, 20),
            scaled(declared, 5),
            bool(peers.declared),
            scaled(len(peers.shown), 500),
            len(key) / len(self._title) if in_title else 0.0,
            in_title and self._title.startswith(key),
            rank >= 0 and rank == len(peers.dates) - 1,
            max(rank, 0) / max(len(peers.dates), 1),
            bool(candidate.label),
            candidate.loose,
        ]

    def _look(self, candidate: Candidate, peers: "_Peers") -> list[float]:
        line, heading, element = candidate.line, self._text.main_heading, candidate.element
        assert line is not None
        below = line.index - heading.index if heading else 0
        size = markup.font_size(element)
        inherited = self._inherit(element)
        return [
            candidate.start / len(self._text.text),
            scaled(line.index, 500),
            scaled(len(line.text), 300),
            len(candidate.quote) / len(line.text),
            candidate.start == line.start,
            candidate.end == line.end,
            1 / line.level if line.level else 0.0,
            line is heading,
            heading is not None,
            scaled(below, 200),
            scaled(-below, 200),
            scaled(self._text.apart(candidate.start, heading.start), 20_000) if heading else 1.0,
            1 / (1 + peers.turn.get(candidate, 99)),
            min(size / 16, 3) - 1 if size else 0.0,
            self._text.is_marginal(element),
            bool(self._text.tab_name(element)),
            candidate.struck,
            *(inherited >> bit & 1 for bit in range(len(_ANCESTORS) + _STATES)),
        ]

    def _inherit(self, element: HtmlElement) -> int:
        """A bit for each kind of element that it lies in, and for selected, not selected and disabled."""
        unknown, bits = [], 0
        for node in (element, *element.iterancestors()) if element not in self._inherited else ():
            if node in self._inherited:
                bits = self._inherited[node]
                break
            unknown.append(node)
        for node in reversed(unknown):
            own = [node.tag in names for names in _ANCESTORS] + _states(node)
            bits = self._inherited[node] = bits | sum(found << bit for bit, found in enumerate(own))
        return self._inherited[element]

    def _in_record(self, candidate: Candidate, peers: "_Peers") -> list[float]:
        record = row_among(candidate.records) or candidate.records[0]
        group, cell = record.group, candidate.cell
        tags = self._row_order.of_cell(record, cell)
        low, high = peers.extremes.get(_column(candidate), (None, None))
        return [
            1.0,
            bool(record.cells),
            group.has_headers,
            record.is_total,
            scaled(len(group.records), 50),
            record.index / len(group.records),
            scaled(record.span[1] - record.span[0], 500),
            scaled(len(record.cells), 12),
            cell is not None and cell is record.cells[0],
            cell is not None and cell is record.cells[-1],
            len(candidate.quote) / max(cell.span[1] - cell.span[0], len(candidate.quote), 1) if cell else 0.0,
            low != high and candidate.value == low,
            low != high and candidate.value == high,
            *(tag in tags for tag in _ROW_TAGS),
        ]


class _Peers:
    """The page's candidates of one kind, beside which each is judged."""

    def __init__(self, document: Document, kind: Kind) -> None:
        candidates = document.candidates(kind)
        self.shown = Counter(_key(c) for c in candidates if c.line)
        self.declared = Counter(_key(c) for c in candidates if not c.line)
        self.dates = sorted(self.shown | self.declared) if kind is Kind.DATE else []
        heading = document.page_text.main_heading
        self.turn: dict[Candidate, int] = {}
        """How many like it come between the main heading and it."""
        seen: Counter[object] = Counter()
        columns: dict[object, list[Any]] = defaultdict(list)
        for candidate in candidates:
            if candidate.line and (heading is None or candidate.start >= heading.start):
                sort = (
                    candidate.form,
                    bool(candidate.number and candidate.number.currency),
                    candidate.struck,
                )
                self.turn[candidate] = seen[sort]
                seen[sort] += 1
            if candidate.records and kind in (Kind.NUMBER, Kind.DATE) and not candidate.records[0].is_total:
                columns[_column(candidate)].append(candidate.value)
        self.extremes = {column: (min(values), max(values)) for column, values in columns.items()}


def _column(candidate: Candidate) -> object:
    money = bool(candidate.number and candidate.number.currency)
    return candidate.records[0].group, candidate.cell.column if candidate.cell else (money, candidate.is_old)


def _key(candidate: Candidate) -> Any:
    return fold(candidate.value) if isinstance(candidate.value, str) else candidate.value


def _states(node: HtmlElement) -> list[bool]:
    said = node.get("aria-selected") or node.get("aria-checked") or node.get("aria-pressed")
    classes = node.get("class", "").replace("is-", "").split()
    control = node.find("input") if node.tag == "label" else None
    checked = control is not None and control.get("checked") is not None
    selected = said == "true" or node.get("selected") is not None or "selected" in classes or checked
    unselected = said == "false" or ((node.tag == "option" or control is not None) and not selected)
    return [selected, unselected, node.get("disabled") is not None or "disabled" in classes]


def _value(candidate: Candidate) -> list[float]:
    quote, number = candidate.quote, candidate.number
    words = quote.split()
    amount = abs(float(candidate.value)) if candidate.kind is Kind.NUMBER else 0.0  # type: ignore[arg-type]
    decimals = len(str(candidate.value).partition(".")[2]) if candidate.kind is Kind.NUMBER else 0
    return [
        *(candidate.kind is kind for kind in (Kind.NUMBER, Kind.DATE, Kind.TEXT)),
        candidate.value is True,
        scaled(len(quote), 100),
        scaled(len(words), 15),
        sum(map(str.isdigit, quote)) / max(len(quote), 1),
        sum(word[0].isupper() for word in words) / max(len(words), 1),
        scaled(amount, 1e6),
        candidate.kind is Kind.NUMBER and amount == 0,
        min(decimals, 6) / 3,
        1900 <= amount <= 2100 and not decimals,
        bool(number and number.currency),
        bool(number and number.percent),
        bool(number and number.power),
        bool(number and number.approximate),
        bool(candidate.ambiguity),
    ]
