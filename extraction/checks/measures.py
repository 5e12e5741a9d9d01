"""What a text says that figures count in: currencies, units, scales and lots."""

import re
from functools import cache, lru_cache

from extraction.numerals.words import CURRENCY
from extraction.text import units
from extraction.text.currencies import codes_by_word
from extraction.text.recipe_words import words
from extraction.text.strings import fold, plain_words

OWN_SIGN = frozenset(["EUR", "GBP", "INR", "RUB", "BRL", "CHF", "PLN"])
"""These have a sign that no other currency borrows, as pesos borrow the dollar's."""
_CURRENCY = re.compile(CURRENCY)
_LOT = re.compile(
    r"(?i)(?:\b(?:per|por|par|pro|je|cada|for)\b|/|\bx) ?(10{1,3}(?:[., ]?000)*)(?![.,]?\d| ?%)"
)
_IN_CURRENCY = re.compile(r"\b(?:in|en|em) (?:u\.?s\.? )?([^\s,.;:?)]+)")


def code_of(currency: str) -> str:
    """One name for a currency's sign, code and names."""
    return codes_by_word().get(fold(currency).rstrip("."), currency.rstrip("."))


def currencies_in(text: str) -> set[str]:
    named = {codes_by_word()[word] for word in plain_words(text) if word in codes_by_word()}
    return named | {code_of(found[0]) for found in _CURRENCY.finditer(text)}


def currency_asked(request: str) -> str:
    """The currency of "in euros". Empty if the request has none, or several."""
    named = {codes_by_word().get(found) for found in _IN_CURRENCY.findall(fold(request))} - {None}
    return str(named.pop()) if len(named) == 1 else ""


@lru_cache(maxsize=4096)
def measures_in(text: str) -> frozenset[str]:
    text = text.replace("GBp", "GBX")
    found = currencies_in(text) | {unit for _, unit in units.named_in(text)}
    for figure in re.finditer(r"^|\d(?![.,]?\d)", text):
        found |= {unit for _, unit in units.following(text[figure.end() : figure.end() + 24])}
    found |= {word.removesuffix("s") for word in plain_words(text) if word in _scales()}
    found |= {"per " + re.sub(r"\D", "", lot) for lot in _LOT.findall(text)}
    return frozenset(found | set(re.findall("[%‰]", text)))


@cache
def _scales() -> frozenset[str]:
    return words("scale") | words("minor_unit")
