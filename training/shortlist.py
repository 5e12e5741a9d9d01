"""Fit a shortlist network for each fold of the sites, and rank each site with the one that lacks it."""

import random
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from benchmarks.cases import fold_of
from extraction.decision.weighing import Weighed
from extraction.ranking.embeddings import Embeddings
from extraction.ranking.matching import Matches, PageWords
from extraction.ranking.network import ShortlistNetwork
from extraction.ranking.places import PageTexts, Zone
from extraction.ranking.pools import Pool
from extraction.ranking.shortlist import RankedValue, rank
from training.examples import CALIBRATED, Example, PageExamples

EPOCHS, _BATCH, _RATE = 7, 16, 5e-3
_PLAIN_REPEATS, _WAY_BACK = 4, 0.35
_RIGHT, _CLOSEST, _PROMINENT, _RANDOM = 10, 36, 20, 30
"""How many of a field's places are trained on."""
_WITHOUT_EMBEDDINGS, _SMOOTHING = 0.06, 0.01
_WEIGHTS = {
    "public": 1.5,
    "monitoring": 2.0,
    "extraction": 2.0,
    "more": 1.0,
    "written": 1.5,
    "generated": 0.7,
    "page-requests": 0.6,
}


@dataclass(frozen=True)
class Sample:
    fold: int
    matches: Matches
    counts: np.ndarray
    """How many of the field's places each one stands for."""
    right: np.ndarray
    absent: bool
    weight: float


@dataclass(frozen=True)
class Ranked:
    """An example as a network that never saw its site ranked it. Its pool holds only the choices."""

    example: Example
    weighed: Weighed
    right: np.ndarray
    """For each choice, and for "absent"."""
    rank: int | None
    """Of the first right value."""
    listed: int
    """How many of the choices are the shortlist's. K-Means brought the others."""


def samples(pages: Iterable[PageExamples], embeddings: Embeddings, bare: Embeddings) -> list[Sample]:
    chance, found = np.random.default_rng(0), []
    for page in pages:
        words = PageWords(page.texts, bare if chance.random() < _WITHOUT_EMBEDDINGS else embeddings)
        for example in page.examples:
            if example.is_reachable and (matches := words.match(example.pool.query, example.pool.places)):
                found.append(_sample(example, matches, chance))
    return found


def _sample(example: Example, matches: Matches, chance: np.random.Generator) -> Sample:
    is_right = np.isin(example.pool.numbers, list(example.right))
    overlap = matches.overlap + chance.random(len(is_right)) * 0.02
    prominence = matches.prominence + chance.random(len(is_right)) * 0.3
    order = np.argsort(-overlap - prominence)
    kept = order[is_right[order]][:_RIGHT]
    for scores, count in ((overlap, _CLOSEST), (prominence, _PROMINENT)):
        order = np.argsort(-scores)
        kept = np.append(kept, order[~is_right[order] & ~np.isin(order, kept)][:count])
    rest = np.setdiff1d(np.flatnonzero(~is_right), kept)
    drawn = chance.choice(rest, min(len(rest), _RANDOM), replace=False)
    counts = np.append(np.ones(len(kept)), np.full(len(drawn), len(rest) / max(len(drawn), 1)))
    kept = np.append(kept, drawn)
    weight = _WEIGHTS.get(example.set, 1.0)
    return Sample(fold_of(example.site), matches.only(kept), counts, is_right[kept], example.absent, weight)


def fit(every: Sequence[Sample], fold: int) -> ShortlistNetwork:
    torch.manual_seed(fold)
    return _fit(ShortlistNetwork(), every, fold, EPOCHS, _RATE)


