"""Dates in text, in digits or in words.

`04/01/2022` does not say which is the day: it is read by a `DateOrder`, and without one the date carries
its `ambiguity`. Years of other calendars are converted (see `eras`). A day and month with no year are found
apart, by `find_days_of_year`, since only the page can tell their year.
"""

from __future__ import annotations

import contextlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from extraction.text import eras
from extraction.text.calendar import month_number, short_weekday_number, weekday_number
from extraction.text.locales import check_locale, cldr, split_tag

_START = r"(?<![\d_])(?<!\d[.,/-])"
_END = r"(?!\d|[.,/-]\d(?!\d?[:/.]))"
_GAP = r"[^\S\n]"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|ro|\.?[º°ª]|-?го|e|\.)?"
# The vowel signs of Indic scripts and Thai are not letters to `re`. Thai shortens a month to two initials.
_MONTH = r"(?P<month>[^\W\d_]{2,14}|[\u0900-\u0e4e]{2,14}|[\u0e01-\u0e4e]{1,3}\.[\u0e01-\u0e2e])\.?"
_YEAR = r"(?P<year>[12]\d{3}|(?<=de )[12]\.\d{3})(?:(?!\d|[.,]\d)|(?=\d\d?:\d\d))"
_OF = rf"(?:(?:de|del|of|di){_GAP}|d['’]|[พค]\.ศ\. ?)?"
_IN_WORDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![\d:])(?<!\d[.,]){_DAY}[\s/-]{{0,2}}{_OF}{_MONTH},?[\s/-]{{0,2}}{_OF}{_YEAR}",
        rf"(?<!\w){_MONTH}[\s/-]?{_DAY}(?:,\s?|[\s/-]){_OF}{_YEAR}",
        rf"(?<!\w){_MONTH} (?P<day>\d\d?) \d\d:\d\d:\d\d (?:[a-z]{{3,4}} )?{_YEAR}",
        rf"{_START}{_YEAR}\.?[ /-]{_MONTH}[ /-](?P<day>\d\d?)(?!\d|[.,:]\d)",
        rf"{_START}(?P<day>\d\d?)(?P<mark>[/.-]){_MONTH}(?P=mark)(?P<year>\d\d)(?!\d)",
        rf"{_START}(?P<day>\d\d?) {_MONTH} ['’](?P<year>\d\d)(?!\d)",
    )
]
UNTIL = r" ?[-–—] ?| (?:to|until|through|al?|hasta(?: el)?|até|au|bis(?: zum)?) "
_SUFFIX, _NAME = r"(?:st|nd|rd|th|er|\.)?", r"[^\W\d_]{3,14}"
_SPANS = [
    re.compile(
        rf"(?<![\w:.,/-])(?P<a>(?P<day_a>\d\d?){_SUFFIX}(?: {_OF}(?P<month_a>{_NAME})\.?)??)(?:{UNTIL})"
        rf"(?P<b>(?P<day_b>\d\d?){_SUFFIX} {_OF}(?P<month_b>{_NAME})\.?,? {_OF}(?P<year>20\d\d))(?!\d)"
    ),
    re.compile(
        rf"(?<!\w)(?P<a>(?P<month_a>{_NAME})\.? (?P<day_a>\d\d?){_SUFFIX})(?:{UNTIL})"
        rf"(?P<b>(?:(?P<month_b>{_NAME})\.? )?(?P<day_b>\d\d?){_SUFFIX},? (?P<year>20\d\d))(?!\d)"
    ),
]
_YEAR_FIRST = re.compile(
    rf"{_START}([12]\d{{3}})(?:([/.-]|\. )(\d\d?)\2(\d\d?)(?!\d|[.,/]\d)"
    r"| ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일])"
)
_YEAR_LAST = re.compile(rf"(?<![\d_/])(?<!\d[.,])(\d\d?)([/.-]|\. | / )(\d\d?)\2([12]\d{{3}}|\d\d){_END}")
_ERA_YEAR = re.compile(
    rf"(?:(?P<era>{'|'.join(eras.ERA_OFFSETS)}) ?(?P<own>\d{{1,3}}|元)|{_START}(?P<minguo>1[0-3]\d))"
    r"(?: ?年 ?(\d\d?) ?月 ?(\d\d?) ?日|(?P<mark>[/.-])(\d\d)(?P=mark)(\d\d)(?!\d|[.,/-]\d))"
)
_DAYS_OF_YEAR = [
    re.compile(rf"(?<![\w.,:$€£/-]){_DAY}[ -]{_OF}(?P<month>[^\W\d_]{{3,14}})\b"),
    re.compile(r"\b(?P<month>[A-Z][^\W\d_]{2,13})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?(?![\w%]|[.,:/]\d)"),
    re.compile(r"(?<![\d年])(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]"),
]
_DAY_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)(?:/(\d\d?)|\.(\d\d?)\.)(?![\d/]|[.,]\d)")
_TWO_DIGITS = re.compile(r"\d\d|[年]")
_HAS_YEAR = re.compile(r"[12]\.?\d{3}|(?:[/'’-]|[^\W\d]\.)\d\d")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_SHORT_YEAR = re.compile(r"[/.'’ -]([4-9]\d)\Z")
_FAR_YEAR = re.compile(r"(?<![\w.,])(?:19|20)[3-9]\d(?![.,]?\d)")
_SHORT_WORD_BEFORE = re.compile(r"\b([^\W\d_]{2,4})\.?,? \Z")
_WORD_BEFORE = re.compile(r"([^\W\d_]+(?:-feira)?),?\s?\Z")


