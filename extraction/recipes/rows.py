"""Whether a value's row is meant by its name or by where it stands, and which row that is today."""

import re
from collections.abc import Sequence
from decimal import Decimal

from extraction.candidates.candidate import Candidate
from extraction.candidates.row_order import ORDINALS, period
from extraction.checks import Request
from extraction.checks.measures import currencies_in, measures_in
from extraction.markup.page_text import has_words
from extraction.recipes.masking import DATE, YEAR, masked, name_of, signature, stems, timeless
from extraction.recipes.survey import Survey
from extraction.schema import Kind
from extraction.tables.records import Record
from extraction.text.calendar import month_number, weekday_number
from extraction.text.dates import find_dates
from extraction.text.page_words import data_file, says
from extraction.text.recipe_words import has, holds, phrases
from extraction.text.strings import plain_words

_LEADING_RANK = re.compile(r"(\d{1,3}) (?=[^\W\d])")
_EXTREMES = {"lowest": min, "highest": max}


def row_names(candidate: Candidate) -> list[str]:
    return [name for name in candidate.row.split(" · ") if name]


def unranked(name: str, candidate: Candidate) -> str:
    """A name without the rank that shares its cell, since the team in "5 Rovers" will not always be fifth."""
    text = signature(name)
    rank = _LEADING_RANK.match(text)
    is_rank = rank and any(record.index + 1 == int(rank[1]) for record in candidate.records)
    return f"# {text[rank.end() :]}" if rank and is_rank else text


def spellings(name: str, candidate: Candidate) -> set[str]:
    """Each way in which a locator may name a row. Next Sunday has another date."""
    found = {signature(name), unranked(name, candidate)}
    is_day = re.fullmatch(r"\w+\.? \d\d?", name) or find_dates(name)
    return found | set(plain_words(name)[:1] if is_day else ())


def choose_row(
    candidate: Candidate, request: Request, others: Sequence[Candidate], survey: Survey
) -> tuple[list[str], str]:
    """The names that pick its row, and its standing. `others` are the values of the other fields."""
    record = survey.listed_in(candidate)
    if record is None:
        return [], ""
    marks = survey.row_order.of_cell(record, candidate.cell)
    fellows = [other for other in others if record in other.records]
    read = {other.quote for other in fellows}
    names = [name for name in row_names(candidate) if name not in read]
    days = [name for name in names if period(name, survey.document.order)]
    worded = [name for name in names if name not in days and has_words(name) and not _is_a_quantity(name)]
    asked = [name for name in worded if _is_asked(name, request)]
    weekdays = [w for w in plain_words(request.text) if weekday_number(w) is not None]
    if weekday := next((w for w in weekdays for name in names if w in spellings(name, candidate)), None):
        return [weekday], ""
    across = period(candidate.column, survey.document.order)
    is_newest = {"dated", "latest"} <= marks and ("timeline" in marks or has(request.text, "last"))
    # The day of "October's meeting" is not that of the latest meeting, though today they are one.
    is_dated = days or across or (candidate.kind is Kind.DATE and not has(request.text, "last"))
    if is_newest and not (is_dated and _names_a_period(request)):
        kept = asked[:2] or (worded[:1] if across else [])
        return [unranked(name, candidate) for name in kept], "latest"
    is_a_fact = not candidate.cell and not row_names(candidate) and candidate.kind is not Kind.TEXT
    if not (asked or is_a_fact) and (
        standing := _standing(candidate, record, marks, request, fellows, survey)
    ):
        return [], standing
    if len(record.group.records) == 1 and not worded and not (days and _names_a_period(request)):
        return [], ""
    if not names:
        # Its name is what another field reads, so unless the request has that name, its turn is meant.
        own = [name for name in row_names(candidate) if _is_asked(name, request)]
        place = next((mark for mark in ORDINALS if mark in marks), "") if read and not own else ""
        return [unranked(name, candidate) for name in own[:1]], place
    chosen = (
        [*days[:1], *asked[:2]] if days and _names_a_period(request) else asked[:2] or worded[:1] or names[:1]
    )
    return [unranked(name, candidate) for name in chosen], ""


def _is_a_quantity(name: str) -> bool:
    return name[:1].isdigit() and len(name.split()) <= 2 and bool(measures_in(name) - currencies_in(name))


def _is_asked(name: str, request: Request) -> bool:
    if not currencies_in(name).isdisjoint(currencies_in(request.text)) and len(name) < 30:
        return True
    own = stems(name) or set(plain_words(name))
    return 2 * len(own & (stems(request.text) | set(plain_words(request.text)))) >= len(own) > 0


