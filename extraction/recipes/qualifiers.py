"""The figures round a value that say what it is, and that masking would otherwise hide."""

import re
from collections.abc import Iterable

from extraction.candidates.candidate import Candidate
from extraction.recipes.masking import undated, without_amounts
from extraction.text.recipe_words import has, words
from extraction.text.strings import fold

_FIGURE = r"\d+(?:[.,]\d+)?"
_BASIS = re.compile(
    rf"\b(?:per|por|par|pro|je|cada|every|for|pour|fur) {_FIGURE} ?[^\W\d_]+"
    rf"|/ ?{_FIGURE} ?(?:[mcdf]?l|k?g|oz|lbs?|km|[km]wh|mo|mes|yr|year|day|dia|night|unit|pcs)"
    r"|\b(?:pack|box|case|set|paquete|caja|pacote|lot) (?:of|de) \d+|\b\d+[ -]pack\b"
)
_SIZE = re.compile(rf"(?<![\w.,])(?:\d+ ?[x×] ?)?{_FIGURE} ?(?:[mc]?l|k?g|oz|lbs?|[gt]b)\b")
_COUNTED = re.compile(r"(?<![\w.,])(\d{1,3})[ -]([^\W\d_]+)")
_OUT_OF = re.compile(r" ?(?:/|out of|de|sobre|su|sur|von) ?(5|10|20|100)\b(?![.,/]\d)")
_NUMBER = re.compile(r"(?<![\d.,])\d{1,3}(?![.,]?\d|\))")
_LONGEST = 120


def bases_in(text: str) -> set[str]:
    """What an amount is for: "per 250 g", "for 12 months", "pack of 6"."""
    if len(text) > _LONGEST or not any(map(str.isdigit, text)):
        return set()
    return set(_BASIS.findall(fold(undated(text))))


def sizes_in(text: str) -> set[str]:
    """ "500 ml", which beside a price says what is sold."""
    return {size.replace(" ", "") for size in _SIZE.findall(fold(text))} if len(text) <= _LONGEST else set()


def terms_in(text: str) -> set[str]:
    """ "2 nights" or "5 years", which beside a price or a rate say what it buys."""
    counted = _COUNTED.findall(fold(text)) if len(text) <= _LONGEST else []
    found = {f"{count} {word}" for count, word in counted if word in words("term")}
    return set() if found and has(text, "ago", "delivery") else found


def out_of(after: str) -> set[str]:
    """The top of a rating's scale, from the text after the rating."""
    return {f"out of {match[1]}"} if (match := _OUT_OF.match(after)) else set()


def whole_figures(text: str) -> set[str]:
    return set(_NUMBER.findall(undated(text)))


def figures_round(candidate: Candidate) -> set[str]:
    return whole_figures(f"{candidate.caption} | {candidate.before} | {candidate.after}")


def numbered(titles: Iterable[str]) -> str:
    """Those that have a number in their name, as "Petrol 95" has."""
    names = (without_amounts(title.replace("*", "")) for title in titles if len(title) <= _LONGEST)
    return " · ".join(name for name in names if _NUMBER.search(name))
