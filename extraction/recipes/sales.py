"""What a sale puts round a price: the old price, the saving, and the words that only announce them."""

import re

from extraction.candidates.candidate import Candidate, Flag
from extraction.markup.page_text import Line
from extraction.recipes.survey import Survey
from extraction.text import Span
from extraction.text.recipe_words import words
from extraction.text.strings import fold

_REACH = 80
_WORD = re.compile(r"[^\W\d_]+")


def without_the_sale(span: Span, candidate: Candidate, survey: Survey) -> str:
    """A stretch of text, with blanks for whatever only says that this price has been reduced."""
    text, old = survey.page_text.text[span[0] : span[1]], _old_price(candidate, survey)
    for figure in survey.document.figures_in(span):
        start, end = figure.start - span[0], figure.end - span[0]
        if figure.start == candidate.start:
            continue
        if old and _is_the_saving(figure, old, candidate):
            start, end = _with_its_words(figure, text, start, end)
        elif not (figure.struck or (old and figure.start == old.start)):
            continue
        text = text[:start] + " " * (end - start) + text[end:]
    if old is None:
        return text
    return _WORD.sub(lambda word: " " * len(word[0]) if fold(word[0]) in words("sale") else word[0], text)


def _with_its_words(saving: Candidate, text: str, start: int, end: int) -> Span:
    """Price and saving add up either way round, so an amount is the saving only if it is called so."""
    first, last = start, end
    for word in reversed(list(_WORD.finditer(text, 0, start))):
        if fold(word[0]) in words("saving") and not text[word.end() : first].strip(" :("):
            first = word.start()
    if (after := _WORD.search(text, end)) and fold(after[0]) in words("off") and after.start() <= end + 1:
        last = after.end()
    is_marked = saving.number and (saving.number.percent or saving.number.value < 0)
    return (first, last) if is_marked or (first, last) != (start, end) else (start, start)


def only_tells_of_the_sale(line: Line, candidate: Candidate, survey: Survey) -> bool:
    if Flag.OFFER_PRICE not in candidate.flags:
        return False
    return not any(map(str.isalnum, without_the_sale((line.start, line.end), candidate, survey)))


def _old_price(candidate: Candidate, survey: Survey) -> Candidate | None:
    if Flag.OFFER_PRICE not in candidate.flags:
        return None
    near = survey.document.figures_in((max(0, candidate.start - _REACH), candidate.end + _REACH))
    old = (figure for figure in near if figure.is_old and figure.number and figure.number.value)
    return min(old, key=lambda figure: abs(figure.start - candidate.start), default=None)


def _is_the_saving(figure: Candidate, old: Candidate, new: Candidate) -> bool:
    """Arithmetic shows that the reduction is in the price already, and not one more to be claimed."""
    if not (figure.number and old.number and new.number):
        return False
    saved, said = old.number.value - new.number.value, abs(figure.number.value)
    if figure.number.percent:
        return abs(100 * saved / old.number.value - said) < 1
    return bool(figure.number.currency) and said == saved
