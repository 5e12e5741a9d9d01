"""Turn what a person gives, a place or a typed value, into a choice on the page."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from extraction.candidates.candidate import Candidate, Flag, Form
from extraction.candidates.coerce import candidates_for, coerce, same
from extraction.candidates.from_text import truth_of
from extraction.checks import Request
from extraction.checks.measures import currencies_in
from extraction.chosen import ChosenValue
from extraction.numerals import NumberError, parse_number
from extraction.recipes import spans
from extraction.recipes.masking import stems, telling_stems
from extraction.recipes.survey import Survey
from extraction.recipes.values import is_distinctive
from extraction.recipes.wording import currency_of, has_true_label
from extraction.schema import Field, Kind, Unit
from extraction.text import Span
from extraction.text.dates import DateError, parse_date
from extraction.text.page_words import says
from extraction.text.recipe_words import has
from extraction.text.strings import fold, split_identifier

_NAMED = 2
"""What `naming` gives for one of the field's own words."""
_PATH = re.compile(r"(?:/[\w:.-]+(?:\[\d+\])?)+")
_SPAN = re.compile(r"#(\d{1,9}):(\d{1,9})\+(\d{1,6})(?: |$)")


def meanings(typed: str, survey: Survey) -> list[Any]:
    """What typed text may mean: as JSON would have it first, then as the page writes."""
    found: list[Any] = []
    with suppress(InvalidOperation):
        found += [number] if (number := Decimal(typed)).is_finite() else []
    with suppress(DateError):
        found.append(parse_date(typed, survey.document.order).value.isoformat())
    with suppress(NumberError):
        found.append(parse_number(typed, survey.document.convention).value)
    truth = truth_of(typed)
    return [*found, *([] if truth is None else [truth]), typed]


def is_meant(value: Any, meaning: Any) -> bool:
    return value is not None and isinstance(value, bool) == isinstance(meaning, bool) and same(value, meaning)


def _choices(candidates: Sequence[Candidate], field: Field, unit: Unit) -> Iterator[ChosenValue]:
    """Every value of the field's type, and both readings of an ambiguous one."""
    for candidate in candidates:
        other = [] if candidate.other_reading is None else [replace(candidate, value=candidate.other_reading)]
        for reading in (candidate, *other):
            if (value := coerce(reading, field, unit)) is not None:
                yield ChosenValue(value, reading)


def places_with(wanted: Sequence[Any], field: Field, unit: Unit, survey: Survey) -> list[ChosenValue]:
    """The places that have the first of these values that is on the page."""
    for with_spans in (False, True):
        choices = list(_choices(candidates_for(survey.document, field, unit, with_spans), field, unit))
        for meaning in wanted:
            found = [choice for choice in choices if is_meant(choice.value, meaning)]
            # Words cut out by their neighbours are found again more surely than a span that is only a guess.
            if meaning is wanted[-1] and isinstance(meaning, str) and field.kind in (Kind.TEXT, Kind.ANY):
                found = (
                    _closest(found, meaning, exactly=True)
                    or [
                        *_closest(
                            list(_choices(list(spans.find_text(meaning, survey)), field, unit)), meaning
                        )
                    ]
                    or found
                )
            if found:
                return found
    return []


def _closest(found: list[ChosenValue], typed: str, *, exactly: bool = False) -> list[ChosenValue]:
    """The state "OR" is not the word "or", and "123" is not ": 123"."""
    if exactly:
        return [choice for choice in found if fold(str(choice.value)) == fold(typed)]
    return [choice for choice in found if choice.value == typed] or found


def element_at(path: str, survey: Survey) -> HtmlElement | None:
    """A browser's tree has a `tbody` in every table, and the page's own markup may not."""
    if not _PATH.fullmatch(path):
        return None
    tree = survey.page_text.root.getroottree()
    for way in (path, re.sub(r"/tbody(?:\[1\])?", "", path)):
        with suppress(etree.XPathError):
            if found := tree.xpath(way):
                return found[0]
    return None


def span_at(place: str, survey: Survey) -> Span | None:
    """The text that a place names: by its line and offset, or else by its XPath."""
    lines = survey.page_text.lines
    if cut := _SPAN.search(place):
        start = lines[int(cut[1])].start + int(cut[2]) if int(cut[1]) < len(lines) else -1
        return (start, start + int(cut[3])) if 0 <= start < start + int(cut[3]) <= lines[-1].end else None
    element = element_at(place, survey)
    return None if element is None else survey.page_text.spans.get(element)


def places_at(place: str, field: Field, unit: Unit, survey: Survey) -> list[ChosenValue]:
    """The values at the place of a piece of evidence, or in the element that an XPath names."""
    span, is_exact = span_at(place, survey), "#" in place
    found: list[Candidate] = []
    for with_spans in (False, True):
        candidates = candidates_for(survey.document, field, unit, with_spans)
        if is_exact:
            alike = (c for c in candidates if (place.endswith(c.key) if c.key else (c.start, c.end) == span))
            found = [c for c in alike if c.place == place]
        elif span:
            found = _clicked(candidates, span, field)
        # A figure in pence has a twin in pounds at the same place.
        if found and not (is_exact and found[0].number):
            break
    if not found and span and field.kind in (Kind.TEXT, Kind.ANY):
        text = spans.text_at(span, survey)
        found = [text] if (not is_exact or text.place == place) and spans.cut_of(text, survey) else []
    return list(_choices(found, field, unit))


