"""From a document and a spider's declarations to questions. Pure, but for its log."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from extraction.numerals import Convention, Number, find_numbers, infer_convention
from spiders.errors import UnusablePage
from spiders.ranking import columns
from spiders.ranking.declaration import Measure, Ranking
from spiders.ranking.questions import Figure, ask
from spiders.ranking.sheets import Document, Sheet
from spiders.ranking.spanish import Subject, currency_name, fold

log = logging.getLogger(__name__)

_SUMMARY = re.compile(
    r"((grand|sub|gran|squad|opponent|team) ?)?total(es|s)?( general| mundial| del? \w+)?|suma|sum|summe"
    r"|gesamt|promedio|average|otr[oa]s|others|resto del mundo|rest of( the)? world|mundo|world"
)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NO_FIGURE = re.compile(r"\W*|n\W?[ad]\W?|s\W?d\W?|unknown|desconocid[oa]")


@dataclass(frozen=True)
class _Fit:
    """How one table fits one ranking."""

    ranking: Ranking
    sheet: Sheet
    subject: list[int]
    measures: list[tuple[Measure, int]]
    missing: list[str]


def read(document: Document, rankings: Sequence[Ranking]) -> Iterator[dict[str, Any]]:
    """The fields of each question on the page. Raises `UnusablePage` if no ranking fits it."""
    nearest = []
    found = False
    for ranking in rankings:
        fits = [_fit(ranking, sheet) for sheet in ranking.sheets(document)]
        nearest += fits
        if whole := [fit for fit in fits if not fit.missing]:
            longest = max(whole, key=lambda fit: len(fit.sheet.rows))
            fields = ranking.describe(document, longest.sheet)
            if fields is not None:
                found = True
                yield from _questions(longest, fields, document)
    if not found:
        raise UnusablePage(_why_not(nearest, rankings))


def _fit(ranking: Ranking, sheet: Sheet) -> _Fit:
    subject = columns.find(ranking.subject, sheet)
    missing = [] if subject else [columns.describe(ranking.subject)]
    taken: dict[int, Measure] = {}
    for measure in ranking.measures:
        years = set()
        places = [place for place in columns.find(measure.column, sheet) if place not in taken]
        if measure.uses("year"):
            places = [place for place in places if columns.year_of(sheet.headers[place])]
        elif len(places) > 1:  # One text cannot have an answer for each year: take the latest.
            places = [max(places, key=lambda place: columns.year_of(sheet.headers[place]) or "")]
        for place in places:
            if (year := columns.year_of(sheet.headers[place])) not in years:
                years.add(year)
                taken[place] = measure
        if not places and not measure.optional:
            missing.append(columns.describe(measure.column) + (" with a year" * measure.uses("year")))
    if not taken and all(measure.optional for measure in ranking.measures):
        missing.append(" or ".join(dict.fromkeys(columns.describe(m.column) for m in ranking.measures)))
    return _Fit(ranking, sheet, subject, [(measure, place) for place, measure in taken.items()], missing)


def _why_not(fits: list[_Fit], rankings: Sequence[Ranking]) -> str:
    if not fits:
        first = rankings[0]
        wanted = ", ".join(map(columns.describe, [first.subject, first.measures[0].column]))
        return f"the page has no table with headers; the columns {wanted} were expected"
    best = max(fits, key=lambda fit: (bool(fit.subject) + len(fit.measures), bool(fit.missing)))
    headers = ", ".join(repr(" ".join(header)[:60]) for header in best.sheet.headers[:30] if header)
    if not best.missing:
        return f"the page has a table with the columns {headers}, but does not say what it is about"
    return f"no table has the column {' or the column '.join(best.missing)}; the nearest has {headers}"


def _questions(fit: _Fit, fields: Mapping[str, object], document: Document) -> Iterator[dict[str, Any]]:
    sheet = fit.sheet
    note = columns.find(fit.ranking.note, sheet)
    named = [(_subject(fit, row, note), row) for row in sheet.rows]
    rows = [(subject, row) for subject, row in named if subject]
    overall = infer_convention(
        (row[place] for _, row in rows for _, place in fit.measures),
        language=None if fit.ranking.locale else document.language,
        locale=fit.ranking.locale,
    )
    any_figure = False
    for measure, place in fit.measures:
        header = " ".join(sheet.headers[place])
        cells = [(subject, row[place]) for subject, row in rows]
        numbers, unread = _numbers(cells, overall, measure, header)
        own: dict[str, object] = (
            {"year": columns.year_of(sheet.headers[place])} if measure.uses("year") else {}
        )
        if measure.uses("currency"):
            signs = Counter(number.currency for _, number in numbers if number.currency).most_common(1)
            own["currency"] = currency_name(signs[0][0]) if signs else ""
            numbers = [
                (subject, number) for subject, number in numbers if signs and number.currency == signs[0][0]
            ]
        if len(unread) > len(numbers):
            raise UnusablePage(f"the column {header!r} does not hold plain figures: {unread[0]}")
        if unread:
            log.warning("Left out %d cells of the column %r, such as %s", len(unread), header, unread[0])
        log.info("The column %r has %d figures", header, len(numbers))
        any_figure |= bool(numbers)
        figures = [Figure(subject, number.value, _step(number)) for subject, number in numbers]
        yield from ask(measure, figures, {**fields, **own})
    if not any_figure:
        headers = ", ".join(repr(" ".join(sheet.headers[place])) for _, place in fit.measures)
        raise UnusablePage(f"the table has no figures under {headers}")


def _subject(fit: _Fit, row: Sequence[str], note: list[int]) -> Subject | None:
    name = _first_line(row, fit.subject).rstrip(" †‡")
    if not name or _SUMMARY.fullmatch(_ASIDE.sub("", fold(name)).strip(" :*")):
        return None
    subject = fit.ranking.translate(name)
    if subject and (remark := _first_line(row, note)) and not _NO_FIGURE.fullmatch(remark):
        return replace(subject, note=remark)
    return subject


def _first_line(row: Sequence[str], places: list[int]) -> str:
    """A header may span an empty cell, such as a crest; and a name may have a subtitle under it."""
    return next((" ".join(row[place].splitlines()[0].split()) for place in places if row[place].strip()), "")


def _numbers(
    cells: list[tuple[Subject, str]], overall: Convention, measure: Measure, header: str
) -> tuple[list[tuple[Subject, Number]], list[str]]:
    """Each cell's one sure figure, and what is wrong with the cells that have something else."""
    texts = [_ASIDE.sub("", text.partition("\n")[0]).strip() for _, text in cells]
    convention = infer_convention(texts, within=overall)
    expected = re.findall(r"\w+", fold(f"{header} {measure.unit}"))
    numbers, unread = [], []
    for (subject, _), text in zip(cells, texts, strict=True):
        if _NO_FIGURE.fullmatch(fold(text)):
            continue
        grouped = measure.whole and _THOUSANDS.fullmatch(text)
        text = re.sub(r"[.,]", "", text) if grouped else text
        found = find_numbers(text, convention)
        if not found or found[0].approximate:
            unread.append(repr(text[:60]))
        elif found[0].ambiguity:
            unread.append(found[0].ambiguity)
        # Any other word may be a multiplier that we do not know, and any other number a range's end.
        elif all(
            _among(word, expected) for word in re.findall(r"\w+", fold(text.replace(found[0].text, " ", 1)))
        ):
            numbers.append((subject, found[0]))
        else:
            unread.append(repr(text[:60]))
    return numbers, unread


def _among(word: str, expected: list[str]) -> bool:
    """Also as a singular or an abbreviation: "gol" for "goles", "hab" for "habitantes"."""
    return word in ("de", "of") or (
        not word.isdigit()
        and any(word == own or (len(word) > 2 and own.startswith(word)) for own in expected)
    )


def _step(number: Number) -> Decimal:
    """What the figure was rounded to; 0 for a plain whole number, which is taken as exact."""
    if not number.power and number.value.as_tuple().exponent == 0:
        return Decimal(0)
    digits = Decimal(re.sub(r"\D", "", number.digits))
    return abs(number.value) / digits if digits else Decimal(0)
