"""What fitted models are poor at, and a comparison settles: a rate's side and direction, a struck date."""

import re
from collections.abc import Sequence

from extraction.candidates.candidate import Candidate
from extraction.candidates.document import Document
from extraction.query.field_query import FieldQuery
from extraction.query.grammar import WORDS, currencies_in, currency_codes
from extraction.schema import Kind
from extraction.text.strings import plain_words, word_set

_OPPOSITES = [[words.split() for words in WORDS["crossed"][family].values()] for family in ("side", "means")]
_ONE = word_set("1 one un una um uma une ein einen per por")
_PAIR = re.compile(r"\b([A-Z]{3}) ?/ ?([A-Z]{3})\b")
_LEAD = 150


def contradiction(query: FieldQuery, candidate: Candidate, document: Document) -> str:
    if candidate.kind is Kind.DATE and candidate.struck:
        return f"{candidate.quote!r} is struck out"
    if candidate.kind is not Kind.NUMBER:
        return ""
    request = set(plain_words(f"{query.clause} {query.shared} {' '.join(query.name)}"))
    for sides in _OPPOSITES:
        asked, found = [not request.isdisjoint(side) for side in sides], _sides(candidate, sides)
        if sum(asked) == sum(found) == 1 and asked != found:
            return (
                f"{candidate.quote!r} is labelled {candidate.caption!r}, the opposite of what was asked for"
            )
    return _direction(query, candidate, document)


def unnamed_side(query: FieldQuery, candidate: Candidate, rivals: Sequence[Candidate]) -> str:
    """Where a row has both sides of a rate and the request names neither, no opinion can tell."""
    request = plain_words(f"{query.prompt} {query.field.description} {' '.join(query.name)}")
    for sides in _OPPOSITES:
        if any(word.startswith(tuple(side)) for side in sides for word in request):
            continue
        own = _sides(candidate, sides)
        for rival in rivals if sum(own) == 1 else ():
            if rival.row == candidate.row and _sides(rival, sides) == own[::-1]:
                return f"it may be {candidate.caption!r} or {rival.caption!r}, and the prompt names neither"
    return ""


def _sides(candidate: Candidate, sides: list[list[str]]) -> list[bool]:
    labels = set(plain_words(f"{candidate.label} {candidate.column}"))
    return [not labels.isdisjoint(side) for side in sides]


def _direction(query: FieldQuery, candidate: Candidate, document: Document) -> str:
    own = f"{candidate.row} {candidate.label}"
    pairs = {pair for pair in _PAIR.findall(f"{own} {candidate.column}") if set(pair) <= currency_codes()}
    asked_pairs = set(_PAIR.findall(query.clause))
    reversed_pair = not pairs & asked_pairs and any((base, quote) in asked_pairs for quote, base in pairs)
    start = candidate.records[0].group.span[0] if candidate.records else candidate.start
    stated = _bases(f"{document.page_text.text[max(0, start - _LEAD) : start]} {candidate.column}")
    asked, named = _bases(query.clause), {code for _, code in _currencies(own)}
    other_base = stated and asked & named and not asked & (stated | _bases(own))
    return f"{candidate.quote!r} is quoted the other way round" if reversed_pair or other_base else ""


def _bases(text: str) -> set[str]:
    """The currencies of which a text counts one: the euro in "per euro" and in "for 1 EUR"."""
    words = plain_words(text)
    return {code for at, code in _currencies(text) if at and words[at - 1] in _ONE}


def _currencies(text: str) -> list[tuple[int, str]]:
    words = plain_words(text)
    codes = [(at, word.upper()) for at, word in enumerate(words) if word.upper() in currency_codes()]
    return [(at, code) for at, code in codes if code in text] + [(at, c) for at, _, c in currencies_in(words)]
