"""What stands round a value: its names, its own words, its units, its notes and its rivals."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from extraction.candidates.candidate import Candidate, Form
from extraction.candidates.from_metadata import embedded_values
from extraction.checks.measures import code_of, measures_in
from extraction.markup.page_text import Line, has_words
from extraction.recipes import locators, rows
from extraction.recipes.format import Identity, Locator, Note
from extraction.recipes.masking import DATE, YEAR, key, masked, masked_note, stems, undated, without_amounts
from extraction.recipes.notes import (
    is_routine,
    line_over,
    note_digest,
    note_of,
    surroundings,
)
from extraction.recipes.particulars import particulars_of, without_lines
from extraction.recipes.qualifiers import bases_in, figures_round, numbered, out_of, sizes_in, terms_in
from extraction.recipes.sales import only_tells_of_the_sale
from extraction.recipes.survey import Survey, paths
from extraction.recipes.wording import (
    currency_of,
    home_of,
    label_text,
    mark_of,
    notation_of,
    overhang,
    own_text,
    sort_of,
)
from extraction.schema import Kind
from extraction.tables.records import row_among
from extraction.text.page_words import says
from extraction.text.strings import fold, plain_words

_OF_AN_OFFER = ("name", "sku", "priceCurrency", "priceType", "unitCode", "unitText")
_MEASURE = re.compile(r" ?(?:[°º] ?[CF]|km/h|mph|m/s|kts?|km|mi|mm|cm|ft|kg|lbs?|g|oz|hPa|mb|[kMG]Wh)(?!\w)")
_SCALE = re.compile(r"\b(?:thousand|[mb]illion|miles|[mb]illon|milh)")
_LOT = re.compile(r"10{0,6}|1(?:[., ]000)+")


def identity_of(
    candidate: Candidate, locator: Locator, found: list[Candidate], survey: Survey, *, learning: bool = False
) -> Identity:
    """`found` is the locator's pool."""
    near = surroundings(candidate, survey, with_row=not locator.standing)
    aspects = _names(candidate, locator)
    aspects["text"] = own_text(candidate, survey, with_label=not locator.label)
    if candidate.kind is Kind.NUMBER:
        aspects |= figure_aspects([candidate], near.notes, survey)
        number = candidate.number
        aspects["sign"] = f"{code_of(number.currency or '')}{'%' * number.percent}" if number else ""
        aspects["measure"] = _measure(candidate, survey)
        aspects["units"] = joined(_units(candidate, locator, aspects, survey))
        aspects["basis"] = joined(_basis(candidate, locator, near.lines, survey))
        aspects["asked"] = joined(figures_round(candidate).intersection(locator.figures))
        aspects |= particulars_of(candidate, survey) if learning or survey.is_same_page else {}
    aspects |= _setting(candidate, locator, survey)
    if locator.standing == "latest" and (day := rows.date_of_row(candidate, survey)) and day.cell:
        # The newest row may one day be a forecast.
        aspects["day"] = masked_note(survey.page_text.text_of(day.cell.span).replace(day.quote, DATE))
    if candidate.kind in (Kind.NUMBER, Kind.DATE):
        aspects["language"] = survey.language
    if candidate.kind is Kind.TEXT and candidate.line and not locator.traits.get("heading"):
        aspects["sort"] = sort_of(candidate.quote)
        aspects["mark"] = mark_of(candidate.quote)
    if candidate.form is Form.STATEMENT:
        aspects["statement"] = masked(candidate.quote)
    rivals = [
        *_namesakes(candidate, locator, found, survey, learning),
        *_prices(candidate, locator, near.lines, survey),
        *(rows.ends_of_series(candidate, locator.row, found) if locator.in_series else ()),
    ]
    # The page's own asterisk, as in "Deaths*", must not pass for text that is known to vary.
    aspects = {name: text.replace("*", "") for name, text in aspects.items()}
    return Identity(aspects, notation_of(candidate), near.notes, seen=near.seen, rivals=sorted(rivals))


