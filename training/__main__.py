"""The steps of training. Each keeps its work in the cache, and is skipped if that is there."""

import json
import multiprocessing
import pickle
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import click
import numpy as np
import torch
from safetensors.numpy import save_file as save_arrays
from safetensors.torch import save_file

from benchmarks.cases import FOLDS, fold_of
from extraction.decision.weights import WEIGHTS, Weights
from extraction.decision.weights import load as load_weights
from extraction.llm.download import locate
from extraction.llm.local import load
from extraction.llm.pretrained import base_models
from extraction.ranking.embeddings import Embeddings
from extraction.ranking.encoder import Encoder
from training import clause_kinds, decision, encoder, examples, report, senses, shortlist, votes
from training.shortlist import Ranked

_T = TypeVar("_T")
_Updates = dict[str, torch.Tensor]


class Training:
    def __init__(self, folder: Path, processes: int) -> None:
        self.folder, self.processes = folder, processes
        self._senses = folder / "senses.safetensors"
        folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def embeddings(self) -> Embeddings:
        if not self._senses.exists():
            save_arrays(senses.fit(Embeddings(locate(base_models()[0]))), self._senses)
        return Embeddings(locate(base_models()[0]), self._senses)

    @cached_property
    def bare_embeddings(self) -> Embeddings:
        return Embeddings(None, self._senses)

    def kept(self, name: str, work: Callable[[], _T]) -> _T:
        if not (path := self.folder / f"{name}.pickle").exists():
            click.echo(f"Working on {name}.", err=True)
            _keep(work(), path)
        result: _T = pickle.loads(path.read_bytes())
        return result

    def in_parallel(self, work: Callable[[int], object]) -> None:
        fork = multiprocessing.get_context("fork")
        children = [fork.Process(target=work, args=[part]) for part in range(self.processes)]
        for child in children:
            child.start()
        for child in children:
            child.join()
        if any(child.exitcode for child in children):
            raise click.ClickException("A step failed; run again to go on from there.")

    def clause_kinds(self) -> np.ndarray:
        return self.kept(
            "clauses",
            lambda: clause_kinds.fit(
                examples.real_cases() + examples.generated_cases(600), self.embeddings.similarity
            ),
        )

    def pages(self) -> Iterator[examples.PageExamples]:
        """Each is kept by itself, and described anew when its cases change."""
        folder, embeddings, clauses = self.folder / "pages", self.embeddings, self.clause_kinds()
        folder.mkdir(exist_ok=True)
        every = examples.by_page(examples.real_cases() + examples.generated_cases())
        paths = {folder / f"{examples.digest(asked)}.pickle": asked for asked in every}
        missing = [path for path in paths if not path.exists()]

        def describe(part: int) -> None:
            for path in missing[part :: self.processes]:
                _keep(examples.describe(paths[path], embeddings, clauses), path)

        self.in_parallel(describe)
        return (pickle.loads(path.read_bytes()) for path in paths)

    @cached_property
    def samples(self) -> list[shortlist.Sample]:
        return self.kept("samples", lambda: self._samples(self.pages()))

    def _samples(self, pages: Iterable[examples.PageExamples]) -> list[shortlist.Sample]:
        return shortlist.samples(pages, self.embeddings, self.bare_embeddings)

    def networks(self) -> dict[int, Any]:
        def network(fold: int) -> Any:
            return self.kept(f"network-{fold}", lambda: shortlist.fit(self.samples, fold))

        if not all((self.folder / f"network-{fold}.pickle").exists() for fold in range(FOLDS)):
            _ = self.samples  # Made once, before the processes part.
            self.in_parallel(lambda part: [network(fold) for fold in range(FOLDS)[part :: self.processes]])
        return {fold: network(fold) for fold in range(FOLDS)}

    @cached_property
    def ranked(self) -> list[Ranked]:
        return self.kept(
            "ranked", lambda: [*shortlist.out_of_fold(self.pages(), self.networks(), self.embeddings)]
        )

    @cached_property
    def plain_pages(self) -> list[examples.PageExamples]:
        """Pages of a few figures and no menus. The last steps teach them, to the networks and the encoder."""
        every, clauses = examples.by_page(examples.plain_cases()), self.clause_kinds()
        return self.kept(
            "plain-pages", lambda: [examples.describe(p, self.embeddings, clauses) for p in every]
        )

    def last_networks(self) -> dict[int, Any]:
        def fit() -> dict[int, Any]:
            plain, first = self._samples(self.plain_pages), self.networks()
            return {at: shortlist.with_plain_pages(first[at], plain, self.samples, at) for at in first}

        return self.kept("last-networks", fit)

    def _plain(self, embeddings: Embeddings) -> list[Ranked]:
        return [*shortlist.out_of_fold(self.plain_pages, self.last_networks(), embeddings)]

    @cached_property
    def plain(self) -> list[Ranked]:
        return self.kept("plain", lambda: self._plain(self.embeddings))

    def bare(self) -> list[Ranked]:
        """As ranked where neither published model can be had. A third of the pages is enough to calibrate."""

        def third() -> list[Ranked]:
            pages = (page for at, page in enumerate(self.pages()) if at % 3 == 0)
            return [*shortlist.out_of_fold(pages, self.networks(), self.bare_embeddings, real=True)]

        plain = self.kept("bare-plain", lambda: self._plain(self.bare_embeddings))
        return decision.with_other_fields(decision.real(self.kept("bare", third) + plain))

    def _encoder(self, updates: _Updates) -> Encoder:
        torch.manual_seed(0)
        torch.set_num_threads(self.processes)
        model = Encoder(locate(base_models()[1]), None)
        model.network.load_state_dict(updates, strict=False)
        return model

    def _tune(self, name: str, steps: list[list[encoder.Lesson]], start: _Updates, rate: float) -> _Updates:
        encoder.tune(model := self._encoder(start), steps, self.folder / f"{name}.checkpoint", rate)
        return {key: weight.detach().half() for key, weight in model.updates().items()}

    def warmed_up(self) -> _Updates:
        def tune() -> _Updates:
            embeddings = Embeddings(locate(base_models()[0]))
            asked = examples.generated_cases(encoder.WARM_UP_SITES, seed=1)
            steps = encoder.warm_up(examples.describe([case], embeddings) for case in asked)
            return self._tune("warm-up", steps, {}, encoder.RATE)

        return self.kept("warm-up", tune)

    def _fields(self, *, held_out: bool) -> list[Ranked]:
        sites = encoder.held_out(every := self.ranked + self.plain)
        return [one for one in every if (one.example.site in sites) == held_out]

    def tuned(self) -> _Updates:
        def tune() -> _Updates:
            steps = encoder.steps(self._fields(held_out=False))
            return self._tune("encoder", steps, self.warmed_up(), encoder.RATE)

        return self.kept("encoder", tune)

    @cached_property
    def reranked(self) -> list[Ranked]:
        """The fields of the sites that the encoder had not yet learned from, less the generated ones."""

        def score() -> list[Ranked]:
            model, fields = self._encoder(self.tuned()), decision.real(self._fields(held_out=True))
            return [replace(one, weighed=one.weighed.reranked(model)) for one in fields]

        return decision.with_other_fields(self.kept("reranked", score))

    def last_tuned(self) -> _Updates:
        def tune() -> _Updates:
            steps = encoder.steps(self._fields(held_out=True), self._fields(held_out=False))
            return self._tune("last-encoder", steps, self.tuned(), encoder.LAST_RATE)

        return self.kept("last-encoder", tune)

    def unseen_by(self) -> dict[int, Weights]:
        """For each fold, a reader that has not learned from its held-out sites."""
        model, calibration = self._encoder(self.tuned()), decision.fit(self.reranked)
        shipped = replace(load_weights(), embeddings=self.embeddings, encoder=model, calibration=calibration)
        return {fold: replace(shipped, networks=[network]) for fold, network in self.networks().items()}

    def write(self, folder: Path) -> None:
        measured = votes.measured(self.reranked, decision.out_of_fold(self.reranked))
        fitted = {
            "version": 1,
            "full": asdict(decision.fit(self.reranked)),
            "bare": asdict(decision.fit(self.bare())),
            "models": [asdict(model) for model, _ in measured],
            "notice": self.kept("notice", lambda: decision.notice_weights(self.pages())),
        }
        folder.mkdir(exist_ok=True)
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in fitted.items())
        (folder / "decision.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        networks = torch.nn.ModuleList(self.last_networks().values()).half()
        save_file(networks.state_dict(), folder / "shortlist.safetensors")
        save_file(self.last_tuned(), folder / "encoder.safetensors")
        shutil.copy(self._senses, folder)
        save_arrays({"weights": self.clause_kinds()}, folder / "clauses.safetensors")


def _keep(work: object, path: Path) -> None:
    path.with_suffix(".part").write_bytes(pickle.dumps(work))
    path.with_suffix(".part").rename(path)


def _echo(title: str, lines: Iterable[str]) -> None:
    click.echo("\n  ".join([title, *lines]))


@click.group(invoke_without_command=True)
@click.option("--cache", "folder", type=Path, default=Path("build/training"), show_default=True)
@click.option("--processes", default=2, show_default=True)
@click.option("--out", type=Path, default=WEIGHTS, help="Where the weights go. The default is the package.")
@click.pass_context
def main(context: click.Context, folder: Path, processes: int, out: Path) -> None:
    """With no command, train every weight. To redo a step, delete it and the later ones from the cache."""
    torch.set_num_threads(1)
    context.obj = Training(folder, processes)
    if context.invoked_subcommand is None:
        context.obj.write(out)


@main.command()
@click.option(
    "--reader",
    type=click.Choice(["full", "no-encoder", "fields-apart", "shortlist", "bare"]),
    default="full",
    show_default=True,
)
@click.option("--misses", is_flag=True, help="Print each wrong field.")
@click.pass_obj
def score(training: Training, reader: str, misses: bool) -> None:
    """Score a reader on the training sites, by five folds.

    The first three readers are on the sites that the encoder scored, and `bare` on a third of the pages.
    """
    readers = {
        "full": lambda: training.reranked,
        "no-encoder": lambda: decision.with_other_fields(
            [
                replace(one, weighed=one.weighed.with_opinion(encoder=None, others=None))
                for one in training.reranked
            ]
        ),
        "fields-apart": lambda: [
            replace(one, weighed=one.weighed.with_opinion(others=None)) for one in training.reranked
        ],
        "shortlist": lambda: decision.with_other_fields(decision.real(training.ranked)),
        "bare": training.bare,
    }
    ranked = readers[reader]()
    chances = decision.out_of_fold(ranked)
    bar = decision.bar_for(ranked, chances)
    won = [bool(one.right[chance.argmax()]) for one, chance in zip(ranked, chances, strict=True)]
    _echo("Recall", report.recall(ranked))
    _echo(f"Scores, with the bar at {bar}", report.scores(ranked, chances, bar))
    _echo("Calibration", report.calibration([chance.max() for chance in chances], won))
    for model, voted in votes.measured(ranked, chances) if reader == "full" else ():
        _echo(model.name, report.model(voted, bar))
        _echo(
            "Scores of the requests that it was asked",
            report.scores(*votes.whole(voted, ranked, chances, bar), bar),
        )
    if misses:
        _echo("Misses", report.misses(ranked, chances))


@main.command()
@click.argument("model")
@click.option("--fields", default=120, show_default=True)
@click.pass_obj
def ask(training: Training, model: str, fields: int) -> None:
    """Gather a language model's opinions on fields that it would be asked about."""
    sites = {one.example.site for one in training.reranked}
    cases = votes.in_turn([case for case in examples.real_cases() if case.site in sites])
    folds = training.unseen_by()
    votes.gather(load(model), cases, lambda case: folds[fold_of(case.site)], fields)


if __name__ == "__main__":
    main()
