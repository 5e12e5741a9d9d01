"""Comparing and cutting plain strings, with no list of words."""

import re
import unicodedata

_ACCENTS = re.compile(r"[\u0300-\u036f]")
_WORD = re.compile(r"\b(?:k?m|mi|ft)2\b|[^\W\d_ºª]+|\d+|[%#°]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_JOINERS = re.compile(r"[_\-.]+")


def unaccented(text: str) -> str:
    """Lower case without accents, for comparing words."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def fold(text: str) -> str:
    """Lower case, no accents, single spaces."""
    return " ".join(unaccented(text.replace("º", " ").replace("ª", " ")).split())


def plain_words(text: str) -> list[str]:
    """The folded words and runs of digits, and the signs `%`, `#` and `°`."""
    return _WORD.findall(fold(text))


def first_words(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0]


def split_identifier(name: str) -> str:
    """`priceNow` and `price_now` as words."""
    return _JOINERS.sub(" ", _HUMP.sub(" ", name))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