class DateError(ValueError):
    """The text is not one date."""


@dataclass(frozen=True)
class DateOrder:
    """How a page, a table or a column writes dates in digits."""

    day_first: bool | None = None
    language: str | None = None
    source: str = "nothing"
    """What settled it: `locale`, `dates` or `language`; else `nothing`, or `conflict` if dates disagree."""
    years: frozenset[int] = frozenset()
    """The far years that it writes in full, which tell the century of one in two digits."""


@dataclass(frozen=True, slots=True)
class Date:
    """A date found in a text, at `text[start:end]`. The span takes in a weekday before it."""

    value: date
    text: str
    start: int
    end: int
    ambiguity: str | None = None
    """Why `value` is only the likelier reading, in words for the user."""
    alternative: date | None = None


@dataclass(frozen=True, slots=True)
class DayOfYear:
    """A day and a month with no year, at `text[start:end]`."""

    month: int
    day: int
    weekday: int | None
    start: int
    end: int


def find_dates(text: str, order: DateOrder | None = None) -> list[Date]:
    """Every whole date in the text, in order."""
    if len(text) < 6 or not _TWO_DIGITS.search(text):
        return []
    order = order or DateOrder()
    plain = text if text.isascii() else _OTHER_DIGIT.sub(lambda m: str(unicodedata.digit(m[0])), text)
    found = [
        *_in_words(plain, order),
        *_year_first(plain, order),
        *_year_last(plain, order),
        *_in_eras(plain, order),
    ]
    if plain != text:
        found = [replace(day, text=text[day.start : day.end]) for day in found]
    dates: list[Date] = []
    for candidate in sorted(found, key=lambda found: (found.start, -found.end)):
        if not dates or candidate.start >= dates[-1].end:
            dates.append(_in_its_century(candidate, order))
    return dates


def _in_its_century(found: Date, order: DateOrder) -> Date:
    """`68` is a birth's year or a bond's. Its weekday may tell, or a year like it written in full."""
    short = _SHORT_YEAR.search(found.text)
    if not short or int(short[1]) != found.value.year % 100 or re.search(r"\d{3}", found.text):
        return found
    both = [found.value.replace(year=century + int(short[1])) for century in (1900, 2000)]
    weekday = None if found.ambiguity else weekday_number(re.split(r"[\s,]", found.text)[0])
    fitting = [day for day in both if day.weekday() == weekday] or [
        day for day in both if any(abs(day.year - year) <= 1 for year in order.years)
    ]
    if len(fitting) == 1:
        other = found.alternative and found.alternative.replace(year=fitting[0].year)
        return replace(found, value=fitting[0], alternative=other)
    if found.ambiguity or found.value == both[0]:
        return found
    doubt = f"{found.text!r} may be of {both[0].year} or {both[1].year}, and the page does not show which"
    return replace(found, ambiguity=doubt, alternative=both[0])


