"""A sheet's or a CSV's rows, told apart into titles, headers, tables and notes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from extraction.formats.document import (
    Block,
    Facts,
    Row,
    Table,
    Text,
    check_cells,
    check_columns,
    is_figure,
    is_number,
)
from extraction.formats.periods import is_dated

ColumnPlace = Callable[[int], tuple[str, str]]
"""What stands before and after a row's number in the place of a cell of this column."""

_MOST_HEADER_ROWS = 12
_YEAR = re.compile(r"(?:19|20)\d\d")


class _Line(NamedTuple):
    number: int
    cells: Sequence[str]
    filled: int

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def lay_out(rows: Iterable[Sequence[str]], place: ColumnPlace) -> Iterator[Block]:
    lines, count = [], 0
    for number, cells in enumerate(rows, 1):
        if filled := len(cells) - cells.count(""):
            lines.append(_Line(number, cells, filled))
            check_cells(count := count + filled)
    for above, body in _split(lines):
        notes, head, body = _find_head(above, body)
        last = max((index for index, line in enumerate(body) if not _is_note(line, body[0])), default=-1)
        if not head and last < 1:
            yield from _loose([*notes, *body], place)
            continue
        start = len(notes)
        while start > max(0, len(notes) - 3) and notes[start - 1].filled == 1:
            start -= 1
        yield from _loose(notes[:start], place)
        table = _table(head, body[: last + 1], place)
        table.caption = [text for line in notes[start:] for text in _texts(line, place)]
        yield table
        yield from _loose(body[last + 1 :], place)


def _is_note(line: _Line, first: _Line) -> bool:
    """A note under a CSV is seldom quoted, so its commas cut it into cells, though too few for a row."""
    is_prose = 2 * len(line.cells) <= len(first.cells) and len(line.cell(0).split()) > 5
    return line.filled < 2 or (is_prose and not any(map(is_figure, line.cells)))


def _split(lines: list[_Line]) -> Iterator[tuple[list[_Line], list[_Line]]]:
    """Each run of rows with numbers, and the rows above it."""
    above: list[_Line] = []
    body: list[_Line] = []
    waiting: list[_Line] = []  # Rows with no number: more of this table, or the top of the next.
    for line in lines:
        if line.filled < 2 or not any(map(is_number, line.cells)) or _names_years(line, body):
            waiting.append(line)
            continue
        if not body:
            above = waiting
        elif waiting and _heads_anew(waiting, body, line):
            yield above, body
            above, body = waiting, []
        else:
            body += waiting
        body.append(line)
        waiting = []
    yield (above, body + waiting) if body else (waiting, [])


def _names_years(line: _Line, body: list[_Line]) -> bool:
    if body and line.number == body[-1].number + 1 and line.filled <= body[-1].filled:
        return False
    numbers = [cell for cell in line.cells if is_number(cell)]
    return len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers)) and len(set(numbers)) == len(numbers)


def _heads_anew(waiting: list[_Line], body: list[_Line], below: _Line) -> bool:
    for before, line in pairwise([body[-1], *waiting]):
        is_apart = line.number > before.number + 1 or before.filled == 1 or line.filled > body[-1].filled
        if is_apart and line.filled > 1 and _names_numbers(line, below):
            return True
    return False


def _names_numbers(line: _Line, data: _Line) -> bool:
    """Whether it has a name over a column in which `data` has a number."""
    over = (line.cell(column) for column, cell in enumerate(data.cells) if is_number(cell))
    return any(name and (_YEAR.fullmatch(name) or not is_figure(name)) for name in over)


