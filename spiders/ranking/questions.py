"""From one measure's figures to questions that are fair by construction. Pure."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal
from itertools import pairwise
from typing import Any

from spiders.ranking.declaration import Measure
from spiders.ranking.spanish import Subject, fill, fold


@dataclass(frozen=True)
class Figure:
    subject: Subject
    value: Decimal
    step: Decimal = Decimal(0)  # What the page rounded to: 100,000 for "26.9M", 0 for a plain count.


def ask(
    measure: Measure, figures: Iterable[Figure], fields: Mapping[str, object]
) -> Iterator[dict[str, Any]]:
    """Yield the fields of each question: at most one NUMERIC and one BINARY for each figure."""
    usable = _unambiguous(figures)
    if measure.numeric:
        for figure in usable:
            yield {
                "text": fill(measure.numeric, {**fields, "name": figure.subject}),
                "type": "NUMERIC",
                "correct_value": _plain(figure.value),
                "unit": fill(measure.unit, fields),
                "tolerance_percent": _plain(_tolerance_percent(measure, figure)),
            }
    if measure.binary:
        kinds = [
            [f for f in usable if f.subject.kind == kind] for kind in sorted({f.subject.kind for f in usable})
        ]
        for a, b in (pair for alike in kinds for pair in _pairs(alike, salt=measure.binary)):
            if _far_apart(measure, a, b):
                first_wins = (a.value > b.value) != measure.lower_wins
                yield {
                    "text": fill(measure.binary, {**fields, "a": a.subject, "b": b.subject}),
                    "type": "BINARY",
                    "options": [
                        {"text": a.subject.option, "is_correct": first_wins},
                        {"text": b.subject.option, "is_correct": not first_wins},
                    ],
                }


def ask_which(template: str, answers: Mapping[Subject, str]) -> Iterator[dict[str, Any]]:
    """For each subject, a BINARY between its own answer and that of its neighbour on the ring."""
    # "Ciudad de Guatemala" would answer for itself, and would be no rival for another country's capital.
    fair = [subject for subject, answer in answers.items() if not _stems(subject.name) & _stems(answer)]
    ring = sorted(fair, key=lambda subject: _hash(template, subject.option))
    for subject, neighbour in zip(ring, ring[1:] + ring[:1], strict=True):
        right, wrong = answers[subject], answers[neighbour]
        if fold(right) != fold(wrong):
            a, b = sorted([right, wrong], key=lambda answer: _hash(template, subject.option, answer))
            yield {
                "text": fill(template, {"name": subject, "a": a, "b": b}),
                "type": "BINARY",
                "options": [{"text": answer, "is_correct": answer == right} for answer in (a, b)],
            }


def _stems(name: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w{4,}", fold(name))}


def _unambiguous(figures: Iterable[Figure]) -> list[Figure]:
    """One figure for each subject. A name with two values has no one right answer, so it goes."""
    by_name: dict[str, list[Figure]] = {}
    for figure in figures:
        by_name.setdefault(fold(figure.subject.option), []).append(figure)
    agreed = (same[0] for same in by_name.values() if len({figure.value for figure in same}) == 1)
    return [figure for figure in agreed if figure.value > 0]


def _pairs(figures: list[Figure], salt: str) -> Iterator[tuple[Figure, Figure]]:
    """Pair each subject with its neighbour on a ring ordered by a hash of the names.

    Values and row order play no part, so who comes first says nothing of the answer, the pairs
    survive a change in the ranking, and a row that comes or goes touches only its two neighbours.
    """
    ring = sorted(figures, key=lambda figure: _hash(salt, figure.subject.option))
    neighbours = list(pairwise(ring))
    if len(ring) > 2:
        neighbours.append((ring[0], ring[-1]))
    for a, b in neighbours:
        # A second hash, or a player would learn that whoever came first once comes second next.
        yield (a, b) if _hash(salt, a.subject.option, b.subject.option)[0] % 2 else (b, a)


def _hash(*parts: str) -> bytes:
    return hashlib.sha256("\n".join(parts).encode()).digest()


def _margin(measure: Measure, value: Decimal) -> Decimal:
    if measure.tolerance is not None:
        return Decimal(str(measure.tolerance))
    return value * Decimal(str(measure.tolerance_percent)) / 100


def _far_apart(measure: Measure, a: Figure, b: Figure) -> bool:
    return abs(a.value - b.value) > max(a.step, b.step, _margin(measure, max(a.value, b.value)))


def _tolerance_percent(measure: Measure, figure: Figure) -> Decimal:
    """Never tighter than the page's own rounding: "2M" may be anything from 1.5 to 2.5 million."""
    margin = max(_margin(measure, figure.value), figure.step / 2)
    percent = (margin * 100 / figure.value).quantize(Decimal("0.01"), rounding=ROUND_UP)
    return min(percent, Decimal(100))


def _plain(number: Decimal) -> int | float:
    """The specification's item holds plain numbers; whole ones keep every digit."""
    return int(number) if number == number.to_integral_value() else float(number)
