"""A table's periods as one column of dates at its left, where a page would have them."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial

from extraction.formats.document import Row, Table, Text, is_figure
from extraction.text.calendar import month_number
from extraction.text.dates import find_dates
from extraction.text.page_words import says
from extraction.text.strings import split_identifier

_SAMPLE = 100
_YEAR = re.compile(r"(?:19|20)\d\d")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[- ]?[MQT]\d\d?|[-/]\d\d)")
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)?")
_EPOCH = re.compile(r"(\d{9,10})(?:000)?|(\d{10})\d{3}|/Date\((\d{9,10})\d{3}[-+\d]*\)/")


def is_dated(text: str) -> bool:
    """Whether it is a day, a month or a quarter, and little else."""
    return len(text) < 36 and bool(_PERIOD.fullmatch(text) or _compact(text) or find_dates(text))


def dated(table: Table) -> Table:
    if not table.head or len(table.places) < 2:
        return table
    return _series_first(_with_dates(table))


def _headers(table: Table) -> list[str]:
    rows = [[text for text, span in row for _ in range(span)] for row in table.head]
    return [split_identifier(" ".join(texts)) for texts in zip(*rows, strict=True)]


def _cell(row: Row, column: int) -> str:
    cell = row.cells[column] if column < len(row.cells) else ""
    return cell.text if isinstance(cell, Text) else cell


def _samples(table: Table) -> list[list[str]]:
    """For each column, the cells of rows from all over the table."""
    rows = table.rows[:_SAMPLE] + table.rows[_SAMPLE :: len(table.rows) // _SAMPLE + 1]
    return [[_cell(row, at) for row in rows if not row.is_banner] for at in range(len(table.places))]


def _compact(text: str) -> str:
    with suppress(ValueError):
        if match := _COMPACT.fullmatch(text):
            return str(date(int(match[1]), int(match[2]), int(match[3] or 1)))[: 10 if match[3] else 7]
    return ""


def _epoch(text: str) -> str:
    match = _EPOCH.fullmatch(text)
    return (
        f"{datetime.fromtimestamp(int(match[match.lastindex or 1]), UTC):%Y-%m-%d %H:%M} UTC" if match else ""
    )


def _serial(header: str, text: str) -> str:
    """A spreadsheet's count of days, as a date whose format was lost. "Sales to date" holds no such thing."""
    is_day = re.fullmatch(r"[2-5]\d{4}", text) and re.match(r"(?i)(?:date|fecha|datum)\b", header)
    return str(date(1899, 12, 30) + timedelta(int(text))) if is_day else ""


def _part_of_year(header: str, text: str) -> str:
    if quarter := re.fullmatch(r"[QT]0?([1-4])", text):
        return f"Q{quarter[1]}"
    if number := re.fullmatch(r"M(\d\d?)|(\d\d?)", text):
        month = int(number[0].lstrip("M")) if number[1] or says(header, "month") else 0
    else:
        month = (month_number(text) or 0) if len(text) < 12 else 0
    return f"{month:02}" if 0 < month <= 12 else ""


def _mostly(test: Callable[[str], object], cells: list[str]) -> bool:
    """A table may close with a total, or have one after each year."""
    filled = list(filter(None, cells))
    return any(map(test, filled[:3])) and sum(bool(test(cell)) for cell in filled) >= 0.8 * len(filled)


def _with_dates(table: Table) -> Table:
    """With a further column, where dates are written as numbers or spread over several columns."""
    headers, samples = _headers(table), _samples(table)
    for at, (header, cells) in enumerate(zip(headers, samples, strict=True)):
        readers: list[Callable[[str], str]] = [_compact, _epoch, partial(_serial, header.strip())]
        for read in readers if says(header, "date", "day", "month") else ():
            if _mostly(read, cells):
                return _prefixed(table, at, [read(_cell(row, at)) for row in table.rows])

    def find(test: Callable[[str, str], object]) -> int | None:
        columns = enumerate(zip(headers[:12], samples, strict=False))
        return next((at for at, (name, cells) in columns if _mostly(partial(test, name), cells)), None)

    year = find(lambda header, cell: _YEAR.fullmatch(cell) and says(header, "year", "date"))
    part = None if year is None else find(_part_of_year)
    if year is None or part is None or find(lambda _, cell: len(cell) > 7 and is_dated(cell)) is not None:
        return table
    day = find(lambda header, cell: re.fullmatch(r"[0-3]?\d", cell) and says(header, "day"))
    texts, above = [], ["", ""]
    for row in table.rows:
        # A year is often written once, beside its first month, and so is a month beside its first day.
        above[0] = _cell(row, year) or above[0]
        above[1] = (
            _part_of_year(headers[part], _cell(row, part)) if day is None or _cell(row, part) else above[1]
        )
        days = [] if day is None else [_cell(row, day).zfill(2) * _cell(row, day).isdecimal()]
        texts.append("-".join([*above, *days]) if _YEAR.fullmatch(above[0]) and all([*above, *days]) else "")
    return _prefixed(table, part if day is None else day, texts)


def _prefixed(table: Table, source: int, texts: list[str]) -> Table:
    head = [[("Date" if row is table.head[-1] else "", 1), *row] for row in table.head]
    rows = [
        row if row.is_banner else Row(row.at, [text, *row.cells])
        for row, text in zip(table.rows, texts, strict=True)
    ]
    return replace(table, places=[table.places[source], *table.places], head=head, rows=rows)


def _series_first(table: Table) -> Table:
    """A row is known by its first few cells, and statistics may have a dozen codes before the period.

    So where names repeat from period to period, the period leads, then the names that differ.
    """
    headers, samples = _headers(table), _samples(table)
    if len(table.head) > 1 or len(samples) < 3:
        return table
    dates = [
        at
        for at, cells in enumerate(samples)
        if _mostly(is_dated, cells) or (says(headers[at], "date", "year") and _mostly(_YEAR.fullmatch, cells))
    ]
    varying = [at for at, cells in enumerate(samples) if len(set(cells)) > 1]
    when = next((at for at in dates if at in varying), None)
    names = [at for at in varying if at not in dates and not all(map(is_figure, filter(None, samples[at])))]
    if not when or 2 * len(set(zip(*(samples[at] for at in names), strict=True))) > len(samples[0]):
        return table
    # What follows the period, such as a status, describes the figure and does not name it.
    order = list(dict.fromkeys([when, *(at for at in names if at < when), *range(len(samples))]))
    rows = [
        row if row.is_banner else Row(row.at, [row.cells[at] if at < len(row.cells) else "" for at in order])
        for row in table.rows
    ]
    head = [[table.head[0][at] for at in order]]
    return replace(table, places=[table.places[at] for at in order], head=head, rows=rows)