def find_days_of_year(text: str, language: str | None = None) -> Iterator[DayOfYear]:
    """`6 January`, `Wed, Jan 6`, `lunes 6/1`, whether or not a year follows. Digits alone need a weekday."""
    readings = []
    for match in (match for pattern in _DAYS_OF_YEAR for match in pattern.finditer(text)):
        word = match["month"]
        # `4 out of 5` and `2 may` name no month.
        if len(word) > 3 or not word.islower() or match.end() == len(text) or " de " in match[0]:
            readings.append(
                (match, int(word) if word.isdigit() else month_number(word, language), match["day"])
            )
    if (day_first := _day_first_in(language) if _DAY_IN_DIGITS.search(text) else None) is not None:
        for match in _DAY_IN_DIGITS.finditer(text):
            day, month = (match[1], match[2] or match[3])[:: 1 if day_first else -1]
            readings.append((match, int(month), day))
    for match, number, day in readings:
        weekday, start = _weekday_before(text, match.start())
        short = _SHORT_WORD_BEFORE.search(text, max(0, start - 8), start) if weekday is None else None
        if short and (weekday := short_weekday_number(short[1], language)) is not None:
            start = short.start()
        if number and _date("2000", number, day) and (weekday is not None or match.re is not _DAY_IN_DIGITS):
            yield DayOfYear(number, int(day), weekday, start, match.end())


def find_ranges(text: str) -> Iterator[tuple[Date, Date]]:
    """Ranges whose ends share a year, or a month too: `3 al 9 de mayo de 2026`, `May 30 - June 2, 2026`."""
    for match in (match for pattern in _SPANS for match in pattern.finditer(text)):
        ends = []
        for own, other in ("ab", "ba"):
            month = month_number(match[f"month_{own}"] or match[f"month_{other}"] or "")
            with contextlib.suppress(ValueError):
                day = date(int(match["year"]), month or 0, int(match[f"day_{own}"]))
                ends.append(Date(day, match[own], *match.span(own)))
        # A range over New Year's Eve gives the year of only one end.
        if len(ends) == 2 and ends[0].value < ends[1].value:
            yield ends[0], ends[1]


def parse_date(text: str, order: DateOrder | None = None) -> Date:
    """The one date in a cell or a typed value. Check its `ambiguity` before trusting it."""
    dates = find_dates(text, order)
    if len(dates) != 1:
        raise DateError(f"{text[:80]!r} holds {len(dates) or 'no'} whole dates, where one was expected.")
    return dates[0]


def infer_order(
    texts: str | Iterable[str] = (),
    *,
    language: str | None = None,
    locale: str | None = None,
    within: DateOrder | None = None,
) -> DateOrder:
    """Settle which comes first: by the user's `locale`, else by the texts' dates, else by `language`.

    For one table or column, pass the page's order as `within`: it holds unless these texts know better.
    """
    texts = [texts] if isinstance(texts, str) else list(texts)
    years = {int(year) for text in texts for year in _FAR_YEAR.findall(text)}
    order = _order_of_day_and_month(texts, language, locale, within)
    return replace(order, years=frozenset(years.union(within.years if within else ())))


def _order_of_day_and_month(
    texts: list[str], language: str | None, locale: str | None, within: DateOrder | None
) -> DateOrder:
    if within and within.source == "locale":
        return within
    if locale:
        check_locale(locale)
        if (day_first := _day_first_in(locale)) is not None:
            return DateOrder(day_first, locale, "locale")
    language = locale or language or (within.language if within else None)
    proofs: set[bool] = set()
    runs: dict[tuple[bool, date], set[date]] = defaultdict(set)
    for text in texts:
        for match in _YEAR_LAST.finditer(text):
            day_month, month_day = _readings(match)
            # `25.12.2024` is day first everywhere, so it says nothing about dates with slashes.
            if (day_month is None) != (month_day is None) and "." not in match[2]:
                proofs.add(month_day is None)
            elif day_month and month_day:
                for day_first, day in ((True, day_month), (False, month_day)):
                    runs[day_first, day.replace(day=1)].add(day)
    # Four days of one month are likelier than the same day of four months, unless that day is the first.
    proofs = proofs or {first for (first, month), days in runs.items() if len(days) > 3 and month.month > 1}
    if len(proofs) == 2:
        return DateOrder(None, language, "conflict")
    if proofs:
        return DateOrder(proofs.pop(), language, "dates")
    day_first = _day_first_in(language)
    return within or DateOrder(day_first, language, "nothing" if day_first is None else "language")


