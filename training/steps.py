"""The steps of training. Each keeps its work in the cache, and is skipped if that is there."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from safetensors.numpy import save_file as save_arrays
from safetensors.torch import save_file

from benchmarks.cases import FOLDS
from extraction.decision.weights import Weights
from extraction.decision.weights import load as load_weights
from extraction.llm.download import locate
from extraction.llm.pretrained import base_models
from extraction.ranking.embeddings import Embeddings
from extraction.ranking.encoder import Encoder
from extraction.ranking.network import ShortlistNetwork
from training import clause_kinds, decision, encoder, examples, senses, shortlist, votes
from training.cache import Cache
from training.examples import PageExamples
from training.shortlist import Ranked

_T = TypeVar("_T")
_Updates = dict[str, torch.Tensor]
_PARTS = 6
"""The pages are worked on in as many parts on any machine, so that the weights do not depend on its cores."""


class Training:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._senses = cache.folder / "senses.safetensors"
        cache.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def embeddings(self) -> Embeddings:
        if not self._senses.exists():
            save_arrays(senses.fit(Embeddings(locate(base_models()[0]))), self._senses)
        return Embeddings(locate(base_models()[0]), self._senses)

    @cached_property
    def bare_embeddings(self) -> Embeddings:
        return Embeddings(None, self._senses)

    def clause_kinds(self) -> np.ndarray:
        def fit() -> np.ndarray:
            cases = examples.real_cases() + examples.generated_cases(600)
            return clause_kinds.fit(cases, self.embeddings.similarity)

        return self.cache.kept("clauses", fit)

    @cached_property
    def _pages(self) -> list[str]:
        """Their names in the cache. Each is kept by itself, and described anew when its cases change."""
        embeddings, clauses = self.embeddings, self.clause_kinds()
        every = examples.by_page(examples.real_cases() + examples.generated_cases())
        pages = {f"pages/{examples.digest(asked)}": asked for asked in every}

        def describe(names: Sequence[str]) -> None:
            for name in names:
                self.cache.keep(name, examples.describe(pages[name], embeddings, clauses))

        missing = self.cache.missing(pages)
        self.cache.in_parallel(partial(describe, missing[at::_PARTS]) for at in range(_PARTS))
        return list(pages)

    def pages(self, first: int = 0, every: int = 1) -> Iterator[PageExamples]:
        return map(self.cache.read, self._pages[first::every])

    def _of_pages(
        self, name: str, work: Callable[[Iterator[PageExamples]], Iterable[_T]], parts: int = _PARTS
    ) -> list[_T]:
        def listed(pages: Iterator[PageExamples]) -> list[_T]:
            return list(work(pages))

        works = {f"{name}-{at}": partial(listed, self.pages(at, _PARTS)) for at in range(parts)}
        return [one for part in self.cache.all_kept(works) for one in part]

    @cached_property
    def samples(self) -> list[shortlist.Sample]:
        return self._of_pages("samples", self._samples)

    def _samples(self, pages: Iterable[PageExamples]) -> list[shortlist.Sample]:
        return shortlist.samples(pages, self.embeddings, self.bare_embeddings)

    @cached_property
    def networks(self) -> list[ShortlistNetwork]:
        """The encoder's warm-up needs none of them, and is done beside them."""
        names = [f"network-{fold}" for fold in range(FOLDS)]
        samples = self.samples if self.cache.missing(names) else []
        fits = {name: partial(shortlist.fit, samples, fold) for fold, name in enumerate(names)}
        works: dict[str, Callable[[], Any]] = {"warm-up": self._warm_up, **fits}
        return self.cache.all_kept(works)[1:]

    @cached_property
    def ranked(self) -> list[Ranked]:
        work = partial(shortlist.out_of_fold, networks=self.networks, embeddings=self.embeddings)
        return self._of_pages("ranked", work)

    @cached_property
    def plain_pages(self) -> list[PageExamples]:
        """Pages of a few figures and no menus. The last steps teach them, to the networks and the encoder."""
        every, clauses = examples.by_page(examples.plain_cases()), self.clause_kinds()
        return self.cache.kept(
            "plain-pages", lambda: [examples.describe(page, self.embeddings, clauses) for page in every]
        )

    @cached_property
    def last_networks(self) -> list[ShortlistNetwork]:
        names = [f"last-network-{fold}" for fold in range(FOLDS)]
        samples = (self._samples(self.plain_pages), self.samples) if self.cache.missing(names) else ([], [])
        fit = partial(shortlist.with_plain_pages, *samples)
        return self.cache.all_kept(
            {name: partial(fit, self.networks[at], at) for at, name in enumerate(names)}
        )

    def _plain(self, name: str, embeddings: Embeddings) -> list[Ranked]:
        return self.cache.kept(
            name, lambda: [*shortlist.out_of_fold(self.plain_pages, self.last_networks, embeddings)]
        )

    def bare(self) -> list[Ranked]:
        """As ranked where neither published model can be had. A third of the pages is enough to calibrate."""
        embeddings = self.bare_embeddings
        work = partial(shortlist.out_of_fold, networks=self.networks, embeddings=embeddings, real=True)
        ranked = self._of_pages("bare", work, _PARTS // 3) + self._plain("bare-plain", embeddings)
        return decision.with_other_fields(decision.real(ranked))

    def _encoder(self, updates: _Updates) -> Encoder:
        torch.manual_seed(0)
        model = Encoder(locate(base_models()[1]), None)
        model.network.load_state_dict(updates, strict=False)
        return model

    def _tune(
        self, name: str, steps: list[list[encoder.Lesson]], start: _Updates, rate: float, threads: int
    ) -> _Updates:
        model = self._encoder(start)
        encoder.tune(model, steps, self.cache.folder / f"{name}.checkpoint", rate, threads)
        return {key: weight.detach().half() for key, weight in model.updates().items()}

    def _warm_up(self) -> _Updates:
        embeddings = Embeddings(locate(base_models()[0]))
        asked = examples.generated_cases(encoder.WARM_UP_SITES, seed=1)
        steps = encoder.warm_up(examples.describe([case], embeddings) for case in asked)
        return self._tune("warm-up", steps, {}, encoder.RATE, 1)

    def _fields(self, *, held_out: bool) -> list[Ranked]:
        sites = encoder.held_out(every := self.ranked + self._plain("plain", self.embeddings))
        return [one for one in every if (one.example.site in sites) == held_out]

    def tuned(self) -> _Updates:
        def tune() -> _Updates:
            steps = encoder.steps(self._fields(held_out=False))
            start = self.cache.kept("warm-up", self._warm_up)
            return self._tune("encoder", steps, start, encoder.RATE, self.cache.processes)

        return self.cache.kept("encoder", tune)

    @cached_property
    def reranked(self) -> list[Ranked]:
        """The fields of the sites that the encoder had not yet learned from, less the generated ones."""
        model, names = self._encoder(self.tuned()), [f"reranked-{at}" for at in range(_PARTS)]
        fields = decision.real(self._fields(held_out=True)) if self.cache.missing(names) else []

        def score(part: Sequence[Ranked]) -> list[Ranked]:
            return [replace(one, weighed=one.weighed.reranked(model)) for one in part]

        parts = self.cache.all_kept(
            {name: partial(score, fields[at::_PARTS]) for at, name in enumerate(names)}
        )
        return decision.with_other_fields([one for part in parts for one in part])

    def last_tuned(self) -> _Updates:
        def tune() -> _Updates:
            steps = encoder.steps(self._fields(held_out=True), self._fields(held_out=False))
            return self._tune("last-encoder", steps, self.tuned(), encoder.LAST_RATE, self.cache.processes)

        return self.cache.kept("last-encoder", tune)

    def unseen_by(self) -> list[Weights]:
        """For each fold, a reader that has not learned from its held-out sites."""
        model, calibration = self._encoder(self.tuned()), decision.fit(self.reranked)
        shipped = replace(load_weights(), embeddings=self.embeddings, encoder=model, calibration=calibration)
        return [replace(shipped, networks=[network]) for network in self.networks]

    def write(self, folder: Path) -> None:
        measured = votes.measured(self.reranked, decision.out_of_fold(self.reranked))
        fitted = {
            "version": 1,
            "full": asdict(decision.fit(self.reranked)),
            "bare": asdict(decision.fit(self.bare())),
            "models": [asdict(model) for model, _ in measured],
            "notice": self.cache.kept("notice", lambda: decision.notice_weights(self.pages())),
        }
        updates = self.last_tuned()  # The last long step, so that a run that is stopped writes nothing.
        folder.mkdir(exist_ok=True)
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fitted.items())
        (folder / "decision.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        save_file(
            torch.nn.ModuleList(self.last_networks).half().state_dict(), folder / "shortlist.safetensors"
        )
        save_file(updates, folder / "encoder.safetensors")
        shutil.copy(self._senses, folder)
        save_arrays({"weights": self.clause_kinds()}, folder / "clauses.safetensors")
