"""Things that a page lists: a group, its records, and their cells."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from lxml.html import HtmlElement

from extraction.text import Span

_NARROW = 12
_COLUMN = attrgetter("column")
RANK = re.compile(r"#?(\d{1,4})(?![\d,]|\.\d)([.)º°]|st|nd|rd|th)?")
"""A row's place, and the mark after it."""
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d)?(?i: ?[ap]\.? ?m\.?)?")
_CODE = re.compile(r"[A-Z]-?\d{1,3}")
_FIGURE = re.compile(
    r"\W{0,3}(?:(?:[A-Z]{1,3}|Bs|Rp|Rs|Gs|kr|Fr)\W{1,2})?"
    r"\d[\d\s.,'’/:+−-]*(?:\W{0,2}(?:[^\W\d]{1,5}|(?i:[mb]il[lih]\w+))){0,2}\W{0,3}"
)


@dataclass(eq=False, slots=True)
class Cell:
    span: Span
    column: int
    header: str = ""
    header_lines: tuple[str, ...] = ()
    """The lines of the nearest header, if it has several."""


@dataclass(eq=False, slots=True)
class Record:
    group: "RecordGroup"
    index: int
    span: Span
    cells: list[Cell]
    """Empty for a card, whose parts line up under no header."""
    section: str = ""
    is_total: bool = False
    parent: str = ""
    """A name that it has from outside its own text: from the row above, or from a picture."""
    _in_text_order: list[Cell] | None = field(default=None, init=False, repr=False)

    def cell_at(self, offset: int) -> Cell | None:
        cells = self.cells
        if len(cells) > _NARROW:
            # A cell that spans down from a row above comes earlier in the text, whatever its column.
            self._in_text_order = cells = self._in_text_order or sorted(cells, key=lambda cell: cell.span)
            at = bisect_right(cells, offset, key=lambda cell: cell.span[0])
            cells = cells[max(0, at - 1) : at]
        for cell in cells:
            if cell.span[0] <= offset < cell.span[1]:
                return cell
        return None

    def beside(self, cell: Cell | None, step: int) -> Cell | None:
        """The next cell to the right for a step of 1, or to the left for -1."""
        if cell is None:
            return None
        at = bisect_left(self.cells, cell.column, key=_COLUMN) + step
        return self.cells[at] if 0 <= at < len(self.cells) else None


@dataclass(eq=False)
class RecordGroup:
    element: HtmlElement
    caption: str = ""
    is_grid: bool = False
    has_headers: bool = False
    records: list[Record] = field(default_factory=list)
    span: Span = (0, 0)

    @classmethod
    def of(cls, element: HtmlElement, spans: Sequence[Span]) -> "RecordGroup":
        """Records that are only stretches of text."""
        group = cls(element, span=(spans[0][0], spans[-1][1]))
        group.records = [Record(group, index, span, []) for index, span in enumerate(spans)]
        return group


def row_among(records: Sequence[Record]) -> Record | None:
    """The first of them that has cells."""
    for record in records:
        if record.cells:
            return record
    return None


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text[:60]) is not None


def is_code(text: str) -> bool:
    """A name that has no word, as a contract's, a road's or a quarter's: `H25`."""
    return _CODE.fullmatch(text) is not None


def leading_rank(text: str, start: int = 0) -> re.Match[str] | None:
    """The rank that a record starts with. Four digits there are likelier a year."""
    rank = RANK.match(text, start)
    return rank if rank and len(rank[1]) < 4 else None


def in_mixed_units(texts: Sequence[str | None]) -> bool:
    """Whether a column's figures are mostly each in another unit, as a fact sheet's are."""
    units = {re.sub(r"[\d\W]", "", text) for text in texts if text is not None}
    return len(units) > max(1, len(texts) / 2)


def picture_name(element: HtmlElement) -> str:
    """What a flag or a logo stands for."""
    pictures = element.iter("img", "svg", "i", "span")
    names = (node.get("alt") or node.get("title") or node.get("aria-label") or "" for node in pictures)
    return next((name.strip() for name in names if 1 < len(name.strip()) <= 60), "")
