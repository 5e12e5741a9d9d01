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
    start, end = span
    text, figures = survey.page_text.text[start:end], survey.document.figures_in(span)
    old = _old_price(candidate, survey)
    for figure in figures:
        is_told = old is not None and (figure.start == old.start or _is_the_saving(figure, old, candidate))
        if (figure.struck or is_told) and figure.start != candidate.start:
            text = (
                text[: figure.start - start] + " " * (figure.end - figure.start) + text[figure.end - start :]
            )
    if old is None:
        return text
    return _WORD.sub(lambda word: " " * len(word[0]) if fold(word[0]) in words("sale") else word[0], text)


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
