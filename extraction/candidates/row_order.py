"""Where a record stands among its fellows: first, last, or the latest by date."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import combinations, groupby, pairwise

from extraction.candidates.document import Document
from extraction.candidates.row_dates import (
    Moment,
    has_figures,
    moment_of,
    period,
    relative_moments,
    with_years,
    yearless_moments,
)
from extraction.candidates.series import latest_rows
from extraction.formats.document import AGE
from extraction.memory import collector_paused
from extraction.tables.records import RANK, TIME_OF_DAY, Cell, Record, RecordGroup, is_figure
from extraction.text.calendar import month_number
from extraction.text.dates import find_dates
from extraction.text.page_words import says

__all__ = ["RowOrder", "period"]

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


class RowOrder:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._rows = document.row_marks
        self._columns: dict[RecordGroup, set[str]] = {}

    def of_record(self, record: Record) -> set[str]:
        """Some of `first` to `tenth`, `last`, `latest`, and `dated` for a row of a dated group."""
        if record.group not in self._rows:
            self._rows[record.group] = self._rank(record.group)
        return self._rows[record.group].get(record, set())

    def of_cell(self, record: Record, cell: Cell | None) -> set[str]:
        """`of_record`, where the columns are periods too: only the latest column of a row can be latest."""
        marks = self.of_record(record)
        if cell is None or not (latest := self.latest_headers(record.group)):
            return marks
        is_latest = cell.header in latest and ("latest" in marks or "timeline" not in marks)
        return marks - {"latest"} | {"dated", "timeline"} | ({"latest"} if is_latest else set())

    def _latest_month(self, group: RecordGroup) -> set[str]:
        """With a row for each year and a column for each month: the last month that the newest year has."""
        newest = next((r for r in group.records if {"latest", "timeline"} <= self.of_record(r)), None)
        cells = newest.cells[1:] if newest else []
        filled = [cell.header for cell in cells if is_figure(self._document.page_text.text_of(cell.span))]
        months = [header for header in filled if month_number(header)]
        return {max(months, key=lambda name: month_number(name) or 0)} if months else set()

    def latest_headers(self, group: RecordGroup) -> set[str]:
        """In a table with a column for each period, the headers of the latest."""
        if group not in self._columns:
            headers = {cell.header for cell in group.records[0].cells}
            periods = {header: when for header in headers if (when := period(header, self._document.order))}
            newest = max(periods.values(), default=None)
            self._columns[group] = {h for h in periods if periods[h] == newest} if len(periods) > 1 else set()
            self._columns[group] = self._columns[group] or self._latest_month(group)
        return self._columns[group]

    @collector_paused()
    def _rank(self, group: RecordGroup) -> dict[Record, set[str]]:
        records = [record for record in group.records if not record.is_total]
        parts = [list(part) for _, part in groupby(records, key=lambda record: record.section)]
        if len(parts) < 2 or not self._start_anew(parts):
            parts = [records]
        ranked = {record: marks for part in parts for record, marks in self._rank_part(group, part).items()}
        if age := group.element.get(AGE):  # Its sheet is one period of a series.
            for marks in ranked.values():
                marks |= {"dated", "timeline"} if "timeline" in marks else {"dated", "timeline", "latest"}
                marks -= {"latest"} if age != "latest" else set()
        return ranked

    def _start_anew(self, parts: list[list[Record]]) -> bool:
        """Whether each banner heads a ranking or a series of its own."""
        names = [[next(iter(self._texts(record)), "") for record in part] for part in parts]
        if all((rank := RANK.fullmatch(part[0])) and rank[1] == "1" for part in names):
            return True
        moments = [[moment_of(name, self._document.order) for name in part] for part in names]
        dated = [list(filter(None, part)) for part in moments if all(part)]
        if len(dated) < len(parts):
            return False
        return any(
            min(one) <= max(other) and min(other) <= max(one) for one, other in combinations(dated[:20], 2)
        )

    def _rank_part(self, group: RecordGroup, records: list[Record]) -> dict[Record, set[str]]:
        if len(records) < 2:
            return {record: {"first", "last", "latest"} for record in records}
        marks: dict[Record, set[str]] = {record: set() for record in records}
        texts = [self._texts(record) for record in records]
        numbered = self._numbering(texts)
        ordered = [
            record for _, record in sorted(zip(numbered, records, strict=True), key=lambda pair: pair[0])
        ]
        for name, record in zip(ORDINALS, ordered, strict=False):
            marks[record].add(name)
        for record, when in zip(records, self._times(group, records, texts), strict=False):
            marks[record] |= when
        marks[ordered[-1]].add("last")
        if "dated" not in marks[ordered[-2]]:  # Dated rows may run either way.
            marks[ordered[-2]].add("penultimate")
        return marks

    def _times(self, group: RecordGroup, records: list[Record], texts: list[list[str]]) -> list[set[str]]:
        """Each record's marks in time, or none if the group is not dated."""
        names = [row[0] if row else "" for row in texts]
        column, moments = self._dating(with_years(records, texts))
        if (today := self._today(group, names, moments)) is not None:
            days = {today: {"when:today"}, today + 1: {"when:tomorrow"}}
            return [days.get(at, set()) | ({"dated"} if moments else set()) for at in range(len(names))]
        if self._is_forecast(group) and (not moments or moments[0] == min(filter(None, moments))):
            return [{"dated"} for _ in moments]  # Its furthest day is not "the latest".
        if not moments:
            column, moments = 0, relative_moments(names) or yearless_moments(texts)
        # A date that ends a headline dates the story; one that leads, or has a column, orders the figures.
        known = list(filter(None, moments))
        is_sorted = known in (sorted(known), sorted(known, reverse=True))
        dated = (
            {"dated", "timeline"}
            if (group.is_grid and (is_sorted or column < 2)) or column == 0
            else {"dated"}
        )
        # A row that waits for its figures, such as next month's, is not the latest.
        filled = [when for when, row in zip(moments, texts, strict=False) if has_figures(row)]
        newest = max(filter(None, filled or moments), default=None)
        latest = latest_rows(moments, self._cells(records)) if known and group.has_headers else set()
        latest = latest or {at for at, when in enumerate(moments) if when and when == newest}
        earliest = min(known, default=None)
        return [
            dated | ({"latest"} if at in latest else {"earliest"} if when and when == earliest else set())
            for at, when in enumerate(moments)
        ]

    def _cells(self, records: list[Record]) -> list[dict[str, str]]:
        text_of = self._document.page_text.text_of
        return [{cell.header: text_of(cell.span) for cell in record.cells} for record in records]

    def _is_forecast(self, group: RecordGroup) -> bool:
        page_text = self._document.page_text
        headings = page_text.line_at(group.span[0]).headings
        return says(" ".join([page_text.title, group.caption, *headings]), "forecast")

    def _today(self, group: RecordGroup, names: list[str], moments: list[Moment | None]) -> int | None:
        """In a forecast with a record for each day, the one called today or that has the page's own date."""
        if len(names) < 3 or not self._is_forecast(group) or says(" ".join(names), "part_of_day"):
            return None
        if says(names[0], "today"):
            return 0 if names[1].strip() and not re.search(r"\d:\d\d", names[1]) else None
        days = [moment[0] for moment in moments if moment]
        if len(days) < len(names) or any((later - day).days != 1 for day, later in pairwise(days)):
            return None
        above = self._document.page_text.text[max(0, group.span[0] - 600) : group.span[0]]
        stated = {found.value for found in find_dates(above, self._document.order)}
        return days.index(stated.pop()) if len(stated) == 1 and stated <= set(days) else None

    def _texts(self, record: Record) -> list[str]:
        page_text = self._document.page_text
        if record.cells:
            return [page_text.text_of(cell.span) for cell in record.cells[:6]]
        return [line.text for line in page_text.lines_in(record.span)[:6]]

    def _numbering(self, texts: Sequence[list[str]]) -> list[int]:
        """The ranks in the first column, which hold however the rows are sorted; else the rows' order."""
        matches = [RANK.fullmatch(row[0]) if row else None for row in texts]
        ranks = [int(match[1]) for match in matches if match]
        ranked = len(ranks) == len(texts) and min(ranks) == 1 and max(ranks) <= len(ranks)
        return ranks if ranked else list(range(len(texts)))

    def _dating(self, texts: Sequence[list[str]]) -> tuple[int, list[Moment | None]]:
        """The first column that holds each row's date, and those dates."""
        parse = partial(moment_of, order=self._document.order)
        for column in range(max(map(len, texts))):
            cells = [row[column] if column < len(row) else "" for row in texts]
            # A four-digit number further right is as likely a count as a year.
            if (column and cells[0].isdigit()) or not any(map(parse, cells[:3])):
                continue
            times = ["".join(filter(TIME_OF_DAY.fullmatch, row[column + 1 : column + 2])) for row in texts]
            moments = [parse(f"{cell} {time}".strip()) for cell, time in zip(cells, times, strict=True)]
            known = list(filter(None, moments))
            if len(known) >= 0.7 * len(moments) and len(set(known)) > 1:
                return (column if len(cells[0]) < 32 else -1), moments
        return -1, []