def figure_aspects(figures: Sequence[Candidate], notes: Sequence[Note], survey: Survey) -> dict[str, str]:
    """What the page says elsewhere that these figures count in."""
    scales = {
        fact
        for figure in figures
        for fact in (
            figure.scale and f"×10^{figure.scale}",
            figure.lot > 1 and f"per {figure.lot}",
            figure.minor_unit,
        )
        if fact
    }
    noted = (term for note in notes if "#" not in note.text for term in measures_in(note.text))
    aspects = {"scale": joined(scales), "stated": survey.stated, "noted": joined(noted)}
    aspects["numbered"] = numbered(survey.written_titles(figures[0]))
    if any(figure.key or (figure.number and figure.number.currency) for figure in figures):
        aspects |= {"currency": survey.declared_currency} if survey.declared_currency else {}
    return aspects


def joined(terms: Iterable[str]) -> str:
    return ", ".join(sorted(set(terms)))


def _names(candidate: Candidate, locator: Locator) -> dict[str, str]:
    names = rows.row_names(candidate) if locator.row else []
    named = [name for name in names if not rows.spellings(name, candidate).isdisjoint(locator.row)]
    is_dated = DATE in undated(candidate.column)
    is_plain = all(rows.unranked(name, candidate) in locator.row and name[:1].isalpha() for name in named)
    return {
        "row": " · ".join(named if named and is_plain else locator.row if named else names[:1]),
        "column": undated(candidate.column) if is_dated or locator.column not in ("", "*") else "",
        "label": without_amounts(label_text(candidate)) if locator.label else "",
    }


def _setting(candidate: Candidate, locator: Locator, survey: Survey) -> dict[str, str]:
    """What shows that another value has moved into a place that is found by its turn or its markup."""
    if candidate.key:
        offer = candidate.key.rpartition(".")[0]
        keys = {f"{offer}.{name}" for name in _OF_AN_OFFER} - {candidate.key}
        is_one_of_several = offer.rpartition(".")[2].isdigit()
        fellows = embedded_values(survey.page_text.root) if is_one_of_several else []
        return {"offer": joined(fellow.quote for fellow in fellows if fellow.key in keys)}
    if candidate.column:
        more = overhang(candidate)
        return {"cells": f"{abs(more)} {'longer' if more > 0 else 'shorter'}" if more else "as long"}
    is_known = locator.is_named or locator.standing or locator.traits.get("heading")
    return {} if is_known else {"over": line_over(candidate, survey)}


def _basis(candidate: Candidate, locator: Locator, near: Sequence[Line], survey: Survey) -> set[str]:
    """How much it is the amount for. Another row, chosen by where it stands, may be for any."""
    if candidate.line is None or locator.standing:
        return set()
    start, end = home_of(candidate)
    before, after = (
        survey.page_text.text_of(span) for span in ((start, candidate.start), (candidate.end, end))
    )
    texts = [before[-60:], after[:60], *(line.text for line in near)]
    found = out_of(after).union(*map(bases_in, texts))
    record = row_among(candidate.records)
    texts += [survey.page_text.text_of(cell.span) for cell in record.cells] if record else []
    if currency_of(candidate) or (candidate.number and candidate.number.percent):
        found = found.union(*map(terms_in, texts))
    if currency_of(candidate):
        found = found.union(*map(sizes_in, texts))
    return found


def _units(candidate: Candidate, locator: Locator, aspects: dict[str, str], survey: Survey) -> set[str]:
    """Those in its own words, and in the cells of its row that hold only a unit or a lot."""
    after = survey.page_text.text[candidate.end : candidate.line.end][:14] if candidate.line else ""
    units = set(
        measures_in(candidate.quote + re.split(r"[\d|·;,]", after)[0]) | measures_in(aspects["column"])
    )
    if candidate.form is Form.MINUTES:
        return set()
    if currency := currency_of(candidate):
        units.add(code_of(currency))
    record = row_among(candidate.records)
    for cell in record.cells if record else ():
        text = survey.page_text.text_of(cell.span)
        if cell is candidate.cell or len(text) > 12 or record is None:
            continue
        if not any(map(str.isdigit, text)):
            units |= measures_in(text) if not locator.standing or len(text) <= 5 else set()
        elif _LOT.fullmatch(text) and text != "1":
            column = (c for row in record.group.records[:40] for c in row.cells if c.column == cell.column)
            if all(_LOT.fullmatch(survey.page_text.text_of(c.span)) for c in column):
                units.add("per " + re.sub(r"\D", "", text))
    return units


