"""Tune the encoder: on generated pages, then on most of the sites, and last on the others.

Those others are scored before they are learned from, and the decision is fitted on these scores. Five fits
for five folds would take five times as long.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from extraction.ranking.embeddings import Embeddings
from extraction.ranking.encoder import Encoder
from extraction.ranking.matching import PageWords
from extraction.ranking.passages import passage
from training.examples import PageExamples
from training.shortlist import Ranked

WARM_UP_SITES = 1400
RATE, LAST_RATE = 7e-4, 3e-4
_FIELDS_A_STEP, _RAMP = 8, 20
_SHORTLIST = 0.4
"""The shortlist's part in the scores that are trained. At 1, the encoder would learn only from its misses."""
_RIVALS = 3
_WITHOUT_THE_ANSWER = 0.3
"""The weight of a second lesson in each: that, were the right value not there, it would be "absent"."""
_KNOWN = 0.03
"""A loss that is not worth a backward pass."""
_HELD_OUT = {"public": 0.3, "monitoring": 0.55, "extraction": 0.4, "written": 0.2, "plain": 0.4}
"""The share of a set's sites that are scored."""
_EASY, _REVISED = 0.9, 0.13
_TAUGHT = {
    "generated": (0.02, 0.35),
    "page-requests": (0.05, 0.6),
    "prompt-only": (0.05, 0.4),
    "more": (0.3, 2.0),
    "written": (0.3, 1.8),
    "plain": (0.7, 2.5),
}
"""How many times, on average, a set's easy fields are learned from, and its hard ones."""
_CORPUS = (0.5, 2.5)


@dataclass(frozen=True)
class Lesson:
    """A field's passages. The arrays have an entry for each, and a last one for "absent"."""

    request: str
    passages: list[str]
    prior: np.ndarray
    right: np.ndarray


def warm_up(pages: Iterable[PageExamples]) -> list[list[Lesson]]:
    """Steps that need no shortlist: the rivals are the values whose labels are most like the request."""
    lessons = [lesson for page in pages for lesson in _by_spelling(page)]
    return _steps(lessons)


def _steps(lessons: list[Lesson]) -> list[list[Lesson]]:
    random.Random(0).shuffle(lessons)
    return [lessons[at : at + _FIELDS_A_STEP] for at in range(0, len(lessons), _FIELDS_A_STEP)]


def _by_spelling(page: PageExamples) -> Iterator[Lesson]:
    words, chance = PageWords(page.texts, Embeddings(None)), np.random.default_rng(len(page.texts.whole))
    for example in page.examples:
        pool = example.pool
        if example.is_reachable and (matches := words.match(pool.query, pool.places)):
            order = np.argsort(-matches.overlap - 0.25 * chance.random(len(pool.places)))
            is_right = np.isin(pool.numbers, list(example.right))
            places = [*order[is_right[order]][:1], *order[~is_right[order]][:_RIVALS]]
            right = np.append(is_right[places], example.absent)
            yield Lesson(pool.query.text, [passage(pool, at) for at in places], np.zeros(len(right)), right)


def held_out(ranked: Sequence[Ranked]) -> set[str]:
    """The sites that are scored before they are learned from."""
    sets = {one.example.site: one.example.set for one in ranked if one.example.set in _HELD_OUT}
    return {site for site, name in sets.items() if random.Random(site).random() < _HELD_OUT[name]}


def steps(new: Iterable[Ranked], learned: Iterable[Ranked] = ()) -> list[list[Lesson]]:
    """A few lessons from the fields that were learned before keep those from being forgotten."""
    chance = np.random.default_rng(0)
    return _steps(
        [
            _lesson(one, chance)
            for fields, share in ((new, 1), (learned, _REVISED))
            for one in fields
            for _ in range(int(share * _times(one) + chance.random()))
        ]
    )


def _times(one: Ranked) -> float:
    """What the shortlist gets wrong teaches the most."""
    easy, hard = _TAUGHT.get(one.example.set, _CORPUS)
    if not one.weighed.choices or not one.example.is_reachable:
        return 0
    return hard if one.right.any() and one.weighed.opinions.shortlist[one.right].sum() < _EASY else easy


def _lesson(one: Ranked, chance: np.random.Generator) -> Lesson:
    """The right value and a draw of its rivals. Where the shortlist missed it, "absent" beats them all."""
    priors = np.log(one.weighed.opinions.shortlist + 1e-3)
    order = np.argsort(-priors[:-1] - chance.gumbel(size=len(priors) - 1))
    kept = np.append(order[one.right[order]][:1], order[~one.right[order]][:_RIVALS])
    right = np.append(one.right[kept], one.example.absent or not one.right.any())
    passages = one.weighed.passages
    prior = _SHORTLIST * priors[np.append(kept, -1)]
    return Lesson(one.weighed.pool.query.text, [passages[at] for at in kept], prior, right)


def tune(
    encoder: Encoder, steps: Sequence[Sequence[Lesson]], checkpoint: Path, rate: float, threads: int
) -> None:
    """It goes on from the checkpoint, if there is one. Each thread takes whole lessons."""
    weights = list(encoder.updates().values())
    optimiser, done = torch.optim.AdamW(weights, rate, weight_decay=0.01), 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        encoder.network.load_state_dict(state["updates"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        done = state["step"]
    with ThreadPoolExecutor(threads, initializer=_prepare_thread) as pool:
        for at in range(done, len(steps)):
            share = min((at + 1) / _RAMP, 1, 0.03 + 1.5 * (1 - at / len(steps)))
            optimiser.param_groups[0]["lr"] = rate * share
            gradients = filter(None, pool.map(partial(_gradients, encoder, weights), steps[at]))
            for weight, *own in zip(weights, *gradients, strict=True):
                weight.grad = torch.stack(own).sum(dim=0) if own else None
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimiser.step()
            if at % 25 == 24 or at == len(steps) - 1:
                state = {"step": at + 1, "updates": encoder.updates(), "optimiser": optimiser.state_dict()}
                torch.save(state, part := checkpoint.with_suffix(".part"))
                part.rename(checkpoint)
                print(f"{checkpoint.stem}: step {at + 1} of {len(steps)}", flush=True)


def _prepare_thread() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def _gradients(encoder: Encoder, weights: list[torch.Tensor], lesson: Lesson) -> tuple[torch.Tensor, ...]:
    loss = _loss(encoder, lesson)
    return torch.autograd.grad(loss / _FIELDS_A_STEP, weights) if loss > _KNOWN else ()


def _loss(encoder: Encoder, lesson: Lesson) -> torch.Tensor:
    scores = torch.cat([encoder.logits(lesson.request, lesson.passages), torch.zeros(1)])
    right = torch.from_numpy(lesson.right)
    logits = (scores + torch.from_numpy(lesson.prior)).log_softmax(dim=0)
    loss = -logits[right].logsumexp(dim=0)
    return loss if right[-1] else loss + _WITHOUT_THE_ANSWER * scores[~right].logsumexp(dim=0)
