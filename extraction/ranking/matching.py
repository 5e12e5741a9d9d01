"""How each word of a request matches each text round each candidate: the input of the shortlist's network."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from extraction.query.field_query import FieldQuery
from extraction.query.grammar import FILLERS
from extraction.query.words import words_of
from extraction.ranking.embeddings import Embeddings, spelling_similarity, trigrams
from extraction.ranking.places import TAG_BUCKETS, PageTexts, Places, Zone
from extraction.ranking.signals import PROMINENT
from extraction.schema import Kind
from extraction.text.strings import unaccented

MAX_WORDS = 24
ROLES, OVERALL, REQUEST = 20, 39, len(Kind) + 6
_NAMING = (Zone.LABEL, Zone.ROW, Zone.COLUMN, Zone.SECTION, Zone.AFTER, Zone.MARKUP)
_CLOSE = [*_NAMING, Zone.BEFORE]
_WITHIN_RANGE = 0.7
_FEW = 10
"""A word that all of fewer candidates than this have near them is not therefore a common one."""
MEASURES = 3
# "Venta" is nearly as like "buy" as it is like "sell". What tells is which of the columns it is most like.
_LEADING = (255 * np.exp(-np.arange(256) / 15)).astype(np.uint8)
_NO_MATCH = 30
SENSE_TAGS = 2 * 4096
_TAGGED = {
    Zone.LABEL: (3, 0),
    Zone.COLUMN: (3, 0),
    Zone.AFTER: (1, 1),
    Zone.MARKUP: (3, 1),
    Zone.VALUE: (1, 1),
}
"""How many of a zone's words give their sense as a tag, and from which half of `SENSE_TAGS`."""


@dataclass(frozen=True)
class Matches:
    """For C candidates and T words of the request."""

    words: np.ndarray
    """C × T × `MEASURES` for each zone, in 255ths: its match by spelling, by meaning, and beside the best."""
    roles: np.ndarray
    """T × `ROLES`: where in the request each word stands, and how it stands on the page."""
    vectors: np.ndarray
    """T × the embeddings' width."""
    signals: np.ndarray
    """The places' own, and then `OVERALL` more that compare them with the whole request."""
    tags: np.ndarray
    request: np.ndarray

    FILLER, NUMBER, CAPITALISED, WRITTEN, SUBJECT_SPELLING, SUBJECT_MEANING = 7, 8, 9, 11, 16, 17
    """Columns of `roles`."""

    def only(self, kept: np.ndarray) -> "Matches":
        return replace(self, words=self.words[kept], signals=self.signals[kept], tags=self.tags[kept])

    @property
    def overlap(self) -> np.ndarray:
        """A rough measure of how well each candidate matches."""
        return self.signals[:, -1]

    @property
    def prominence(self) -> np.ndarray:
        """A rough measure of how much each candidate stands out, whatever is asked."""
        return self.signals[:, PROMINENT].sum(axis=1)