def with_plain_pages(
    plain: list[Sample], others: Sequence[Sample], network: ShortlistNetwork, fold: int
) -> ShortlistNetwork:
    """Fitted a little further. Going part of the way back keeps its score on the other pages."""
    torch.manual_seed(fold)
    mixed = _PLAIN_REPEATS * plain + random.Random(fold).sample(others, len(others) // 2)
    further = _fit(deepcopy(network).train(), mixed, fold, 1, _RATE / 5)
    for new, old in zip(further.parameters(), network.parameters(), strict=True):
        new.data.lerp_(old.data, _WAY_BACK)
    return further


def _fit(
    network: ShortlistNetwork, every: Sequence[Sample], fold: int, epochs: int, rate: float
) -> ShortlistNetwork:
    torch.set_flush_denormal(True)  # Decayed weights otherwise slow every step threefold.
    chance, own = random.Random(fold), [sample for sample in every if sample.fold != fold]
    batches = [batch for _ in range(epochs) for batch in _batches(own, chance)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for batch in batches:
        optimiser.zero_grad()
        _loss(network, batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        rates.step()
    return network.eval()


def _batches(own: list[Sample], chance: random.Random) -> list[list[Sample]]:
    """Of like sizes, so that little is padding."""
    ordered = sorted(own, key=lambda s: (len(s.counts) // 24, len(s.matches.roles) + chance.random() * 5))
    batches = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
    return chance.sample(batches, len(batches))


def _loss(network: ShortlistNetwork, batch: list[Sample]) -> Tensor:
    """The chance of any right place, since a label says which value is right but not where."""
    scores, absent = network([sample.matches for sample in batch])
    counts = pad_sequence([torch.tensor(sample.counts, dtype=torch.float) for sample in batch], True)
    right = pad_sequence([torch.from_numpy(sample.right) for sample in batch], True)
    right = torch.column_stack([right, torch.tensor([sample.absent for sample in batch])])
    logits = torch.column_stack([scores + (counts + 1e-20).log(), absent]).log_softmax(dim=1)
    weights = torch.tensor([sample.weight for sample in batch])
    likelihood = logits.masked_fill(~right, -1e4).logsumexp(dim=1)
    return -((likelihood + _SMOOTHING * _mean_of_first(logits, counts)) * weights).mean()


def _mean_of_first(logits: Tensor, counts: Tensor) -> Tensor:
    """The log chance of the likeliest few places. Keeping it up keeps rivals on the shortlist."""
    best = logits[:, :-1].masked_fill(counts == 0, -1e4).topk(min(5, counts.shape[1]), dim=1).values
    return torch.column_stack([best, logits[:, -1]]).clamp(min=-15).mean(dim=1)


def out_of_fold(
    pages: Iterable[PageExamples],
    networks: Sequence[ShortlistNetwork],
    embeddings: Embeddings,
    *,
    real: bool = False,
) -> Iterator[Ranked]:
    for page in pages:
        examples = [e for e in page.examples if e.set in CALIBRATED or (not real and _teaches_the_encoder(e))]
        words = PageWords(page.texts, embeddings) if examples else None
        for example in examples:
            assert words is not None
            pool, matches = example.pool, words.match(example.pool.query, example.pool.places)
            ranking = rank([networks[fold_of(example.site)]], matches, pool.numbers)
            weighed = Weighed.of(pool, matches, ranking, embeddings)
            right = np.array([*(choice.value in example.right for choice in weighed.choices), example.absent])
            first = next(
                (at for at, value in enumerate(ranking.values) if value.value in example.right), None
            )
            small = _only_choices(weighed)
            yield Ranked(replace(example, pool=small.pool), small, right, first, len(ranking.shortlist))


def _teaches_the_encoder(example: Example) -> bool:
    """Tables have better-worded look-ups among the real requests, but few lists and missing rows."""
    return example.set != "page-requests" or example.absent or bool(example.pool.query.within)


def _only_choices(weighed: Weighed) -> Weighed:
    pool, choices = weighed.pool, weighed.choices
    places = pool.places.only([choice.place for choice in choices])
    texts = [places.text(at, zone) for at in range(len(places)) for zone in Zone]
    zones = np.arange(len(texts)).reshape(-1, len(Zone))
    places = replace(places, page=PageTexts(places.page.subject, "", texts), zones=zones)
    small = Pool(pool.query, places, np.arange(len(choices)), [pool.values[c.value] for c in choices])
    return Weighed(small, [RankedValue(at, at, c.chance) for at, c in enumerate(choices)], weighed.opinions)
