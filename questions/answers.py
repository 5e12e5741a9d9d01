"""Pure decisions about answers: whether two are the same, and whether a guess is close enough."""

import hashlib
import json
from decimal import Decimal
from fractions import Fraction

from questions.validation import Draft


def fingerprint(draft: Draft) -> str:
    """Equal for equal answers. Option order, letter case, tolerance and source are no part of an answer."""
    return hashlib.sha256(json.dumps(_essence(draft)).encode()).hexdigest()


def same_answer(one: Draft, other: Draft) -> bool:
    return _essence(one) == _essence(other)


def within_tolerance(guess: Decimal, correct_value: float, tolerance_percent: float) -> bool:
    """Both ends count. Exact arithmetic, because in floats 1.05 is not within 5% of 1."""
    right = Fraction(str(correct_value))
    return abs(Fraction(guess) - right) * 100 <= right * Fraction(str(tolerance_percent))


def _essence(draft: Draft) -> tuple[object, ...]:
    if draft.type == "NUMERIC":
        return float(draft.correct_value or 0), draft.unit.casefold()
    return tuple(sorted((option.text.casefold(), option.is_correct) for option in draft.options))