class PageWords:
    """The words of a page's zones. Make it once every candidate has its `Places`."""

    def __init__(self, page: PageTexts, embeddings: Embeddings) -> None:
        self._embeddings = embeddings
        numbers: dict[str, int] = {" ": 0}
        rows = [[numbers.setdefault(w, len(numbers)) for w in words_of(text)] or [0] for text in page.zones]
        self._subject = [numbers.setdefault(word, len(numbers)) for word in words_of(page.subject)] or [0]
        self._lengths = np.array([len(row) for row in rows])
        self._flat = np.fromiter((number for row in rows for number in row), np.int32)
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._numbers, self._whole = numbers, unaccented(page.whole)
        self._trigrams, self._vectors = trigrams(list(numbers)), embeddings.vectors(list(numbers))
        self._vectors[0] = 0
        self._content = np.array([len(word) > 1 and unaccented(word) not in FILLERS for word in numbers])
        senses = [next(iter(embeddings.senses(word)), -1) for word in numbers]
        known = [[senses[number] for number in row if senses[number] >= 0] for row in rows]
        self._senses = np.array([[*own, -1, -1, -1][:3] for own in known], np.int16)
        self._amounts = np.array([_amount(word) for word in numbers])

    def match(self, query: FieldQuery, places: Places) -> Matches | None:
        if not len(places):
            return None
        words, roles = _request_words(query, self._embeddings)
        vectors = self._embeddings.vectors(words)
        spelling = spelling_similarity(trigrams(words), self._trigrams)
        meaning = np.clip(vectors @ self._vectors.T, 0, 1)
        alike = np.maximum(spelling**2, meaning)
        used, zones = np.unique(places.zones, return_inverse=True)
        zones = zones.reshape(places.zones.shape)
        lengths = self._lengths[used]
        starts = np.cumsum(lengths) - lengths
        flat = self._flat[np.repeat(self._starts[used] - starts, lengths) + np.arange(lengths.sum())]

        def by_text(scores: np.ndarray) -> np.ndarray:
            return (np.maximum.reduceat(scores, starts, axis=1).T * 255).astype(np.uint8)

        spelled = by_text(np.maximum(spelling[:, flat], self._in_ranges(words, flat, lengths)))
        matched = np.concatenate([spelled[zones], by_text(meaning[:, flat])[zones]], axis=1).transpose(
            0, 2, 1
        )
        either = by_text(alike[:, flat])[zones]
        leading = _LEADING[either.max(axis=0) - either] * (either > _NO_MATCH)
        close = either[:, _CLOSE].max(axis=1) / 255
        share = (close > 0.6).sum(axis=0) / max(len(close), _FEW)
        on_page = [
            close.max(axis=0),
            np.sqrt(share),
            1 / (1 + (close > 0.6).sum(axis=0) / 4),
            spelling[:, self._subject].max(axis=1),
            meaning[:, self._subject].max(axis=1),
            alike.max(axis=1),
            [unaccented(word) in self._whole for word in words],
        ]
        own = roles[:, :4].max(axis=1)
        weights = (0.3 + own + roles[:, 0]) * (1 - roles[:, 7]) * (1 - share)
        overlap = close**2 @ weights / max(weights.sum(), 0.1)
        overall = [
            *self._explained(alike * (0.6 + 0.4 * own[:, None]), flat, starts, zones),
            *self._in_order(query, flat, starts, zones),
            (close * roles[:, 0]).max(axis=1),
            close @ roles[:, 0] / max(roles[:, 0].sum(), 1),
            *_coverage(close, either, alike[:, self._subject].max(axis=1), weights, roles),
            overlap - overlap.max(),
            overlap,
        ]
        return Matches(
            np.concatenate([matched, leading.transpose(0, 2, 1)], axis=2),
            np.column_stack([roles, *on_page]).astype(np.float16),
            vectors.astype(np.float16),
            np.column_stack([places.signals, *overall]).astype(np.float16),
            np.column_stack([places.tags, *self._sense_tags(places)]).astype(np.int16),
            _request(query, self._embeddings.has_model),
        )

    def _sense_tags(self, places: Places) -> Iterator[np.ndarray]:
        """What a label means tells on its own: a "change" or a "unit" is seldom the figure that is wanted."""
        for zone, (count, half) in _TAGGED.items():
            senses = self._senses[places.zones[:, zone], :count]
            yield np.where(senses < 0, 0, TAG_BUCKETS + 2 * senses % SENSE_TAGS + half)

    def _in_ranges(self, words: list[str], flat: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """A number in the request matches a short text's two numbers that it lies between."""
        asked = np.array([_amount(word) for word in words])[:, None]
        found = np.zeros((len(words), len(flat)), np.float32)
        if not np.isnan(asked).all():
            amounts, text = self._amounts[flat], np.repeat(np.arange(len(lengths)), lengths)
            at = np.flatnonzero(~np.isnan(amounts) & (lengths[text] < 10))
            low, high = at[:-1], at[1:]
            inside = (text[low] == text[high]) & (amounts[low] < asked) & (asked < amounts[high])
            found[:, low] = inside * _WITHIN_RANGE
        return found

    def _explained(
        self, alike: np.ndarray, flat: np.ndarray, starts: np.ndarray, zones: np.ndarray
    ) -> list[np.ndarray]:
        """How much of each label the request accounts for: a word left over may name something else."""
        best, content = alike.max(axis=0)[flat], self._content[flat]
        count = np.add.reduceat(content.astype(np.float32), starts)
        mean = np.add.reduceat(best * content, starts) / np.maximum(count, 1)
        left_over = np.maximum.reduceat((1 - best) * content, starts)
        measures = (mean, left_over, np.log1p(count) / 2)
        return [measure[zones[:, zone]] for zone in (*_NAMING, Zone.VALUE) for measure in measures]

    def _in_order(
        self, query: FieldQuery, flat: np.ndarray, starts: np.ndarray, zones: np.ndarray
    ) -> list[np.ndarray]:
        """How many of the request's pairs of words stand near by, in its order and the other way round."""
        asked = [self._numbers.get(word, -1) for word in words_of(f"{query.clause} {query.shared}")]
        asked = [number for number in asked if number < 0 or self._content[number]]
        pairs = np.array([pair for pair in pairwise(asked) if min(pair) >= 0], np.int64).reshape(-1, 2)
        at = np.flatnonzero(self._content[flat])
        text = np.searchsorted(starts, at, "right") - 1
        codes = flat[at[:-1]].astype(np.int64) << 32 | flat[at[1:]]
        found = []
        for one, other in (pairs.T, pairs.T[::-1]):
            hits = np.isin(codes, one << 32 | other) & (text[:-1] == text[1:])
            counts = np.minimum(np.bincount(text[:-1][hits], minlength=len(starts)), 4) / 2
            found += [counts[zones[:, _CLOSE]].max(axis=1), counts[zones].max(axis=1)]
        return found


def _coverage(
    close: np.ndarray, either: np.ndarray, in_subject: np.ndarray, weights: np.ndarray, roles: np.ndarray
) -> list[np.ndarray]:
    """How much of the request each candidate meets beside the best, and the worst that it leaves unmet."""
    wide = np.maximum(either[:, 1:].max(axis=1) / 255, 0.9 * in_subject)
    own = roles[:, :4].max(axis=1)
    others = (1 - own) * (1 - roles[:, 7])
    found = []
    for met, counted in ((wide, weights), (close, roles[:, 0]), (close, weights * own), (close, others)):
        share = met**2 @ counted / max(counted.sum(), 0.1)
        found.append(2 * (share - share.max()))
    found += [((met.max(axis=0) - met) * weights * own).max(axis=1) / 2 for met in (close, wide)]
    for met in (close, wide):
        share = met**2 @ weights
        ahead = len(share) - np.searchsorted(np.sort(share), share + 0.01)
        found += [
            1 / (1 + ahead),
            np.exp(3 * (share - share.max())) / np.exp(3 * (share - share.max())).sum(),
        ]
    return found


def _amount(word: str) -> float:
    return float(word) if re.fullmatch(r"[0-9]{1,15}(?:\.[0-9]+)?", word) else np.nan


def _request_words(query: FieldQuery, embeddings: Embeddings) -> tuple[list[str], np.ndarray]:
    """The request's words, its own first, each with where it stands."""
    field, prompt = query.field, query.prompt
    parts = [query.name, words_of(field.description), words_of(query.clause), words_of(query.shared)]
    parts += [query.within, words_of(prompt)]
    every = list(dict.fromkeys(word for part in parts for word in part))
    is_filler = {word: unaccented(word) in FILLERS and word not in query.name for word in every}
    # A few small words of its own clause are kept, since "who" and "without" say something.
    kept = [word for word in every if not is_filler[word]][: MAX_WORDS - 4]
    words = kept + [word for word in parts[2] if is_filler[word]][:4] or ["value"]
    said = f"{prompt} {field.description} {field.name}"
    capitalised = {word.lower() for word in re.findall(r"(?<=[\w,(\"] |.[(\"])[A-ZÀ-ÝА-Я]\w*", said)}
    quoted = set(words_of(" ".join(re.findall(r"[\"«“(]([^\"»”)]+)", said))))
    folded = unaccented(said)

    def likeness(others: tuple[str, ...]) -> np.ndarray:
        return embeddings.similarity(words, others).max(axis=1) if others else np.zeros(len(words))

    roles: list[Any] = [
        *([word in part for word in words] for part in parts[:5]),
        likeness(query.name),
        likeness(query.rivals),
        [is_filler.get(word, False) for word in words],
        [word[0].isdigit() for word in words],
        [word in capitalised for word in words],
        [word in quoted for word in words],
        [unaccented(word) in folded for word in words],
        [min(len(word), 10) / 10 for word in words],
    ]
    return words, np.column_stack(roles).astype(np.float32)


def _request(query: FieldQuery, embedded: bool) -> np.ndarray:
    field, unit = query.field, query.unit
    facts = [bool(query.within), bool(query.rivals), unit.minutes, bool(unit.power), bool(field.limits)]
    return np.array([*(field.kind is kind for kind in Kind), *facts, embedded], np.float16)