def _measure(candidate: Candidate, survey: Survey) -> str:
    """The unit after it and the "in millions" over it, as format 1 kept them."""
    unit = _MEASURE.match(survey.page_text.text, candidate.end) if candidate.line else None
    scales = _SCALE.findall(fold(candidate.section)) if candidate.cell else []
    return " ".join([*plain_words(unit[0] if unit else ""), *scales])


def _namesakes(
    candidate: Candidate, locator: Locator, found: list[Candidate], survey: Survey, learning: bool
) -> list[str]:
    """A second table, or a second row, with the same names."""
    # One that is equal today is no news when it differs tomorrow, unless it is a price: that is a sale.
    with_equals = learning and not currency_of(candidate)
    others = (
        other
        for other in locators.namesakes(locator, found, survey)
        if other.line
        and other.line is not candidate.line
        and _is_a_year(other) == _is_a_year(candidate)
        and not survey.is_aside(other.line)
        and not (candidate.cell and other.cell is candidate.cell)
    )
    return [
        " · ".join([*survey.titles(other)[:1], masked(other.caption)])
        for other in islice(others, 20)
        if with_equals or other.value != candidate.value
    ]


def _is_a_year(candidate: Candidate) -> bool:
    """The 2026 of "October 2026" has another label each month."""
    return bool(YEAR.fullmatch(candidate.quote) and not candidate.column)


def _prices(candidate: Candidate, locator: Locator, near: Sequence[Line], survey: Survey) -> list[str]:
    """An offer may appear beside the usual price and leave it as it was, label and all."""
    if not (candidate.number and candidate.number.currency) or candidate.column or candidate.code:
        return []
    found = []
    for line in (line for line in near if not only_tells_of_the_sale(line, candidate, survey)):
        for other in survey.document.figures_in((line.start, line.end)):
            if other.number and other.number.currency and not other.is_old and other.value != candidate.value:
                label = "" if other.loose else other.label
                is_like = not (label and locator.label and stems(label).isdisjoint(stems(locator.label)))
                is_rival = says(label, "price") or (is_like and not _is_one_of_a_row(line, candidate))
                found += [masked(line.text[:120])] if is_rival else []
    return found


def _is_one_of_a_row(line: Line, candidate: Candidate) -> bool:
    """Whether it and the value are in a row of like boxes, each under a name of its own."""
    assert candidate.line is not None
    own, box = paths(line.element), line.element.getparent()
    if box is None or paths(candidate.line.element) != own:
        return False
    is_another = not set(plain_words(candidate.before)) <= set(plain_words(line.text))
    return (
        is_another and has_words(line.text) and sum(paths(node) == own for node in box.iterchildren("*")) > 2
    )


def without_values(identity: Identity, others: Sequence[Candidate], survey: Survey) -> Identity:
    """A line that is another field's value is expected to change."""
    lines = {other.line for other in others if other.line and other.kind in (Kind.TEXT, Kind.BOOLEAN)}
    notes = [note_of(line) for line in sorted(lines, key=lambda line: line.index)]
    read = [note for note in identity.notes if key(note.text) in {key(other.text) for other in notes}]
    # "In stock" is no note, and the "Sold out" that takes its place would be one.
    unnoted = [note for note in notes if is_routine(note.text) and note_digest(note.text) in identity.seen]
    return replace(
        identity,
        aspects=without_lines(identity.aspects, list(lines)),
        notes=[note for note in identity.notes if note not in read],
        varying=[Note("*", note.markup, note.is_title) for note in dict.fromkeys([*read, *unnoted])],
    )
