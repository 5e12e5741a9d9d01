"""How a reader does on sites that it was not fitted on: recall, accuracy, calibration and the misses."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from extraction.decision.voting import bar_after
from extraction.decision.weighing import FROM_OTHER_PARTS
from training.decision import by_case
from training.shortlist import Ranked
from training.votes import Voted, out_of_fold

_BINS = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.01)


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%} ({part:.0f}/{whole:.0f})" if whole else "-"


def recall(ranked: Sequence[Ranked]) -> Iterator[str]:
    for name in sorted({one.example.set for one in ranked}):
        own = [one for one in ranked if one.example.set == name and not one.example.absent]
        ranks = [(99 if one.rank is None else one.rank, one) for one in own]
        added = sum(rank < len(one.right) - 1 for rank, one in ranks)
        yield (
            f"{name}: candidates {share(sum(one.example.is_reachable for one in own), len(own))}, "
            f"first {share(sum(rank == 0 for rank, _ in ranks), len(own))}, "
            f"shortlist {share(sum(rank < one.listed for rank, one in ranks), len(own))}, "
            f"with up to {FROM_OTHER_PARTS} from K-Means {sum(one.right.any() for one in own)}, "
            f"or with as many of the next best {added}"
        )


def scores(ranked: Sequence[Ranked], chances: Sequence[np.ndarray], bar: float) -> Iterator[str]:
    for name in sorted({one.example.set for one in ranked}):
        own = [at for at, one in enumerate(ranked) if one.example.set == name]
        cases = by_case([ranked[at] for at in own], [chances[at] for at in own])
        fields = [right for _, marks, _ in cases for right in marks]
        published = [right for lowest, marks, _ in cases if lowest >= bar for right in marks]
        unattended = sum(lowest >= bar and all(marks) for lowest, marks, _ in cases)
        with_values = [all(marks) for _, marks, has_value in cases if has_value]
        yield (
            f"{name}: right {share(sum(fields), len(fields))}, "
            f"cases wholly right {share(sum(with_values), len(with_values))}, "
            f"unattended {share(unattended, len(with_values))}, "
            f"wrong when published {share(published.count(False), len(published))}"
        )


def calibration(confidences: Sequence[float], right: Sequence[bool]) -> Iterator[str]:
    for low, high in pairwise(_BINS):
        if inside := [pair for pair in zip(confidences, right, strict=True) if low <= pair[0] < high]:
            mean, won = np.mean([pair[0] for pair in inside]), sum(pair[1] for pair in inside)
            yield f"confidence {low} to {min(high, 1)}: mean {mean:.1%}, right {share(won, len(inside))}"


def misses(ranked: Sequence[Ranked], chances: Sequence[np.ndarray]) -> Iterator[str]:
    """The surest first, since those are the ones that get published."""
    for one, chance in sorted(zip(ranked, chances, strict=True), key=lambda pair: -pair[1].max()):
        if not one.right[best := chance.argmax()]:
            shown = [*one.weighed.passages, "absent"]
            missed = f"ranked {one.rank}" if one.example.is_reachable else "no candidate"
            right = shown[one.right.argmax()] if one.right.any() else f"{one.example.answer} ({missed})"
            yield (
                f"{one.example.set}/{one.example.case} {chance.max():.2f} "
                f"{one.weighed.pool.query.text[:170]}\n"
                f"    chose {shown[best][:190]}\n    right {right[:190]}"
            )


def model(voted: Sequence[Voted], bar: float) -> Iterator[str]:
    """What a language model does to the fields that it was asked, with its weights fitted on other folds."""
    every = list(zip(voted, out_of_fold(voted, rounds=1), out_of_fold(voted), strict=True))
    for name in [*sorted({one.ranked.example.set for one in voted}), "all"]:
        own = [row for row in every if name in ("all", row[0].ranked.example.set)]
        alone = sum(one.right[np.sum(one.rounds, axis=0).argmax()] for one, *_ in own)
        stages = zip(*(_outcomes(one, [one.chances, *after], bar) for one, *after in own), strict=True)
        yield f"{name}, {len(own)} fields, {alone} right by the model alone. " + "; ".join(
            f"{stage}: right {sum(right for right, _ in marks)}, "
            f"over the bar {sum(over for _, over in marks)}, {marks.count((False, True))} of them wrong"
            for stage, marks in zip(("Without it", "one round", "two"), stages, strict=True)
        )


def _outcomes(one: Voted, stages: Sequence[np.ndarray], bar: float) -> list[tuple[bool, bool]]:
    return [(one.right[p.argmax()], p.max() >= bar_after(one.chances, p, bar)) for p in stages]
