"""Which of a list's records a prompt asks for: all, "the top three", "the last five", "the two cheapest"."""

import re

from extraction.query.field_query import FieldQuery
from extraction.query.grammar import COUNTS, says
from extraction.text.strings import fold, split_identifier

_COUNT = rf"(?P<count>\d{{1,3}}(?![.,:/%]\d| ?%)|{'|'.join(COUNTS)})"
_ARTICLE = r"(?:the|los|las|os|as|i|gli|le|les|die|all|sus|its)"
_MORE = r"(?:most|mas|mais|piu|plus)"
# The first order whose words fit is meant, so the more particular come first.
_ORDERS = {
    "newest": rf"latest|newest|neuesten|{_MORE} (?:recien|recen|nuev)\w+",
    "last": r"last|bottom|ultim[oaie]s?|dernier(?:e?s)|letzten",
    "cheapest": rf"cheapest|gunstigsten|billigsten|{_MORE} (?:barat|economic)\w+|moins cher\w*",
    "dearest": rf"teuersten|{_MORE} (?:expensive|car[oaie]s?|cher\w*)",
    "lowest": rf"lowest|smallest|least|fewest|worst|menos|menor(?:es)?|peores|{_MORE} (?:baj|peque)\w+",
    "highest": rf"{_MORE}|(?:high|larg|bigg|great|long|tall|rich)est|best|m[ae][yij]or(?:es)?|melhores",
    "first": r"top|first|primer[oa]s|primeir[oa]s|prim[ie]|premier(?:e?s)|ersten|principales",
}
_TIME = re.compile(r" (?:h|hours?|horas|days?|dias|weeks?|semanas|months?|meses|years?|anos|jours|tage)\b")
_EVERY = re.compile(r"\b(?:all|every|each|tod[oa]s|cada|tutt[ie]|tous|toutes|alle)\b")

Rows = tuple[int | None, str, bool]
"""How many, in which order, and whether they count days or months: the start of a `Selection`."""


def rows_asked(query: FieldQuery) -> Rows:
    field = query.field
    own = _parse(f"{query.clause}; {field.description}; {split_identifier(field.name)}")
    whole = _parse(query.prompt)
    if whole[1] and not own[1] and own[0] in (None, whole[0]) and not _EVERY.search(fold(query.clause)):
        return whole
    if not own[1] and (most := field.limit("maxItems")):
        return int(most), "first", False
    return own


def sets_a_condition(query: FieldQuery) -> bool:
    """Whether the prompt chooses or sorts rows in some way that is not understood."""
    _, order, of_time = rows_asked(query)
    compares = says(query.prompt, "comparisons") and any(map(str.isdigit, query.prompt))
    return (compares and (not order or of_time)) or says(query.prompt, "filters")


def is_of_price(superlative: str) -> bool:
    return bool(re.search(rf"\b(?:{_ORDERS['cheapest']}|{_ORDERS['dearest']}|dearest)\b", fold(superlative)))


def _parse(text: str) -> Rows:
    text = re.sub(r"(?<=top)(?=\d)", " ", fold(text))
    for order, words in _ORDERS.items():
        patterns = [rf"\b{_COUNT} (?:{words})\b"]
        if order in ("first", "last", "newest"):
            patterns.append(rf"\b(?:{words})[ -]{_COUNT}\b")
        if order not in ("first", "last"):
            patterns.append(rf"(?:^|\b(?:{_ARTICLE}|top) ){_COUNT} (?:\w+ ){{1,4}}(?:{words})\b")
        if match := next(filter(None, (re.search(pattern, text) for pattern in patterns)), None):
            return _count(match), order, bool(_TIME.match(text, match.end()))
    if match := re.search(rf"(?:^|\b(?:{_ARTICLE}|next|proxim[oa]s) ){_COUNT} [a-z]", text):
        return _count(match), "", bool(_TIME.match(text, match.end("count")))
    return None, "", False


def _count(match: re.Match[str]) -> int:
    word = match["count"]
    return int(word) if word.isdigit() else COUNTS[word]
