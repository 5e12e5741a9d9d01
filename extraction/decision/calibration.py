"""From the opinions on a field's choices to the probability that the best of them is right.

The opinions are added up in log odds. A logistic model then corrects the winner's share by how such winners
fared on sites that the other models had not been fitted on.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit, softmax

from extraction.decision import other_fields
from extraction.ranking.matching import Matches
from extraction.ranking.places import Zone
from extraction.ranking.shortlist import RankedValue
from extraction.ranking.signals import scaled
from extraction.schema import Kind

SUPPORT = 4
_KINDS = (Kind.DATE, Kind.TEXT, Kind.BOOLEAN, Kind.ANY)


@dataclass(frozen=True)
class Opinions:
    """Each array has an entry for each choice, and a last one for "absent"."""

    shortlist: np.ndarray
    """Probabilities."""
    support: np.ndarray
    """For each, what `support` gives."""
    kind: Kind
    is_column: bool
    candidates: int
    """Among few, "absent" is seldom a value that was overlooked."""
    other_script: bool = False
    """Whether only one of request and page is in Latin letters. Names then go unmatched."""
    encoder: np.ndarray | None = None
    """Log odds against "absent"."""
    others: np.ndarray | None = None
    """What `other_fields.terms` gives."""

    @cached_property
    def terms(self) -> np.ndarray:
        """For each, what is blended."""
        count = len(self.shortlist)
        encoder = np.zeros(count) if self.encoder is None else self.encoder
        beside = np.zeros((count, other_fields.TERMS)) if self.others is None else self.others
        absent = np.arange(count) == count - 1
        own = [
            np.log(self.shortlist + 1e-7),
            encoder,
            absent,
            absent * self.other_script,
            np.tanh(encoder / 2),
        ]
        return np.column_stack([*own, beside])


@dataclass(frozen=True)
class Calibration:
    blend: list[float]
    """The weights of `Opinions.terms`."""
    weights: list[float]
    """Of `features`."""
    bar: float
    """The least confidence that is published."""

    def chances(self, opinions: Opinions) -> np.ndarray:
        """Each choice's probability. They sum to less than 1, since the answer may be none of them."""
        shares = self.shares(opinions)
        confidence = float(expit(features(opinions, shares) @ self.weights))
        best = int(shares.argmax())
        chances = np.minimum(
            shares * min(1, (1 - confidence) / max(1 - shares[best], 1e-9)), confidence * 0.99
        )
        chances[best] = confidence
        return chances

    def shares(self, opinions: Opinions) -> np.ndarray:
        return np.asarray(softmax(opinions.terms @ self.blend))


def features(opinions: Opinions, shares: np.ndarray) -> np.ndarray:
    best = int(shares.argmax())
    absent = best == len(shares) - 1
    odds, first = (float(logit(np.clip(p[best], 1e-4, 1 - 1e-4))) / 4 for p in (shares, opinions.shortlist))
    encoder = np.zeros(len(shares)) if opinions.encoder is None else opinions.encoder / 4
    lead = encoder[best] - np.delete(encoder, best).max(initial=-2)
    kinds = [opinions.kind is kind for kind in _KINDS]
    own = [odds, first, encoder[best], np.tanh(lead), absent, absent * odds, opinions.is_column]
    size = scaled(opinions.candidates, 500)
    own += [size, size * odds, size * absent, min(encoder[best], 0), opinions.other_script * absent]
    *met, unmet = opinions.support[best]
    unmet *= not opinions.is_column  # Its request has the other columns' words too.
    return np.array(
        [1, *own, *kinds, *met, unmet, size * unmet, *opinions.terms[best, -other_fields.TERMS :]], float
    )


def support(matches: Matches, choices: list[RankedValue]) -> np.ndarray:
    """How well each choice has the key's words, and the worst met of the request's names and of its words."""
    roles = matches.roles.astype(float)
    own = roles[:, :4].max(axis=1) * roles[:, matches.WRITTEN]
    naming = (own * roles[:, [matches.NUMBER, matches.CAPITALISED]].max(axis=1)) > 0
    telling = own > roles[:, matches.FILLER]
    on_page = roles[:, [matches.SUBJECT_SPELLING, matches.SUBJECT_MEANING]].max(axis=1)
    rows = []
    for choice in choices:
        near = matches.words[choice.place][:, : 2 * len(Zone)].max(axis=1) / 255
        unmet = [np.maximum(near, on_page)[words].min(initial=1) - 1 for words in (naming, telling)]
        rows.append([(near * roles[:, 0]).max(), matches.overlap[choice.place], *unmet])
    return np.array([*rows, np.zeros(SUPPORT)], float)
