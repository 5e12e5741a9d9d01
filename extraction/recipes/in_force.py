"""The date that a page gives for its values: in their own row, caption or box, and only when that is sure."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from extraction.candidates.candidate import Candidate
from extraction.checks import Request
from extraction.chosen import ChosenValue
from extraction.recipes import rows
from extraction.recipes.format import FieldRecipe, Layout
from extraction.recipes.outcome import Outcome
from extraction.recipes.survey import Survey
from extraction.recipes.values import learn_value, replay_value
from extraction.recipes.wording import has_true_label
from extraction.schema import Field, Kind, Unit
from extraction.text import Span
from extraction.text.dates import find_dates
from extraction.text.recipe_words import has

FIELD = Field(("in force on",), Kind.DATE)
UNITS = [Unit()]
CLEARED = FieldRecipe(UNITS, [], taught="corrected")
_BOX = 700
"""The most text that a box may hold beside the values and their table."""


def find_date(figures: Sequence[Candidate], is_latest: bool, survey: Survey) -> ChosenValue | None:
    """`is_latest` says that the figures are those of the newest row of a series."""
    if not figures:
        return None
    if is_latest:
        days = [rows.date_of_row(figure, survey) for figure in figures]
        if all(days) and len({day.value for day in days if day}) == 1:
            return _sure(days[0])
    if any("timeline" in survey.row_order.of_record(r) for f in figures if (r := survey.listed_in(f))):
        return None  # A row of a series has a date of its own, whatever the page's is.
    if not all(_is_quoted(figure, survey) for figure in figures):
        return None
    block = _block(figures, survey)
    for box in _boxes(block, survey):
        dated = [day for day in dates_in(box, survey) if _speaks_for(day, figures, block, survey)]
        if dated:
            plain = [day for day in dated if has(_lead(day, survey), "in_force")] or dated
            return _sure(plain[0]) if len({day.value for day in plain}) == 1 else None
    return None


def _sure(day: Candidate | None) -> ChosenValue | None:
    if day is None or day.ambiguity or day.struck or not isinstance(day.value, date):
        return None
    return ChosenValue(day.value.isoformat(), day)


def _is_quoted(figure: Candidate, survey: Survey) -> bool:
    """A rate, a price or a figure in a table, and not a count in some article."""
    number = figure.number
    is_amount = number and (number.currency or number.percent or not number.digits.isdigit())
    return bool(figure.column or is_amount or (has_true_label(figure, survey) and figure.cell))


def _block(figures: Sequence[Candidate], survey: Survey) -> Span:
    spans = [
        next((r.group.span for r in figure.records if r.cells), (figure.start, figure.end))
        for figure in figures
    ]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _boxes(block: Span, survey: Survey) -> list[Span]:
    """The boxes round the values, the smallest first, and last the lines just above and below them."""
    page_text, length = survey.page_text, block[1] - block[0]
    boxes = [
        span for span in page_text.widening(page_text.holder(*block)) if span[1] - span[0] <= length + _BOX
    ]
    first, last = page_text.line_at(block[0]).index, page_text.line_at(block[1] - 1).index
    lines = page_text.lines[max(0, first - 3) : last + 2]
    return [*boxes, (lines[0].start, lines[-1].end)]


def dates_in(span: Span, survey: Survey) -> list[Candidate]:
    return [candidate for candidate in survey.document.figures_in(span) if candidate.kind is Kind.DATE]


def _lead(day: Candidate, survey: Survey) -> str:
    """The words that introduce a date."""
    assert day.line is not None
    before = survey.page_text.text[day.line.start : day.start].rsplit(None, 7)
    return " ".join(before[-7:]) or ("" if day.loose and not day.label.endswith(":") else day.label)


def _speaks_for(day: Candidate, figures: Sequence[Candidate], block: Span, survey: Survey) -> bool:
    line, lead = day.line, _lead(day, survey)
    assert line is not None
    # First, since what follows reads the whole line for each of its dates.
    if len(line.text) > 120 and not has(lead, "in_force"):
        return False
    record = survey.listed_in(day)
    is_another_items = (
        record and len(record.group.records) > 1 and any(record not in f.records for f in figures)
    )
    is_table, first = all(figure.cell for figure in figures), survey.page_text.line_at(block[0])
    # Boxes of tables, each under its own date, are a list too.
    heads_the_table = is_table and 0 < first.index - line.index <= 2 and has(lead, "in_force", "updated")
    # "Valid since" begins a rate, and "member since" does not.
    is_about_another = has(lead, "another_date") or (has(lead, "since") and not has(lead, "in_force"))
    if is_about_another or survey.is_advert(line) or (is_another_items and not heads_the_table):
        return False
    if survey.is_link(line) or (
        survey.is_aside(line) and not any(f.line and survey.is_aside(f.line) for f in figures)
    ):
        return False
    if not has(lead, "in_force") and len(find_dates(line.text)) > 1:
        return False
    # Another heading between them makes it another section's date.
    low, high = (day.end, block[0]) if day.start < block[0] else (block[1], day.start)
    between = (
        [other for other in survey.page_text.lines_in((low, high))[1:-1] if other.level] if low < high else []
    )
    if any(day.start > block[0] or other.text not in (figures[0].line or line).headings for other in between):
        return False
    if has(lead, "in_force"):
        return len(line.text) <= 200 or any(figure.line is line for figure in figures)
    is_caption = all(day.quote in f"{figure.section} {figure.column}" for figure in figures)
    # The corner of a header may hold it. The first of a row or column of dates is only one of them.
    is_caption = is_caption or (line is first and line.text == day.quote and dates_in(block, survey) == [day])
    is_named = is_table or all(has_true_label(figure, survey) for figure in figures)
    is_dated = has(lead, "updated") or (has(lead, "date") and len(lead.split()) == 1)
    return (is_table and is_caption) or (is_named and is_dated and _is_measured(figures))


def _is_measured(figures: Sequence[Candidate]) -> bool:
    """When an article was updated says nothing of a count or a rating in it."""
    return all(
        f.column or (f.number and (f.number.currency or f.number.percent or f.number.has_decimals))
        for f in figures
    )


def learn_date(choice: ChosenValue, is_latest: bool, survey: Survey) -> Layout:
    """Only its own words are kept: the values' identities already cover the text round it."""
    request = Request(FIELD, "the latest" if is_latest else "")
    layout = learn_value(choice, request, UNITS[0], [], survey)
    return replace(
        layout, identity=replace(layout.identity, notes=[], seen=[], rivals=[], partial=True), declared=[]
    )


def replay_date(step: FieldRecipe, survey: Survey) -> Outcome:
    outcomes = [replay_value(FIELD, UNITS[0], layout, survey) for layout in step.layouts if layout.locator]
    for outcome in outcomes:
        if outcome.choice and not outcome.change:
            doubt = outcome.choice.candidate.ambiguity or ""
            return replace(outcome, change="" if outcome.layout and outcome.layout.accepted else doubt)
    may_lack = not step.layouts or any(layout.locator is None for layout in step.layouts)
    return Outcome() if may_lack else outcomes[0]