def _day_first_in(tag: str | None) -> bool | None:
    known = cldr(tag)
    if known is None or (split_tag(tag)[0] == "en" and not known.territory):
        return None  # English goes both ways.
    pattern = known.date_formats["short"].pattern
    return None if pattern.startswith("y") else bool(pattern.find("d") < pattern.find("M"))


def _in_words(text: str, order: DateOrder) -> Iterator[Date]:
    for pattern in _IN_WORDS if _HAS_YEAR.search(text) else ():
        position = 0
        while match := pattern.search(text, position):
            month = month_number(match["month"], order.language)
            value = _date(match["year"].replace(".", ""), month, match["day"]) if month else None
            position = match.end() if value else match.start() + 1
            if value:
                yield _found(text, match, value)


def _year_first(text: str, order: DateOrder) -> Iterator[Date]:
    for match in _YEAR_FIRST.finditer(text):
        month, day = match[3] or match[5], match[4] or match[6]
        value = _date(match[1], month, day)
        if hijri := eras.from_hijri(int(match[1]), int(month), int(day), split_tag(order.language)[0]):
            doubt = hijri[1] and f"{match[0]!r} may be {hijri[0]}: {hijri[1]}"
            yield Date(hijri[0], match[0], *match.span(), doubt, value if doubt else None)
        elif value:
            yield _found(text, match, value)


def _in_eras(text: str, order: DateOrder) -> Iterator[Date]:
    """`令和8年8月14日`, and Taiwan's `115/08/14`."""
    for match in _ERA_YEAR.finditer(text):
        is_sure = bool(match["era"]) or not match["mark"] or split_tag(order.language)[0] == "zh"
        year = int((match["own"] or match["minguo"]).replace("元", "1"))
        year += eras.ERA_OFFSETS.get(match["era"], eras.MINGUO_OFFSET)
        value = _date(str(year), match[4] or match[7], match[5] or match[8])
        if value and (is_sure or match["mark"] == "/"):
            doubt = None if is_sure else f"{match[0]!r} is {value} only if its year is Taiwan's; set a locale"
            yield Date(value, match[0], *match.span(), doubt)


def _year_last(text: str, order: DateOrder) -> Iterator[Date]:
    for match in _YEAR_LAST.finditer(text):
        day_month, month_day = _readings(match, order.language)
        if day_month is None or month_day is None or day_month == month_day:
            if value := day_month or month_day:
                yield _found(text, match, value)
            continue
        weekday = _weekday_before(text, match.start())[0]
        fitting = [reading for reading in (day_month, month_day) if reading.weekday() == weekday]
        if len(fitting) == 1:
            yield _found(text, match, fitting[0])
        elif "." in match[2] and (order.day_first is not False or order.source == "language"):
            yield _found(text, match, day_month)
        elif order.day_first is not None:
            yield _found(text, match, day_month if order.day_first else month_day)
        else:
            why = (
                "the page writes dates both ways"
                if order.source == "conflict"
                else "no other date and no country shows whether the day comes first"
            )
            doubt = f"{match[0]!r} may be {day_month} or {month_day}: {why}; set a locale"
            yield Date(day_month, match[0], *match.span(), doubt, month_day)


def _readings(match: re.Match[str], language: str | None = None) -> tuple[date | None, date | None]:
    first, mark, second, year = match.groups()
    is_american = mark == "-" and int(second) > 12 and language == "en-US"
    if len(year) == 2 and mark != "/" and (len(mark) > 1 or len(first + second) < 4) and not is_american:
        return None, None  # A version, a score or a list: `1.2.10`.
    if len(year) == 2 and int(year) > 45 and split_tag(language)[0] == "th":
        year = f"25{year}"
    return _date(year, second, first), _date(year, first, second)


def _date(year: str, month: str | int, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # As POSIX reads two digits.
    if int(year) in eras.BUDDHIST_YEARS:
        century = -eras.BUDDHIST_OFFSET
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None


def _weekday_before(text: str, start: int) -> tuple[int | None, int]:
    word = _WORD_BEFORE.search(text, max(0, start - 20), start)
    weekday = weekday_number(word[1]) if word else None
    return weekday, word.start() if word and weekday is not None else start


def _found(text: str, match: re.Match[str], value: date) -> Date:
    start = _weekday_before(text, match.start())[1]
    return Date(value, text[start : match.end()], start, match.end())
