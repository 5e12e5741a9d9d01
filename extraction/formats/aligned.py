"""Tables whose columns show only in how their text lines up, as in a PDF or plain text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from extraction.formats.document import Block, Facts, Row, Table, Text, check_columns, is_figure

_MOST_HEADER_LINES = 4


class Phrase(NamedTuple):
    """Words with no more than a space between them."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    place: str
    phrases: list[Phrase]
    is_apart: bool = False
    """There is more room above it than between the lines round it."""

    @property
    def has_figure(self) -> bool:
        return any(is_figure(phrase.text) for phrase in self.phrases)


@dataclass
class _Run:
    """Lines that share columns. It grows upwards, so that the figures set them, and not the headers."""

    columns: list[tuple[float, float]] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)
    head: list[Line] = field(default_factory=list)
    has_figures: bool = False

    def take(self, line: Line, above: Line | None) -> bool:
        if self.body and len(self.columns) < 2:
            return False
        if self.body and not self._is_row(line, above):
            is_header = not line.has_figure and len(line.phrases) > 1 and len(self.head) < _MOST_HEADER_LINES
            if is_header := is_header and self.has_figures:
                self.head.append(line)
            return is_header
        self.body.append(line)
        self.has_figures |= line.has_figure
        for phrase in line.phrases:
            met = [self.columns.pop(index) for index in reversed(self._met(phrase))]
            lefts, rights = zip((phrase.left, phrase.right), *met, strict=True)
            self.columns = sorted([*self.columns, (min(lefts), max(rights))])
        return True

    def _is_row(self, line: Line, above: Line | None) -> bool:
        if self.head or self.body[-1].is_apart or not self._fits(line):
            return False
        if len(line.phrases) > 1 and line.has_figure == self.has_figures:
            return True
        # Between two rows: a section's name, a name's second line, or a row that says only "closed".
        if above is None or line.is_apart or line.has_figure:
            return False
        return len(above.phrases) > 1 and above.has_figure and self._fits(above)

    def _fits(self, line: Line) -> bool:
        met = [self._met(phrase) for phrase in line.phrases]
        shared = [found[0] for found in met if found]
        is_apart = all(len(found) < 2 for found in met) and len(set(shared)) == len(shared)
        return is_apart and len(shared) >= len(met) / 2

    def _met(self, phrase: Phrase) -> list[int]:
        return [
            at for at, (left, right) in enumerate(self.columns) if left < phrase.right and phrase.left < right
        ]

    def _nearest(self, phrase: Phrase, line: Line) -> list[int]:
        """None if that column has a header of its own: this one then stands over no values at all."""
        gaps = [max(left - phrase.right, phrase.left - right) for left, right in self.columns]
        nearest = gaps.index(min(gaps))
        return [] if any(nearest in self._met(other) for other in line.phrases) else [nearest]

    def cells(self, *lines: Line) -> list[str]:
        """A header stands over every column that it meets, or else over the nearest."""
        cells: list[list[str]] = [[] for _ in self.columns]
        for line, phrase in ((one, phrase) for one in lines for phrase in one.phrases):
            for column in self._met(phrase) or self._nearest(phrase, line):
                cells[column].append(phrase.text)
        return [" ".join(texts) for texts in cells]


def lay_out(pages: Iterable[list[Line]]) -> Iterator[Block]:
    """A table that goes on over several pages is one table."""
    blocks: list[Block] = []
    before: tuple[Table, _Run] | None = None
    seen: set[str] = set()
    for lines in pages:
        may_continue, is_on_page = True, False
        for run in _runs([line for line in lines if not _is_blank(line)]):
            if before and may_continue and _continues(*before, run):
                before[0].rows += _rows(run)
                before, is_on_page = (before[0], run), True
            elif len(run.body) + len(run.head) > 1 and (run.has_figures or len(run.columns) > 2):
                blocks.append(table := _table(run))
                before, may_continue, is_on_page = (table, run), True, True
            else:
                blocks += (block for line in reversed(run.body) for block in _loose(line))
                may_continue &= not is_on_page and _repeats(run, seen)
        seen = {_shape(line) for line in lines}
    yield from blocks


def _is_blank(line: Line) -> bool:
    """Or only dashes, which would part a header from its rows."""
    return not any(phrase.text.strip("-–—") for phrase in line.phrases)


def _shape(line: Line) -> str:
    return re.sub(r"\d+", "0", " ".join(phrase.text for phrase in line.phrases))


def _repeats(run: _Run, seen: set[str]) -> bool:
    """Whether it is a running head. Any other line at the top of a page may name a new table."""
    return all(_shape(line) in seen or not any(map(str.isalpha, _shape(line))) for line in run.body)


def _runs(lines: list[Line]) -> list[_Run]:
    runs = [_Run()]
    for at, line in reversed(list(enumerate(lines))):
        check_columns(len(line.phrases))
        if not runs[-1].take(line, lines[at - 1] if at else None):
            runs.append(_Run())
            runs[-1].take(line, None)
    for run in runs:
        if not run.has_figures and len(run.columns) > 2 and len(run.body) > 1:
            run.head.append(run.body.pop())
    return runs[::-1]


def _continues(table: Table, before: _Run, run: _Run) -> bool:
    if len(run.columns) != len(before.columns):
        return False
    if run.head:
        return _head(run) == table.head
    pairs = zip(run.columns, before.columns, strict=True)
    return run.has_figures and all(one[0] < other[1] and other[0] < one[1] for one, other in pairs)


def _table(run: _Run) -> Table:
    return Table([("", f", column {at + 1}") for at in range(len(run.columns))], _head(run), _rows(run))


def _head(run: _Run) -> list[list[tuple[str, int]]]:
    return [[(text, 1) for text in run.cells(*reversed(run.head))]] if run.head else []


def _rows(run: _Run) -> list[Row]:
    return [Row(line.place, run.cells(line)) for line in reversed(run.body)]


def _loose(line: Line) -> list[Block]:
    texts = [phrase.text for phrase in line.phrases]
    if len(texts) == 2 and not is_figure(texts[0]) and is_figure(texts[1]):
        return [Facts([(texts[0], Text(texts[1], line.place))])]
    # A space between two numbers would make one number of them.
    joints = [" | " if text[-1].isdigit() else " " for text in texts[:-1]] + [""]
    return [Text("".join(text + joint for text, joint in zip(texts, joints, strict=True)), line.place)]
