"""What a finished run says about its spider. Pure."""

from collections.abc import Sequence
from statistics import median_low

RUNS_REMEMBERED = 5
_SHARP_DROP = 0.5
_TOO_FEW_TO_TELL = 4


def usual_before_drop(usable: int, earlier: Sequence[int]) -> int | None:
    """The usual number of valid questions, if `usable` is under half of it; otherwise None."""
    usual = median_low(earlier) if earlier else 0
    return usual if usual > _TOO_FEW_TO_TELL and usable < usual * _SHARP_DROP else None
