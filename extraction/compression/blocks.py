"""The little of a page that says what one value is: some cells of its row, or the lines round it."""

from collections.abc import Iterator
from dataclasses import dataclass

from extraction.candidates.candidate import Candidate
from extraction.markup.page_text import Line, PageText
from extraction.tables.records import Cell, Record, row_among
from extraction.text import Span
from extraction.text.strings import first_words, plain_words

_SHORT = 90
"""The longest title, cell or neighbouring line."""
_BEFORE, _AFTER, _LONGEST = 110, 60, 300
_BARE, _BOX, _LABEL_WITHIN = 60, 150, 600
_NAMING_CELLS = 3


@dataclass(frozen=True)
class Piece:
    span: Span
    titles: tuple[str, ...] = ()
    """Those over it, the outermost first."""
    row: Record | None = None
    cell: Cell | None = None
    declared: str = ""
    """Embedded data, which has no span."""

    @property
    def order(self) -> tuple[int, int]:
        return (self.row.span[0], self.cell.column) if self.row and self.cell else (self.span[0], -1)


def block(candidate: Candidate, page: PageText, asked: set[str]) -> list[Piece]:
    """The value's own piece comes first. Of a row, the cells that have a word of `asked` are kept too."""
    titles = tuple(first_words(title, _SHORT) for title in candidate.section.split(" · ")[:2][::-1] if title)
    if candidate.line is None:
        return [Piece((0, 0), titles, declared=declared(candidate))]
    row, cell = row_among(candidate.records), candidate.cell
    if not (row and cell and cell.header and cell.span[1] - cell.span[0] <= _SHORT):
        return [Piece(span, titles) for span in _stretches(candidate, candidate.line, page)]
    texts = {other: text for other in row.cells if 0 < len(text := page.text_of(other.span)) <= _SHORT}
    names = candidate.row.split(" · ")
    naming = [other for other, text in texts.items() if other is row.cells[0] or text in names]
    named = [other for other, text in texts.items() if not asked.isdisjoint(plain_words(text))]
    cells = [cell, *naming[:_NAMING_CELLS], *named[:_NAMING_CELLS]]
    return [Piece(other.span, titles, row, other) for other in cells]


def declared(candidate: Candidate) -> str:
    return f"{candidate.label or candidate.key}: {candidate.quote[:_BOX]}"


def _stretches(candidate: Candidate, line: Line, page: PageText) -> Iterator[Span]:
    start, end = _window(candidate, line, page.text)
    if not any(record.group.has_headers for record in candidate.records):
        for low, high in page.widening(candidate.element):
            if high - low <= _BOX:
                start, end = min(start, low), max(end, high)
    yield start, end
    label = candidate.label
    if not label or label not in page.text_of((start, end)):
        first, last = page.line_at(start).index, page.line_at(end - 1).index
        beside = [
            at + step for at, step in ((first, -1), (last, 1)) if at == line.index and end - start < _BARE
        ]
        near = (page.lines[at] for at in beside if 0 <= at < len(page.lines))
        yield from ((other.start, other.end) for other in near if len(other.text) <= _SHORT)
        if (
            0 < len(label) <= _SHORT
            and (at := page.text.rfind(label, max(0, start - _LABEL_WITHIN), start)) >= 0
        ):
            yield at, at + len(label)
    for name in (page.line_at(record.span[0]) for record in candidate.records[:2]):
        if name.end < start and len(name.text) <= _SHORT and name.text in candidate.row:
            yield name.start, name.end


def _window(candidate: Candidate, line: Line, text: str) -> Span:
    """Its line, or of a long one the whole words round it."""
    start, end = candidate.start - _BEFORE, min(candidate.end + _AFTER, candidate.start + _LONGEST)
    return (
        line.start if start <= line.start else max(text.find(" ", start, candidate.start) + 1, start),
        max(line.end, candidate.end) if end >= line.end else max(text.rfind(" ", 0, end), candidate.end),
    )
