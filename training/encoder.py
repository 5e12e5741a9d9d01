"""Tune the encoder: on generated pages, and then in one pass over the other sites.

That pass scores each site's fields before learning from them. Five fits for five folds would take five times
as long. This way every score is still from an encoder that had not seen the site, though a somewhat less
trained one than is shipped.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from extraction.ranking.embeddings import Embeddings
from extraction.ranking.encoder import Encoder
from extraction.ranking.matching import PageWords
from extraction.ranking.passages import passage
from training.examples import CALIBRATED, PageExamples
from training.shortlist import Ranked

WARM_UP_SITES = 1400
RATE, LAST_RATE = 7e-4, 2e-4
_FIELDS_A_STEP, _RAMP = 8, 20
_SHORTLIST = 0.4
"""The shortlist's part in the scores that are trained. At 1, the encoder would learn only from its misses."""
_RIVALS = 3
_KNOWN = 0.02
"""A loss that is not worth a backward pass."""
_LATE, _SCORED_OF_A_SITE, _EASY = 0.6, 24, 0.9
_SCORED = {"public": 0.45, "monitoring": 0.6, "extraction": 0.3, "written": 0.25}
"""The share of a set's sites that are scored."""
_PLENTIFUL = ("more", "written", "prompt-only")
_TAUGHT = {
    "generated": (0.02, 0.25),
    "page-requests": (0.05, 0.4),
    "prompt-only": (0.03, 0.2),
    "more": (0.2, 0.75),
    "written": (0.2, 0.7),
}
"""The share of a set's easy fields, and of its hard ones, that are learned from."""


@dataclass(frozen=True)
class Lesson:
    """A field's passages. The arrays have an entry for each, and a last one for "absent"."""

    id: str
    """Empty where its scores are not wanted."""
    request: str
    passages: list[str]
    prior: np.ndarray
    right: np.ndarray


def warm_up(pages: Iterable[PageExamples]) -> list[list[Lesson]]:
    """Steps that need no shortlist: the rivals are the values whose labels are most like the request."""
    lessons = [lesson for page in pages for lesson in _by_spelling(page)]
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
            yield Lesson(
                "", pool.query.text, [passage(pool, at) for at in places], np.zeros(len(right)), right
            )


def pass_over(ranked: Sequence[Ranked]) -> list[list[Lesson]]:
    """Some sites come late, so that they are scored by an encoder much like the last. The others anywhere."""
    chance = random.Random(0)
    sites: dict[str, dict[tuple[str, str], list[Ranked]]] = defaultdict(lambda: defaultdict(list))
    for one in ranked:
        sites[one.example.site][one.example.set, one.example.case].append(one)
    turns: list[tuple[float, list[Lesson]]] = []
    for requests in sites.values():
        first = next(iter(requests.values()))[0].example.set
        start = chance.uniform(_LATE, 0.99) if chance.random() < _SCORED.get(first, 0) else 0
        scored: list[Lesson] = []
        for (name, _), fields in requests.items():
            is_wanted = name in CALIBRATED and (name not in _PLENTIFUL or chance.random() < 0.4)
            if start and is_wanted and len(scored) < _SCORED_OF_A_SITE:
                scored += [_lesson(one, scored=True) for one in fields]
                continue
            for one in filter(lambda one: _is_worth_it(one, chance), fields):
                turns.append((start + (1 - start) * chance.random() ** 1.5, [_lesson(one, scored=False)]))
        turns.append((start, scored))
    steps: list[list[Lesson]] = [[]]
    for _, lessons in sorted(turns, key=lambda turn: turn[0]):
        if len(steps[-1]) >= _FIELDS_A_STEP:
            steps.append([])
        steps[-1] += [lesson for lesson in lessons if lesson.passages]
    return steps


def last_pass(plain: Sequence[Ranked], others: Sequence[Ranked]) -> list[list[Lesson]]:
    """A step for each plain page, among lessons from the other pages. The later pages are scored."""
    chance = random.Random(0)
    pages: dict[str, list[Ranked]] = defaultdict(list)
    for one in plain:
        pages[one.example.site].append(one)
    earlier = [one for one in others if _is_worth_it(one, chance)]
    steps = [
        [_lesson(one, scored=at > len(pages) / 3) for one in fields]
        + [_lesson(one, scored=False) for one in chance.sample(earlier, len(fields))]
        for at, fields in enumerate(chance.sample(list(pages.values()), len(pages)))
    ]
    return [[lesson for lesson in step if lesson.passages] for step in steps]


def _is_worth_it(one: Ranked, chance: random.Random) -> bool:
    """What the shortlist gets wrong teaches the most."""
    easy, hard = _TAUGHT.get(one.example.set, (0.5, 1))
    is_easy = one.weighed.opinions.shortlist[one.right].sum() > _EASY
    return bool(one.right.any()) and chance.random() < (easy if is_easy else hard)


def _lesson(one: Ranked, *, scored: bool) -> Lesson:
    kept = np.arange(len(one.right) - 1)
    if not scored:
        is_right = one.right[:-1]
        kept = np.append(kept[is_right][:1], kept[~is_right][:_RIVALS])
    passages, entries = one.weighed.passages, np.append(kept, -1)
    prior = _SHORTLIST * np.log(one.weighed.opinions.shortlist[entries] + 1e-3)
    request = one.weighed.pool.query.text
    return Lesson(one.example.id * scored, request, [passages[at] for at in kept], prior, one.right[entries])


def tune(
    encoder: Encoder, steps: Sequence[Sequence[Lesson]], checkpoint: Path, rate: float
) -> dict[str, np.ndarray]:
    """By id, the scores of the lessons that have one. It goes on from a checkpoint."""
    torch.set_flush_denormal(True)
    optimiser = torch.optim.AdamW(encoder.updates().values(), rate, weight_decay=0.01)
    state: dict[str, Any] = {"step": 0, "scores": {}}
    if checkpoint.exists():
        state = torch.load(checkpoint)
        encoder.network.load_state_dict(state["updates"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
    for at in range(state["step"], len(steps)):
        optimiser.param_groups[0]["lr"] = rate * min((at + 1) / _RAMP, 1, 0.03 + 1.5 * (1 - at / len(steps)))
        optimiser.zero_grad()
        for lesson in steps[at]:
            scores = _learn(encoder, lesson)
            if lesson.id:
                state["scores"][lesson.id] = scores
        torch.nn.utils.clip_grad_norm_(encoder.updates().values(), 1)
        optimiser.step()
        if at % 25 == 24 or at == len(steps) - 1:
            state |= {"step": at + 1, "updates": encoder.updates(), "optimiser": optimiser.state_dict()}
            torch.save(state, part := checkpoint.with_suffix(".part"))
            part.rename(checkpoint)
            print(f"{checkpoint.stem}: step {at + 1} of {len(steps)}", flush=True)
    return {name: np.array(scores) for name, scores in state["scores"].items()}


def _learn(encoder: Encoder, lesson: Lesson) -> list[float]:
    with torch.set_grad_enabled(bool(lesson.right.any())):
        scores = encoder.logits(lesson.request, lesson.passages)
    if lesson.right.any():
        logits = (torch.cat([scores, torch.zeros(1)]) + torch.from_numpy(lesson.prior)).log_softmax(dim=0)
        loss = -logits[torch.from_numpy(lesson.right)].logsumexp(dim=0)
        if loss > _KNOWN:
            (loss / _FIELDS_A_STEP).backward()
    return scores.tolist()
