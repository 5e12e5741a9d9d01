"""Text as the words by which a request and a page are compared.

Dates, numbers and currencies are also given in one spelling, so that `15/03/2024` meets "15 de marzo" and
`COP` meets "peso colombiano". Every other likeness is left to the embeddings.
"""

import re
from functools import lru_cache

from babel import Locale

from extraction.query.grammar import currencies_in, currency_codes
from extraction.text.dates import find_dates
from extraction.text.strings import unaccented

_WORD = re.compile(r"\d+(?:[.,'’]\d+)*|[^\W\d_]+|[%$€£¥°#@/]")
_GROUPED = re.compile(r"\d{1,3}(?:[.,'’]\d{3})+")
_DATE_LIKE = re.compile(r"(?:19|20)\d\d|\d[/.-]\d\d?[/.-]\d")
_ENGLISH = Locale("en")
_MONTHS, _WEEKDAYS = _ENGLISH.months["format"]["wide"], _ENGLISH.days["format"]["wide"]
_SIGNS = {"€": "EUR", "£": "GBP"}


@lru_cache(maxsize=1 << 15)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and in order, each once; then the other spellings."""
    written = _WORD.findall(text)
    words = [_number(word) if word[0].isdigit() else word.lower() for word in written]
    codes = [_SIGNS.get(word, word) for word in written if word in currency_codes() or word in _SIGNS]
    if len(words) < 30:
        codes += [code for *_, code in currencies_in([unaccented(word) for word in words])]
    for code in codes:
        words += spelled_out(code)
    for found in find_dates(text) if _DATE_LIKE.search(text) else ():
        for day in filter(None, (found.value, found.alternative)):
            spelled = (day.isoformat(), day.day, _MONTHS[day.month], day.year, _WEEKDAYS[day.weekday()])
            words += [str(part).lower() for part in spelled]
    if 1 < len(written) < 5 and len(initials := [word[0] for word in written if len(word) > 3]) > 1:
        words.append("".join(initials).lower())
    return tuple(dict.fromkeys(words))


@lru_cache(maxsize=512)
def spelled_out(code: str) -> tuple[str, ...]:
    """A currency's code, its English name, and its country, by which some tables list it."""
    names = f"{code} {_ENGLISH.currencies.get(code, '')} {_ENGLISH.territories.get(code[:2], '')}"
    return tuple(dict.fromkeys(_WORD.findall(names.lower())))


def _number(written: str) -> str:
    if _GROUPED.fullmatch(written):
        return re.sub(r"\D", "", written)
    return written.replace(",", ".") if not written.isdigit() else written.lstrip("0") or "0"
