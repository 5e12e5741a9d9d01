"""The day, month or quarter that a row is named after, however loosely it is written."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from extraction.tables.records import Record
from extraction.text.calendar import month_number, weekday_number
from extraction.text.dates import DateOrder, find_dates
from extraction.text.page_words import says

_PERIOD = re.compile(
    r"(?:(?P<word>[^\W\d_]{3,12})\.?|[QT]?(?P<part>\d\d?)[ºª°]? ?(?:[QT]|trim\w*\.?)?)?[\s/.-]*(?:del? )?"
    r"(?P<year>(?:19|20)\d\d)(?:[/-]\d{4}|[\s/-]*[MQT]?(?P<late>\d\d?)|[\s/-]+(?P<late_word>[^\W\d_]{3,12}))?\W{0,3}"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DAY_OR_MONTH = re.compile(
    r"(?:\d\d?\.? (?:de )?)?[^\W\d_]{3,12}\.?(?: \d\d?)?[⁰¹²³⁴-⁹]?|[QT]\d|\d[ºª°]? ?[QT]"
)
_NOTE = re.compile(r" ?(?:\([^\W\d]{1,12}\.?\)|[*¹²³]+|(?<=\d) [PpRrEe]$)")
_ROMAN_QUARTER = re.compile(r"\b(IV|I{1,3})\b")
_ORDINAL_QUARTER = re.compile(r"(?i)\b([1-4])(?:\.?er|do|ro|to|st|nd|rd|th|\.?[ºª°])? (?:trimestre|quarter)")
_DAYS_IN_CYCLE = 12 * 31

Moment = tuple[date, tuple[int, ...]]


def period(text: str, order: DateOrder) -> date | None:
    """The day, month, quarter or year that a label names, as a date that sorts with others of its kind."""
    if len(text) > 60:
        return None
    if days := find_dates(text, order):
        return days[0].value
    text = _ORDINAL_QUARTER.sub(r"Q\1", _NOTE.sub("", text))
    text = _ROMAN_QUARTER.sub(lambda roman: "4" if roman[1] == "IV" else str(len(roman[1])), text)
    if not (match := _PERIOD.fullmatch(text)):
        return None
    word = match["word"] or match["late_word"]
    month = month_number(word, order.language) if word else int(match["part"] or match["late"] or 1)
    return date(int(match["year"]), month if month <= 12 else 1, 1) if month else None


def has_figures(row: list[str]) -> bool:
    return sum(any(map(str.isdigit, text)) for text in row) > any(map(str.isdigit, "".join(row[:1])))


def with_years(records: Sequence[Record], texts: list[list[str]]) -> list[list[str]]:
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


def relative_moments(names: Sequence[str]) -> list[Moment | None]:
    """`Current, Yesterday, Week ago` is a series too, of which only the latest can be told."""
    past = [says(name, "previous", "yesterday") for name in names]
    now = [says(name, "current", "today") for name in names]
    if sum(now) != 1 or not all(was != present for was, present in zip(past, now, strict=True)):
        return []
    return [(date.max if present else date.min, ()) for present in now]


def moment_of(text: str, order: DateOrder) -> Moment | None:
    """`period`, with the time of day if there is one."""
    day = period(text, order)
    time = re.search(r"(\d\d?:\d\d(?::\d\d)?) ?(?i:([ap])\.? ?m\b)?", text)
    if day is None or time is None:
        return (day, ()) if day else None
    hour, *rest = map(int, time[1].split(":"))
    return day, (hour % 12 + 12 * (time[2].lower() == "p") if time[2] else hour, *rest)


def yearless_moments(texts: Sequence[list[str]]) -> list[Moment | None]:
    """Rows of figures under `12/03`, `Mon 10`, `Nov-24` or `March` are a series if they step one way."""
    names = [row[0] if row else "" for row in texts]
    if len(names) < 3 or not any(re.search(r"\d[.,]\d", text) for row in texts[:3] for text in row[1:]):
        return []
    if not any(map(str.isdigit, names[0])) and sum(map(has_figures, texts)) == 12:
        return []  # All twelve months may be a climate's averages.
    for day_first in (True, False):
        days = []
        for name in names:
            if (day := _day_of_year(name, day_first)) is None:
                break
            days.append(day)
        for step in (1, -1) if len(days) == len(names) else ():
            if all(0 < step * (later - day) % _DAYS_IN_CYCLE <= 35 for day, later in pairwise(days)):
                return [(date.min, (step * at,)) for at in range(len(names))]
    return []


def _day_of_year(name: str, day_first: bool) -> int | None:
    """Roughly, counting 31 days to each month."""
    if match := re.fullmatch(r"(?:[^\W\d]{2,10}\.?,? )?(\d\d)/(\d\d)", name):
        day, month = map(int, match.groups() if day_first else reversed(match.groups()))
        return 31 * month + day if 0 < month <= 12 else None
    words, numbers = re.findall(r"[^\W\d]+", name), re.findall(r"\d+", name)
    if len(name) > 28 or len(words) > 3 or len(numbers) > 1 or len("".join(numbers)) > 2:
        return None
    day = int(numbers[0]) if numbers else 0
    if months := list(filter(None, map(month_number, words))):
        return 31 * months[-1] + day
    return day if day and len(words) == 1 and weekday_number(words[0]) is not None else None
