"""Where a record stands among its fellows: first, last, or the latest by date."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from extraction import vocabulary
from extraction.dates import DateOrder, find_dates, month_number
from extraction.document import Document
from extraction.groups import Cell, Group, Record, is_figure
from extraction.words import mentions

_PERIOD = re.compile(
    r"(?:(?P<word>[^\W\d_]{3,12})\.?|[QT]?(?P<part>\d\d?)[ºª°]? ?(?:[QT]|trim\w*\.?)?)?[\s/.-]*(?:del? )?"
    r"(?P<year>(?:19|20)\d\d)(?:[/-]\d{4}|[\s/-]*[MQT]?(?P<late>\d\d?)|[\s/-]+(?P<late_word>[^\W\d_]{3,12}))?\W{0,3}"
)
_RANK = re.compile(r"#?(\d{1,4})(?:\.|º|°|st|nd|rd|th)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DAY_OR_MONTH = re.compile(
    r"(?:\d\d?\.? (?:de )?)?[^\W\d_]{3,12}\.?(?: \d\d?)?[⁰¹²³⁴-⁹]?|[QT]\d|\d[ºª°]? ?[QT]"
)
ORDINALS = ("first", "second", "third")

Moment = tuple[date, tuple[int, ...]]


def period(text: str, order: DateOrder) -> date | None:
    """The day, month, quarter or year that a label names, as a date that sorts with others of its kind."""
    if len(text) > 60:
        return None
    if days := find_dates(text, order):
        return days[0].value
    if not (match := _PERIOD.fullmatch(text)):
        return None
    word = match["word"] or match["late_word"]
    month = month_number(word, order.language) if word else int(match["part"] or match["late"] or 1)
    return date(int(match["year"]), month if month <= 12 else 1, 1) if month else None


def _has_figures(row: list[str]) -> bool:
    return sum(any(map(str.isdigit, text)) for text in row) > any(map(str.isdigit, "".join(row[:1])))


def _with_years(records: Sequence[Record], texts: list[list[str]]) -> list[list[str]]:
    """Complete `5 Feb.` or `March` with the year in the cell before it, in a row above, or in the banner."""
    rows, year = [], ""
    for record, row in zip(records, texts, strict=True):
        if _YEAR.fullmatch(record.section):
            year = record.section
        rest = row
        if row and _YEAR.fullmatch(row[0]):
            year, rest = row[0], row[1:]
        is_partial = year and rest and _DAY_OR_MONTH.fullmatch(rest[0])
        whole = f"{rest[0].rstrip('⁰¹²³⁴⁵⁶⁷⁸⁹')} {year}" if is_partial else ""
        rows.append([whole, *rest[1:]] if whole and period(whole, DateOrder()) else row)
    return rows


def _relative_moments(names: Sequence[str]) -> list[Moment | None]:
    """`Current, Yesterday, Week ago` is a series too, of which only the latest can be told."""
    words = vocabulary.CONCEPTS
    past = [mentions(name, f"{words['previous']} {words['when:yesterday']} hace") for name in names]
    now = [mentions(name, f"{words['current']} {words['when:today']}") for name in names]
    if sum(now) != 1 or not all(was != present for was, present in zip(past, now, strict=True)):
        return []
    return [(date.max if present else date.min, ()) for present in now]


def _month_step(names: Sequence[str]) -> int:
    """1 if the names are consecutive months, -1 if they run backwards, else 0."""
    months = [month_number(name) or 0 for name in names if len(name) < 12]
    if len(months) < max(3, len(names)) or not all(months):
        return 0
    steps = {(later - earlier) % 12 for earlier, later in pairwise(months)}
    return 1 if steps == {1} else -1 if steps == {11} else 0


class Standings:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._rows: dict[Group, dict[Record, set[str]]] = {}
        self._columns: dict[Group, set[str]] = {}

    def of_record(self, record: Record) -> set[str]:
        """Some of `first`, `second`, `third`, `last`, `latest`, and `dated` for a row of a dated group."""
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

    def _latest_month(self, group: Group) -> set[str]:
        """With a row for each year and a column for each month: the last month that the newest year has."""
        newest = next((r for r in group.records if {"latest", "timeline"} <= self.of_record(r)), None)
        cells = newest.cells[1:] if newest else []
        filled = [cell.header for cell in cells if is_figure(self._document.outline.text_of(cell.span))]
        months = [header for header in filled if month_number(header)]
        return {max(months, key=lambda name: month_number(name) or 0)} if months else set()

    def latest_headers(self, group: Group) -> set[str]:
        """In a table with a column for each period, the headers of the latest."""
        if group not in self._columns:
            headers = {cell.header for cell in group.records[0].cells}
            periods = {header: when for header in headers if (when := period(header, self._document.order))}
            newest = max(periods.values(), default=None)
            self._columns[group] = {h for h in periods if periods[h] == newest} if len(periods) > 1 else set()
            self._columns[group] = self._columns[group] or self._latest_month(group)
        return self._columns[group]

    def _rank(self, group: Group) -> dict[Record, set[str]]:
        records = [record for record in group.records if not record.is_total]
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
        column, moments = self._dating(_with_years(records, texts))
        if not moments:
            names = [row[0] if row else "" for row in texts]
            column, moments = 0, _relative_moments(names) or self._monthly_moments(names, texts)
        # A date at the end of a headline dates the story; one that leads, or has a column, orders the figures.
        dated = {"dated", "timeline"} if group.is_grid or column == 0 else {"dated"}
        # A row that waits for its figures, such as next month's, is not the latest.
        filled = [when for when, row in zip(moments, texts, strict=False) if _has_figures(row)]
        newest = max(filter(None, filled or moments), default=None)
        for record, when in zip(records, moments, strict=False):
            marks[record] |= {*dated, "latest"} if when == newest else dated
        marks[ordered[-1]].add("last")
        return marks

    def _monthly_moments(self, names: list[str], texts: list[list[str]]) -> list[Moment | None]:
        """Months with no year are a series if they stop short. All twelve may be a climate's averages."""
        step = _month_step(names)
        if not step or sum(map(_has_figures, texts)) == 12:
            return []
        return [(date.min, (step * at,)) for at in range(len(names))]

    def _texts(self, record: Record) -> list[str]:
        outline = self._document.outline
        if record.cells:
            return [outline.text_of(cell.span) for cell in record.cells[:6]]
        return [line.text for line in outline.lines_in(record.span)[:6]]

    def _numbering(self, texts: Sequence[list[str]]) -> list[int]:
        """The ranks in the first column, which hold however the rows are sorted; else the rows' order."""
        matches = [_RANK.fullmatch(row[0]) if row else None for row in texts]
        ranks = [int(match[1]) for match in matches if match]
        ranked = len(ranks) == len(texts) and min(ranks) == 1 and max(ranks) <= len(ranks)
        return ranks if ranked else list(range(len(texts)))

    def _dating(self, texts: Sequence[list[str]]) -> tuple[int, list[Moment | None]]:
        """The first column that holds each row's date, and those dates."""
        for column in range(max(map(len, texts))):
            cells = [row[column] if column < len(row) else "" for row in texts]
            # A four-digit number further right is as likely a count as a year.
            if (column and cells[0].isdigit()) or not any(map(self._moment, cells[:3])):
                continue
            moments = [self._moment(cell) for cell in cells]
            known = list(filter(None, moments))
            if len(known) >= 0.7 * len(moments) and len(set(known)) > 1:
                return (column if len(cells[0]) < 32 else -1), moments
        return -1, []

    def _moment(self, text: str) -> Moment | None:
        day, time = (
            period(text, self._document.order),
            re.search(r"(\d\d?:\d\d(?::\d\d)?) ?(?i:([ap])\.? ?m\b)?", text),
        )
        if day is None or time is None:
            return day and (day, ())
        hour, *rest = map(int, time[1].split(":"))
        return day, (hour % 12 + 12 * (time[2].lower() == "p") if time[2] else hour, *rest)
