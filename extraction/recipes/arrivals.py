"""Lines that are new beside a price. Most come and go, and a few may make it another price."""

from extraction.candidates.candidate import Candidate
from extraction.markup.page_text import Line, has_words
from extraction.recipes.format import Layout
from extraction.recipes.masking import DATE, key
from extraction.recipes.notes import is_routine, note_digest, note_of
from extraction.recipes.sales import only_tells_of_the_sale
from extraction.recipes.survey import Survey
from extraction.recipes.wording import currency_of
from extraction.text.recipe_words import has

_BOX, _REACH = 300, 6


def arrival(candidate: Candidate, layout: Layout, survey: Survey) -> str:
    own, lines = candidate.line, _lines_round(candidate, survey)
    if own is None or candidate.number is None:
        return ""
    has_moved = float(abs(candidate.number.value)) != layout.size
    for line in (line for line in lines if _is_new(line, candidate, layout, survey)):
        if _undercuts(line, candidate, survey):
            return f"a lower price is new beside it: `{note_of(line).text}`"
        if has_moved and abs(line.index - own.index) == 1 and _may_be_a_condition(line, survey):
            return f"it has changed, and the text next to it now says `{note_of(line).text}`"
    then, now = layout.identity.aspects.get("button"), buttons_of(candidate, survey)
    if has_moved and then and now and key(then) not in map(key, now):
        return f"it has changed, and its button was `{then}` and is now `{now[0]}`"
    return ""


def buttons_of(candidate: Candidate, survey: Survey) -> list[str]:
    """What can be done at this price: buy, rent or bid."""
    lines = (line for line in _lines_round(candidate, survey) if has_words(line.text))
    return [note_of(line).text for line in lines if line.element.xpath("ancestor-or-self::button")]


def _lines_round(candidate: Candidate, survey: Survey) -> list[Line]:
    """The other lines of a price's own box. A price in a table has none."""
    own, page_text = candidate.line, survey.page_text
    if own is None or candidate.column or not currency_of(candidate):
        return []
    boxes = (span for span in page_text.widening(own.element) if span != (own.start, own.end))
    start, end = next(boxes, (own.start, own.end))
    reach = _REACH if end - start <= _BOX else 1
    near = page_text.lines[max(0, own.index - reach) : own.index + reach + 1]
    return [line for line in near if line is not own and start <= line.start < end]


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
