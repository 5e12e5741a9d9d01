"""Gather the opinions on one field: the shortlist's, and then the encoder's."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from extraction.compression.kmeans import from_other_parts
from extraction.decision import other_fields
from extraction.decision.calibration import SUPPORT, Calibration, Opinions, support
from extraction.ranking.embeddings import Embeddings
from extraction.ranking.encoder import Encoder
from extraction.ranking.matching import Matches
from extraction.ranking.passages import passage
from extraction.ranking.pools import Pool
from extraction.ranking.shortlist import RankedValue, Ranking

_SURE_SHORTLIST, _ALIKE = 0.9, 0.4
FROM_OTHER_PARTS = 2


@dataclass(frozen=True)
class Weighed:
    """A field's choices, and what is thought of them so far."""

    pool: Pool
    choices: list[RankedValue]
    opinions: Opinions
    from_other_parts: Sequence[RankedValue] = ()
    """Those of the choices that K-Means brought."""

    @classmethod
    def of(cls, pool: Pool, matches: Matches | None, ranking: Ranking, embeddings: Embeddings) -> Self:
        choices = ranking.shortlist
        hesitates = choices and max(choices[0].chance, ranking.absent) < _SURE_SHORTLIST
        others = from_other_parts(pool.places, ranking, embeddings)[:FROM_OTHER_PARTS] if hesitates else []
        choices += others
        opinions = Opinions(
            np.array([*(choice.chance for choice in choices), ranking.absent]),
            support(matches, choices) if matches else np.zeros((1, SUPPORT)),
            pool.query.field.kind,
            bool(pool.query.within),
            len(pool.places),
            _is_latin(pool.query.prompt) != _is_latin(" ".join(passage(pool, c.place) for c in choices)),
        )
        return cls(pool, choices, opinions, others)

    @property
    def passages(self) -> list[str]:
        return [passage(self.pool, choice.place) for choice in self.choices]

    def reranked(self, encoder: Encoder) -> Self:
        return self.with_opinion(encoder=np.append(encoder.scores(self.pool.query.text, self.passages), 0))

    def with_opinion(self, **opinion: Any) -> Self:
        return replace(self, opinions=replace(self.opinions, **opinion))

    def is_unsupported(self, at: int) -> bool:
        """Whether a choice leads only for want of a rival: the encoder rejects it, and so do its labels."""
        encoder, key_match = self.opinions.encoder, self.opinions.support[at, 0]
        return bool((encoder is None or encoder[at] < 0) and key_match < _ALIKE)


def side_by_side(fields: Sequence[Weighed], calibration: Calibration) -> list[Weighed]:
    """The fields of one request, each with what the others' likely choices say of its own."""
    places = [one.pool.places.only([choice.place for choice in one.choices]) for one in fields]
    shares = [calibration.shares(replace(one.opinions, others=None)) for one in fields]
    found = other_fields.terms(places, shares)
    return [one.with_opinion(others=terms) for one, terms in zip(fields, found, strict=True)]


def _is_latin(text: str) -> bool:
    latin = [unicodedata.name(letter, "").startswith("LATIN") for letter in text if letter.isalpha()]
    return 2 * sum(latin) >= len(latin)
