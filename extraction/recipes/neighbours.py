"""The figures and slight lines beside a number. They may change, but not in step with it.

Masking hides a minimum balance along with the day's volume. The job's own past tells them apart: a figure
that stood still while the value moved is a term of that value, and one that has changed is not.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from extraction.candidates.candidate import Candidate
from extraction.markup.page_text import Line, has_words
from extraction.recipes.format import Layout, Locator, Neighbour, Note, Watch
from extraction.recipes.masking import DATE, digest, key, undated
from extraction.recipes.notes import box_round, is_routine, note_digest, note_of, surroundings
from extraction.recipes.sales import only_tells_of_the_sale
from extraction.recipes.survey import Survey
from extraction.recipes.wording import currency_of, home_of
from extraction.tables.records import row_among
from extraction.text import units
from extraction.text.dates import find_days_of_year
from extraction.text.recipe_words import has

_STEADY = 3
"""On how many days the value must have moved without a figure, for that figure to be a term of it."""
_BOX, _REACH, _LONGEST, _MOST = 300, 6, 160, 40
_AHEAD = timedelta(days=10)
"""A page dates its figures less far ahead than this."""


@dataclass(frozen=True)
class _Figure:
    quote: str
    place: str
    """Its column, label or line, for a person to find it by."""
    is_a_fellow: bool = False
    """It is of the value's own kind, as a buying rate is beside a selling rate, and so moves with it."""
    looks_set: bool = False
    """It looks chosen and not measured: a round number, or a day that is still far off."""


def box_of(candidate: Candidate, survey: Survey) -> list[Note]:
    return [note_of(line) for line in _box_of_a_price(candidate, survey)]


def watch(candidate: Candidate, locator: Locator, others: Sequence[Candidate], survey: Survey) -> Watch:
    """What stands beside a value today. The job's `others` are expected to change."""
    if candidate.number is None or candidate.line is None:
        return Watch()
    figures = {
        name: Neighbour(figure.quote, looks_set=figure.looks_set)
        for name, figure in _figures(candidate, locator, survey, others).items()
    }
    return Watch(str(candidate.value), str(survey.document.visited or ""), figures)


def carried(then: Watch, now: Watch) -> Watch:
    """`now`, with what its figures have done since `then`, both having been accepted."""
    has_moved = then.value != now.value
    is_another_day = has_moved and (not now.moved_on or now.moved_on != then.moved_on)

    def aged(old: Neighbour | None, new: Neighbour) -> Neighbour:
        if old is None:
            return new
        if old.quote != new.quote:
            return Neighbour("")
        return replace(new, outlasted=min(_STEADY, old.outlasted + is_another_day))

    figures = {name: aged(then.figures.get(name), new) for name, new in now.figures.items()}
    varying = {name: old for name, old in then.figures.items() if not old.quote}
    moved_on = now.moved_on if has_moved else then.moved_on
    return Watch(now.value, moved_on, figures | dict(list(varying.items())[: 2 * _MOST]))


def change_of_neighbours(candidate: Candidate, layout: Layout, survey: Survey) -> str:
    if candidate.number is None or candidate.line is None:
        return ""
    return _change_of_box(candidate, layout, survey) or _change_of_terms(candidate, layout, survey)


def _change_of_box(candidate: Candidate, layout: Layout, survey: Survey) -> str:
    assert candidate.number is not None and candidate.line is not None
    has_moved = float(abs(candidate.number.value)) != layout.size
    lines = _box_of_a_price(candidate, survey)
    texts = {key(note_of(line).text) for line in lines}
    gone = {note.markup: note.text for note in layout.box if key(note.text) not in texts}
    for line in (line for line in lines if _is_new(line, layout)):
        note = note_of(line)
        if _undercuts(line, candidate, survey):
            return f"a lower price is new beside it: `{note.text}`"
        if not (has_moved and _may_be_a_condition(line, survey)):
            continue
        if note.markup in gone:
            return (
                f"it has changed, and the text beside it was `{gone[note.markup]}` and is now `{note.text}`"
            )
        if abs(line.index - candidate.line.index) == 1 and not line.element.xpath("ancestor-or-self::button"):
            return f"it has changed, and the text next to it now says `{note.text}`"
    return ""


def _change_of_terms(candidate: Candidate, layout: Layout, survey: Survey) -> str:
    then = layout.watch
    if layout.locator is None or str(candidate.value) == then.value:
        return ""
    for name, now in _figures(candidate, layout.locator, survey).items():
        old = then.figures.get(name)
        if old is None or old.quote in ("", now.quote) or now.is_a_fellow:
            continue
        if old.outlasted >= _STEADY or (old.looks_set and now.looks_set):
            return f"it has changed, and beside it `{now.place}` had `{old.quote}` and now has `{now.quote}`"
    return ""


def _figures(
    candidate: Candidate, locator: Locator, survey: Survey, without: Sequence[Candidate] = ()
) -> dict[str, _Figure]:
    """By a digest of where each stands, which is the same whatever it says."""
    found: dict[str, _Figure] = {}
    read = {other.start for other in (candidate, *without) if other.line}
    for line in _lines_about(candidate, locator, survey):
        text = note_of(line).text
        for at, (start, figure) in enumerate(_figures_of(line, candidate, survey)):
            name = digest(f"{key(text)} {at} {'' if has_words(text) else key(undated(figure.place))}", 6)
            if start not in read and len(found) < _MOST:
                found.setdefault(name, figure)
    return found


