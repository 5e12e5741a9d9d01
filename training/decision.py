"""Fit how the opinions are blended, what their winner's confidence is, and the bar for publishing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.cases import FOLDS, SETS, equal, fold_of
from extraction.decision.calibration import Calibration, features
from extraction.decision.weighing import side_by_side
from extraction.ranking.embeddings import WIDTH
from extraction.ranking.places import Zone
from training import choice_model
from training.examples import CALIBRATED, PageExamples
from training.shortlist import Ranked

WRONG_WHEN_PUBLISHED = 0.015
"""What the bar allows on the training sites, where each opinion came from a weaker model than is shipped."""
_LOWEST_BAR = 0.86
"""The corpus is mostly of easier pages than users watch, and would allow a lower one."""


def real(ranked: Iterable[Ranked]) -> list[Ranked]:
    """Where no candidate has the answer that a model gave, it is mostly the label that is at fault."""
    marked = (_as_published(one) for one in ranked if one.example.set in CALIBRATED)
    return [
        one
        for one in marked
        if one.example.is_reachable or one.example.set not in ("more", "written", "plain")
    ]


def _as_published(one: Ranked) -> Ranked:
    """A text that has several spellings is published as its likeliest place has it."""
    places = one.weighed.pool.places
    spelled = [equal(places.text(at, Zone.VALUE), one.example.answer) for at in range(len(places))]
    return replace(one, right=one.right | np.array([*spelled, False]))


def fit(ranked: Sequence[Ranked]) -> Calibration:
    """The bar is set on confidences that were themselves fitted on other sites."""
    return replace(_fit(ranked), bar=bar_for(ranked, out_of_fold(ranked)))


def with_other_fields(ranked: Sequence[Ranked]) -> list[Ranked]:
    alone, found = _blended(ranked), []
    requests: dict[tuple[str, str], list[Ranked]] = defaultdict(list)
    for one in ranked:
        requests[one.example.set, one.example.case].append(one)
    for fields in requests.values():
        weighed = side_by_side([one.weighed for one in fields], alone)
        found += [replace(one, weighed=own) for one, own in zip(fields, weighed, strict=True)]
    return found


def out_of_fold(ranked: Sequence[Ranked]) -> list[np.ndarray]:
    folds = [_fit([one for one in ranked if fold_of(one.example.site) != fold]) for fold in range(FOLDS)]
    return [folds[fold_of(one.example.site)].chances(one.weighed.opinions) for one in ranked]


def _blended(ranked: Sequence[Ranked]) -> Calibration:
    fields = [(one.weighed.opinions.terms, one.right) for one in ranked if one.right.any()]
    return Calibration(choice_model.fit(fields, np.zeros(fields[0][0].shape[1])).tolist(), [], 1.0)


def _fit(ranked: Sequence[Ranked]) -> Calibration:
    blended = _blended(ranked)
    shares = [blended.shares(one.weighed.opinions) for one in ranked]
    rows = [features(one.weighed.opinions, share) for one, share in zip(ranked, shares, strict=True)]
    won = [one.right[share.argmax()] for one, share in zip(ranked, shares, strict=True)]
    model = LogisticRegression(C=2, fit_intercept=False, max_iter=500).fit(rows, won)
    return replace(blended, weights=model.coef_[0].tolist())


def by_case(ranked: Sequence[Ranked], chances: Sequence[np.ndarray]) -> list[tuple[float, list[bool], bool]]:
    """For each case its lowest confidence, which of its fields are right, and whether it has a value."""
    found: dict[str, list[tuple[Ranked, np.ndarray]]] = defaultdict(list)
    for one, chance in zip(ranked, chances, strict=True):
        found[f"{one.example.set}/{one.example.case}"].append((one, chance))
    cases = []
    for parts in found.values():
        fields: dict[str, bool] = {}
        for one, chance in parts:
            fields[one.example.field] = fields.get(one.example.field, True) and bool(
                one.right[chance.argmax()]
            )
        # A reading with no value at all is never published.
        is_empty = all(chance.argmax() == len(chance) - 1 for _, chance in parts)
        lowest = 0.0 if is_empty else min(float(chance.max()) for _, chance in parts)
        cases.append((lowest, list(fields.values()), not all(one.example.absent for one, _ in parts)))
    return cases


def bar_for(ranked: Sequence[Ranked], chances: Sequence[np.ndarray]) -> float:
    """The lowest at which few enough published fields are wrong, of the corpus: its labels were checked."""
    bar, published, wrong = 0.99, 0, 0
    own = [at for at, one in enumerate(ranked) if one.example.set in SETS]
    cases = by_case([ranked[at] for at in own], [chances[at] for at in own])
    for lowest, fields, _ in sorted(cases, reverse=True):
        published, wrong = published + len(fields), wrong + fields.count(False)
        if wrong <= WRONG_WHEN_PUBLISHED * published:
            bar = max(lowest, _LOWEST_BAR)
    return round(bar, 3)


def notice_weights(pages: Iterable[PageExamples]) -> list[float]:
    short = [(page.notice_features, page.is_notice) for page in pages if page.notice_features is not None]
    rows, labels = zip(*short, strict=True)
    # The few signals are known to matter, so they are held back less than the many words.
    scale = np.where(np.arange(len(rows[0])) < len(rows[0]) - WIDTH, 5, 1)
    model = LogisticRegression(C=20, fit_intercept=False, max_iter=1000).fit(np.array(rows) * scale, labels)
    return [round(weight, 4) for weight in (model.coef_[0] * scale).tolist()]