def _clicked(candidates: Sequence[Candidate], span: Span, field: Field) -> list[Candidate]:
    touched = [c for c in candidates if c.line and c.start < span[1] and span[0] < c.end]
    if field.kind not in (Kind.TEXT, Kind.BOOLEAN) and (
        figures := [c for c in touched if c.kind is not Kind.TEXT]
    ):
        return [c for c in figures if not c.is_old] or figures
    whole = [c for c in touched if (c.start, c.end) == span]
    tails = [c for c in touched if c.form is Form.TAIL and c.start >= span[0] and c.end == span[1]]
    return tails if len(tails) == 1 else whole[:1]


def naming(candidate: Candidate, request: Request) -> float:
    """How well a place's names answer to the request."""
    own, whole = telling_stems(request.own_words), telling_stems(request.prompt)
    label = "" if candidate.form is Form.STATEMENT and len(candidate.label) > 30 else candidate.label
    names = f"{label} {candidate.column} {candidate.row if candidate.cell else ''} {candidate.suffix[:20]}"
    said = stems(f"{names} {candidate.code} {split_identifier(candidate.key.partition('.')[2])}")
    shared_currency = not currencies_in(names).isdisjoint(currencies_in(request.own_words))
    hinted = not own.isdisjoint(stems(candidate.hints))
    titled = len(stems(candidate.section) & (own | whole))
    is_a_price = bool(candidate.number and candidate.number.currency) and says(request.text, "price")
    is_stock = Flag.SOLD_OUT in candidate.flags or has(f"{names} {candidate.hints}", "availability")
    is_stock = is_stock and candidate.kind is Kind.BOOLEAN and has(request.text, "availability")
    is_a_rating = candidate.key.endswith("ratingValue") and has(request.own_words, "rating")
    # The prompt names the other fields too: a "calorie count" says nothing for `ratingCount`.
    prompted = 0 if candidate.key and said & own else min(2, len(said & (whole - own)))
    named = 2 * (len(said & own) or shared_currency) + 2 * is_a_rating + prompted
    return named + hinted + (is_a_price or is_stock) + min(titled, 2) / 4


def _without_other_keys(tied: list[ChosenValue], request: Request) -> list[ChosenValue]:
    """The "fat" is `fatContent`, and neither `saturatedFatContent` nor `ratingCount`."""
    own = telling_stems(request.own_words)
    names = {choice: stems(choice.candidate.label) for choice in tied if choice.candidate.key}
    asked = [name for name in names.values() if name & own]
    others = {choice for choice, name in names.items() if asked and not name & own}
    others |= {choice for choice, name in names.items() if any(shorter < name for shorter in asked)}
    return [choice for choice in tied if choice not in others]


def likeliest(
    places: Sequence[ChosenValue], request: Request, suggested: Sequence[str], survey: Survey
) -> tuple[ChosenValue, list[ChosenValue]]:
    """The place that a typed value most likely means, and those that no label tells from it.

    `suggested` are the places that the reader offered for the field.
    """
    distinct = list({(p.candidate.start, p.candidate.key): p for p in reversed(places)}.values())[::-1]
    is_rare = is_distinctive(distinct[0].value)

    def standing(choice: ChosenValue) -> tuple[float, ...]:
        candidate, line = choice.candidate, choice.candidate.line
        is_main = line is None or not (survey.is_aside(line) or candidate.is_old)
        is_prose = line is not None and len(line.text) > len(candidate.quote) + 60
        is_heading = (
            line is not None and line is survey.page_text.main_heading and candidate.quote == line.text
        )
        # A value that a visitor sees is better than embedded data, unless it may be there by chance.
        is_shown = is_rare and line is not None and not is_prose
        return (
            is_main,
            is_heading and candidate.kind is Kind.TEXT,
            not is_prose,
            is_shown,
            naming(candidate, request),
        )

    ranks = {choice: standing(choice) for choice in distinct}
    top = max(ranks.values())
    tied = _without_other_keys([choice for choice in distinct if ranks[choice] == top], request)

    def merit(choice: ChosenValue) -> tuple[float, ...]:
        candidate = choice.candidate
        is_card = not candidate.cell and survey.listed_in(candidate) is not None
        is_named = bool(candidate.column) or has_true_label(candidate, survey)
        is_offered = candidate.element is not None and choice.place in suggested
        return is_offered, bool(candidate.key), not is_card, is_named

    best = max(tied[:50], key=merit)
    # A stray word of the prompt is too little to say which of several small numbers was meant.
    if not is_rare and best.candidate.kind is Kind.NUMBER and naming(best.candidate, request) < _NAMED:
        tied += [choice for choice in distinct if choice.candidate.key and choice not in tied]
    return best, [other for other in tied if other is not best and _is_another_thing(other, best, survey)]


def _is_another_thing(one: ChosenValue, other: ChosenValue, survey: Survey) -> bool:
    """A title or a price that is shown twice is one thing. Two rates that are equal today are two."""
    places = (one.candidate, other.candidate)
    if one.candidate.kind is Kind.BOOLEAN:
        return False
    if all(place.key for place in places):
        return one.candidate.label != other.candidate.label and not is_distinctive(one.value)
    if any(place.key for place in places):
        shown = next(place for place in places if not place.key)
        is_small = shown.kind is Kind.NUMBER and not (is_distinctive(one.value) or currency_of(shown))
        return is_small and (shown is other.candidate or has_true_label(shown, survey))
    if all(place.column or has_true_label(place, survey) for place in places):
        return len({(place.caption, place.section) for place in places}) > 1
    return not is_distinctive(one.value)