def _figures_of(line: Line, value: Candidate, survey: Survey) -> Iterator[tuple[int, _Figure]]:
    visited, timeless = survey.document.visited, undated(line.text)
    for figure in survey.document.figures_in((line.start, line.end)):
        place = (figure.column or (line.text if has_words(line.text) else figure.label or line.text))[:80]
        if isinstance(figure.value, date) and visited:
            yield figure.start, _Figure(figure.quote, place, looks_set=figure.value > visited + _AHEAD)
        elif figure.number and figure.number.digits in timeless and not figure.is_old:
            is_a_fellow = _kind(figure, survey) == _kind(value, survey)
            yield figure.start, _Figure(figure.quote, place, is_a_fellow, _is_round(figure, value))
    for day in find_days_of_year(line.text, survey.document.language) if visited else ():
        if not any(c.start < line.start + day.end <= c.end for c in _dates_in(line, survey)):
            yield line.start + day.start, _Figure(line.text[day.start : day.end], line.text[:80])


def _dates_in(line: Line, survey: Survey) -> Iterator[Candidate]:
    return (c for c in survey.document.figures_in((line.start, line.end)) if isinstance(c.value, date))


def _kind(figure: Candidate, survey: Survey) -> tuple[object, ...]:
    assert figure.number is not None
    unit = units.following(survey.page_text.text[figure.end : figure.end + 20])
    marks = (currency_of(figure), figure.number.percent, unit)
    return (*marks, bool(re.search(r"[.,](?!\d{3}\b)", figure.number.digits)) or figure.number.has_decimals)


def _is_round(figure: Candidate, value: Candidate) -> bool:
    """Chance seldom makes a measure round twice running. An offer's terms come in smaller steps."""
    assert figure.number is not None and value.number is not None
    size = abs(figure.number.value)
    is_an_offer = currency_of(value) or (value.number.percent and value.number.has_decimals)
    if is_an_offer and not figure.number.percent and not figure.number.has_decimals:
        return size == 1 or (size > 0 and 0 in (size % 5, size % 6))
    return size >= 100 and size % 50 == 0


def _lines_about(candidate: Candidate, locator: Locator, survey: Survey) -> list[Line]:
    """Its own lines, those of its row or box, and its titles. A row chosen by its turn may be any."""
    assert candidate.line is not None
    page_text, home = survey.page_text, home_of(candidate)
    row = row_among(candidate.records) if candidate.column else None
    if row:
        lines = [] if locator.standing else page_text.lines_in(row.span)[:_MOST]
        lines = [*lines, *surroundings(candidate, survey, with_row=False).lines]
    else:
        own = candidate.line.index
        box = page_text.lines_in(box_round(home, survey)) if not locator.standing else []
        lines = [line for line in box if abs(line.index - own) <= _REACH]
        lines = [line for line in lines if not _is_another_item(line, candidate, survey)]
    titles = filter(None, map(survey.line_of, survey.written_titles(candidate)))
    return [
        line
        for line in dict.fromkeys([*page_text.lines_in(home), *lines, *titles])
        if len(line.text) <= _LONGEST
        and any(map(str.isdigit, line.text))
        and (line is candidate.line or _speaks_of_it(line, candidate, survey))
        and not (line is not candidate.line and (survey.is_advert(line) or survey.is_link(line)))
    ]


def _box_of_a_price(candidate: Candidate, survey: Survey) -> list[Line]:
    """The other lines of a price's own box. A price in a table has none."""
    own, page_text = candidate.line, survey.page_text
    if own is None or candidate.column or not currency_of(candidate):
        return []
    boxes = (span for span in page_text.widening(own.element) if span != (own.start, own.end))
    start, end = next(boxes, (own.start, own.end))
    reach = _REACH if end - start <= _BOX else 1
    near = page_text.lines[max(0, own.index - reach) : own.index + reach + 1]
    return [
        line
        for line in near
        if line is not own
        and start <= line.start < end
        and _speaks_of_it(line, candidate, survey)
        and not _is_another_item(line, candidate, survey)
    ]


def _speaks_of_it(line: Line, candidate: Candidate, survey: Survey) -> bool:
    text = note_of(line).text
    is_apart = survey.is_paid_for(line) or survey.page_text.is_marginal(line.element)
    is_passing = is_routine(text.replace(DATE, "")) or has(text, "delivery", "ago")
    return not (is_apart or is_passing or only_tells_of_the_sale(line, candidate, survey))


def _is_another_item(line: Line, candidate: Candidate, survey: Survey) -> bool:
    record = next(iter(survey.records_at(line)), None)
    if record is None or record in candidate.records:
        return False
    return record.group.has_headers or survey.listed_in(candidate) is not None


def _is_new(line: Line, layout: Layout) -> bool:
    note, then = note_of(line), layout.identity
    is_known = note_digest(note.text) in then.seen
    return not is_known and not any(note.markup == slot.markup for slot in then.varying)


def _undercuts(line: Line, candidate: Candidate, survey: Survey) -> bool:
    assert candidate.number is not None
    price, figures = candidate.number, survey.document.figures_in((line.start, line.end))
    prices = (c.number for c in figures if c.number and c.number.currency == price.currency and not c.is_old)
    return not (survey.is_advert(line) or survey.is_link(line)) and any(
        price.value / 2 < other.value < price.value for other in prices
    )


def _may_be_a_condition(line: Line, survey: Survey) -> bool:
    """Any words, but for those of another amount or of a link to another site."""
    figures = (c.number for c in survey.document.figures_in((line.start, line.end)) if c.number)
    is_an_amount = any(number.currency or number.percent or number.has_decimals for number in figures)
    leaves_the_site = line.element.xpath("ancestor-or-self::a[contains(@href, '//')]")
    return any(map(str.isalpha, line.text)) and not (is_an_amount or leaves_the_site)