def _names_a_period(request: Request) -> bool:
    months = (word for word in plain_words(request.text) if len(word) > 3)
    return bool(YEAR.search(request.text) or find_dates(request.text) or any(map(month_number, months)))


def runs_on(names: Sequence[str], request: Request) -> bool:
    """Whether a row is named as "Week 41" is, by a request that does not say which week."""
    turns = {word for name in names for word in name.split() if word.isdigit() or DATE in timeless(word)}
    return bool(turns) and turns.isdisjoint(plain_words(request.text)) and not _names_a_period(request)


def ends_of_series(candidate: Candidate, names: Sequence[str], found: Sequence[Candidate]) -> list[str]:
    """The first and the last of the rows that are named like its own."""

    def form(name: str) -> str:
        return timeless(masked(signature(name)))

    forms, groups = set(map(form, names)), {record.group for record in candidate.records[:1]}
    column = (c for c in found if c.column == candidate.column and c.records and c.records[0].group in groups)
    fellows = [name for c in column for name in row_names(c)]
    ends = (next((name for name in way if form(name) in forms), "") for way in (fellows, fellows[::-1]))
    return [name[:60] for name in dict.fromkeys(ends) if name]


def _standing(
    candidate: Candidate,
    record: Record,
    marks: set[str],
    request: Request,
    fellows: list[Candidate],
    survey: Survey,
) -> str:
    """What the request says of the row that is true of it, and is not the name of its column."""
    text, own = request.text, f"{candidate.column} {candidate.label if candidate.cell else ''}"
    for end in _EXTREMES:
        if has(text, end) and not says(own, end):
            figures = [candidate, *fellows, *survey.document.figures_in(record.span)]
            tried = (f"{end} {_measure_name(figure)}".strip() for figure in figures if figure.number)
            if standing := next((one for one in tried if stands(candidate, one, survey)), ""):
                return standing
    for mark, entry in zip(ORDINALS[1:], data_file("recipe_words")["ordinals"], strict=False):
        if mark in marks and holds(text, phrases(entry)) and not has(text, "penultimate"):
            return mark
    for mark in ("penultimate", "earliest", "first", "last"):
        if mark in marks and has(text, mark) and not has(own, mark):
            return mark
    # A list with no dates puts the newest first.
    if "first" in marks and has(text, "last") and not has(own, "last"):
        return "first"
    return next((mark for mark in marks if mark.startswith("when:")), "")


def _measure_name(figure: Candidate) -> str:
    return name_of(figure.column) or (figure.number and figure.number.currency) or ""


def stands(candidate: Candidate, standing: str, survey: Survey) -> bool:
    record = survey.listed_in(candidate)
    if record is None:
        return False
    end, _, measure = standing.partition(" ")
    if end not in _EXTREMES:
        return standing in survey.row_order.of_cell(record, candidate.cell)
    if (record.group, standing) not in survey.extremes:
        values: dict[Record, Decimal] = {}
        for row in (row for row in record.group.records if not row.is_total):
            figures = (c for c in survey.document.figures_in(row.span) if not c.is_old)
            if number := next((c.number for c in figures if c.number and _measure_name(c) == measure), None):
                values[row] = number.value
        best = _EXTREMES[end](values.values(), default=None)
        survey.extremes[record.group, standing] = {row for row, value in values.items() if value == best}
    return record in survey.extremes[record.group, standing]


def is_anchored(candidate: Candidate, standing: str, survey: Survey) -> bool:
    record = survey.listed_in(candidate)
    if record is None:
        return False
    if standing in ORDINALS:
        rank = re.match(r"#?(\d+)", survey.page_text.text_of(record.span))
        return rank is not None and int(rank[1]) == ORDINALS.index(standing) + 1
    if standing != "latest":
        return False
    # A row headed "Today" may be later than all those that have a date.
    document = survey.document
    rows = [row for row in record.group.records if not row.is_total and document.figures_in(row.span)]
    return all(
        any(period(line.text, document.order) for line in survey.page_text.lines_in(row.span)[:6])
        for row in (*rows[:1], *rows[-1:])
    )


def date_of_row(candidate: Candidate, survey: Survey) -> Candidate | None:
    """The one date in its row."""
    record = survey.listed_in(candidate)
    days = [c for c in survey.document.figures_in(record.span) if c.kind is Kind.DATE] if record else []
    return days[0] if len(days) == 1 else None
