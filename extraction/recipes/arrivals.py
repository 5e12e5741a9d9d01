"""Lines that are new beside a price. Most come and go, and two kinds may make it another price."""

from extraction.candidates.candidate import Candidate
from extraction.markup.page_text import Line
from extraction.recipes.format import Layout
from extraction.recipes.masking import DATE
from extraction.recipes.notes import is_routine, note_digest, note_of
from extraction.recipes.sales import only_tells_of_the_sale
from extraction.recipes.survey import Survey
from extraction.recipes.wording import currency_of
from extraction.text.recipe_words import has

_BOX = 300


def arrival(candidate: Candidate, layout: Layout, survey: Survey) -> str:
    own, number, page_text = candidate.line, candidate.number, survey.page_text
    if own is None or number is None or candidate.column or not currency_of(candidate):
        return ""
    boxes = (span for span in page_text.widening(own.element) if span != (own.start, own.end))
    box = next(boxes, (own.start, own.end))
    has_moved = float(abs(number.value)) != layout.size
    reach = 6 if box[1] - box[0] <= _BOX else 1
    for line in page_text.lines[max(0, own.index - reach) : own.index + reach + 1]:
        if line is own or not box[0] <= line.start < box[1] or not _is_new(line, candidate, layout, survey):
            continue
        if _undercuts(line, candidate, survey):
            return f"a lower price is new beside it: `{note_of(line).text}`"
        if has_moved and abs(line.index - own.index) == 1 and _may_be_a_condition(line, survey):
            return f"it has changed, and the text next to it now says `{note_of(line).text}`"
    return ""


def _is_new(line: Line, candidate: Candidate, layout: Layout, survey: Survey) -> bool:
    text, then = note_of(line).text, layout.identity
    if note_digest(text) in then.seen or is_routine(text.replace(DATE, "")) or has(text, "delivery"):
        return False
    is_expected = any(note.markup == note_of(line).markup for note in then.varying)
    is_listed = any(record not in candidate.records for record in survey.records_at(line)[:1])
    is_apart = survey.is_paid_for(line) or survey.page_text.is_marginal(line.element)
    return not (is_expected or is_apart or only_tells_of_the_sale(line, candidate, survey)) and not (
        is_listed and survey.listed_in(candidate)
    )


def _undercuts(line: Line, candidate: Candidate, survey: Survey) -> bool:
    assert candidate.number is not None
    price, figures = candidate.number, survey.document.figures_in((line.start, line.end))
    prices = (c.number for c in figures if c.number and c.number.currency == price.currency and not c.is_old)
    return not (survey.is_advert(line) or survey.is_link(line)) and any(
        price.value / 2 < other.value < price.value for other in prices
    )


def _may_be_a_condition(line: Line, survey: Survey) -> bool:
    """Such as "12 payments of" or a coupon. Not a button, another amount or a link to another site."""
    figures = [c for c in survey.document.figures_in((line.start, line.end)) if c.number]
    if any(c.number and (c.number.currency or c.number.percent or c.number.has_decimals) for c in figures):
        return False
    control = next(
        (n for n in (line.element, *line.element.iterancestors()) if n.tag in ("a", "button")), None
    )
    if control is not None and (control.tag == "button" or "//" in control.get("href", "")):
        return False
    return any(map(str.isalpha, line.text))