def _find_head(above: list[_Line], body: list[_Line]) -> tuple[list[_Line], list[_Line], list[_Line]]:
    """The notes, the header rows and the body."""
    if described := _describing(body) if above else 0:
        above, body = above + body[:described], body[described:]
    width = max((line.filled for line in body[:20] or above), default=0)
    start = next((at for at, line in enumerate(above) if line.filled >= max(2, 0.6 * width)), None)
    if start is None or (not body and all(line.filled < 2 for line in above[start + 1 :])):
        return above, [], body
    end = start + 1
    if body and len(above) - start <= _MOST_HEADER_ROWS:
        # A row that begins with a day is that day's, though it may say only "Closed".
        while (
            end < len(above)
            and (described or _names_numbers(above[end], body[0]))
            and not above[end].cell(0)[:1].isdigit()
        ):
            end += 1
    while (
        start
        and above[start - 1].number == above[start].number - 1
        and _groups(above[start - 1], above[start])
    ):
        start -= 1
    notes, head = above[:start], above[start:end]
    # Rows such as "Frequency: Daily, Daily, Daily" tell no column from another.
    alike = [
        line for line in head[1:] if len(head) > 3 and (width < 3 or len(set(line.cells)) < line.filled / 2)
    ]
    if len(head) > 2 and all(line.cell(0) for line in head) and body and is_dated(body[-1].cell(0)):
        # "Title", "Units" and "Source" name the rows of the header, and not the column of dates below.
        head = [
            line if line in alike else _cornered(line, "Date" if line is head[0] else "") for line in head
        ]
    return alike + notes, [line for line in head if line not in alike], above[end:] + body


def _cornered(line: _Line, corner: str) -> _Line:
    """A number in a header means nothing without its row's name."""
    cells = (f"{line.cell(0)} {cell}" if is_number(cell) else cell for cell in line.cells[1:])
    return line._replace(cells=[corner, *cells])


def _describing(body: list[_Line]) -> int:
    """How many rows at the top of a series describe its columns, though one has numbers: "Multiplier, 1"."""
    count = next((at for at, line in enumerate(body[:_MOST_HEADER_ROWS]) if is_dated(line.cell(0))), 0)
    numbers = [cell for line in body[:count] for cell in line.cells if is_number(cell)]
    is_worded = not any(re.search(r"\d", line.cell(0)) for line in body[:count])
    return count if is_worded and all(re.fullmatch(r"\d|10+", cell) for cell in numbers) else 0


def _groups(upper: _Line, header: _Line) -> bool:
    """Whether a row names groups of the header's columns: it begins further right than they do."""
    first = next(column for column, cell in enumerate(header.cells) if cell)
    return upper.filled > 1 and not any(upper.cells[: first + 1])


def _table(head: list[_Line], body: list[_Line], place: ColumnPlace) -> Table:
    columns = sorted({column for line in head + body for column, cell in enumerate(line.cells) if cell})
    check_columns(len(columns))
    check_cells(len(columns) * len(body))
    every_column = columns[-1] == len(columns) - 1
    rows = []
    for line in body:
        if line.filled == 1 and line.cell(columns[0])[:1].isalpha():
            rows.append(Row(str(line.number), list(_texts(line, place)), is_banner=True))
            continue
        cells = line.cells[: len(columns)] if every_column else [line.cell(column) for column in columns]
        rows.append(Row(str(line.number), cells))
    headers = [_spans(line, head[at + 1 :], columns) for at, line in enumerate(head)]
    return Table([place(column) for column in columns], headers, rows)


def _spans(line: _Line, below: list[_Line], columns: list[int]) -> list[tuple[str, int]]:
    """A merged header is stored in its first cell, and stands over the blanks that follow."""
    spans: list[tuple[str, int]] = []
    for column in columns:
        if spans and not line.cell(column) and any(other.cell(column) for other in below):
            spans[-1] = spans[-1][0], spans[-1][1] + 1
        else:
            spans.append((line.cell(column), 1))
    return spans


def _loose(lines: list[_Line], place: ColumnPlace) -> Iterator[Block]:
    for line in lines:
        texts = list({text.text: text for text in _texts(line, place)}.values())
        if len(texts) == 2 and not re.search(r"\d", texts[0].text):
            yield Facts([(texts[0].text, texts[1])])
        else:
            yield from texts


def _texts(line: _Line, place: ColumnPlace) -> Iterator[Text]:
    return (
        Text(cell, str(line.number).join(place(column))) for column, cell in enumerate(line.cells) if cell
    )
