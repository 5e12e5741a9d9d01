"""Reasons not to publish a single value, however it was chosen."""

import re
from collections.abc import Iterator

from extraction.candidates.candidate import Candidate, Form
from extraction.candidates.candidate_table import is_blank
from extraction.candidates.document import Document
from extraction.candidates.quantities import unit_doubt
from extraction.checks.flaw import Flaw, Request
from extraction.checks.measures import OWN_SIGN, code_of, currencies_in, currency_asked
from extraction.checks.stock import flaws_of_stock
from extraction.numerals import Number
from extraction.schema import Unit
from extraction.text import units
from extraction.text.recipe_words import has


def flaws_of_value(candidate: Candidate, unit: Unit, request: Request, document: Document) -> Iterator[Flaw]:
    quote, number = candidate.quote, candidate.number
    if candidate.ambiguity:
        yield Flaw(ambiguity_code(candidate), candidate.ambiguity)
    if is_blank(candidate):
        yield Flaw("blank", f"{quote!r} may be a placeholder")
    yield from flaws_of_stock(candidate, document.page_text)
    if number is None:
        return
    if is_zero(number) and not has(f"{request.own_words} {candidate.caption}", "may_be_zero"):
        yield Flaw("zero", f"{quote!r} may be a placeholder for a value that had not loaded")
    if is_sentinel(number):
        yield Flaw("sentinel", f"{quote!r} may be a placeholder for a missing value")
    if number.approximate:
        yield Flaw("bound", f"{quote!r} is a bound or an estimate")
    if candidate.form is Form.SIDE:
        yield Flaw("side", f"nothing says which of the dimensions {quote!r} is")
    yield from flaws_of_unit(candidate, unit, request, document)


def flaws_of_unit(candidate: Candidate, unit: Unit, request: Request, document: Document) -> Iterator[Flaw]:
    if doubt := unit_doubt(candidate, unit, request.text):
        yield Flaw("scale", doubt)
    if _in_another_currency(candidate, request):
        yield Flaw("currency", f"{candidate.quote!r} is not in the currency that was asked for")
    if _in_another_unit(candidate, request, document):
        yield Flaw("unit", f"{candidate.quote!r} is not in the unit that was asked for")


def ambiguity_code(candidate: Candidate) -> str:
    """Settling `1.234` says nothing of `1,234`."""
    written = candidate.number.digits if candidate.number else candidate.quote
    return "ambiguous " + "".join(dict.fromkeys(mark for mark in written if mark in ".,/-"))


def is_zero(number: Number) -> bool:
    """`0,00` is what many pages show until a script fills in the real figure."""
    return number.value == 0 and (not number.digits.isdigit() or bool(number.currency))


def nines(number: Number) -> int:
    """The length of a figure that is all nines; 0 for any other."""
    digits = re.sub(r"\D", "", re.sub(r"[.,]00?$", "", number.digits))
    return len(digits) if set(digits) == {"9"} else 0


def is_sentinel(number: Number) -> bool:
    """`-999` and `9999.9`, but not a price of 999.99."""
    return nines(number) >= (3 if number.value < -99 else 7 if number.currency or number.percent else 5)


def _in_another_currency(candidate: Candidate, request: Request) -> bool:
    written = code_of(candidate.number.currency or "") if candidate.number else ""
    asked = currency_asked(request.own_words) or currency_asked(request.prompt)
    if not written or not asked or written in currencies_in(request.text):
        return False
    return written in OWN_SIGN or (written == "USD" and asked in OWN_SIGN)


def _in_another_unit(candidate: Candidate, request: Request, document: Document) -> bool:
    if candidate.line is None or candidate.form is Form.MINUTES:
        return False
    asked = units.asked_for(request.field.name, [request.field.description, request.prompt])
    if not asked:
        return False
    after = document.page_text.text[candidate.end : min(candidate.line.end, candidate.end + 30)]
    places = (candidate.column, "" if candidate.loose else candidate.label, candidate.row)
    return units.compare(asked, [units.following(after), *map(units.named_in, places)]) is False


def is_placeholder(candidate: Candidate) -> bool:
    number = candidate.number
    return is_blank(candidate) or (number is not None and (is_zero(number) or is_sentinel(number)))
