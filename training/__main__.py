"""The commands that train the reader, score it, and gather a language model's opinions."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click
import torch

from benchmarks.cases import fold_of
from extraction.decision.weights import WEIGHTS
from extraction.llm.local import load
from training import decision, examples, report, votes
from training.cache import Cache
from training.steps import Training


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
    context.obj = Training(Cache(folder, processes))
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
    torch.set_num_threads(training.cache.processes)
    votes.gather(load(model), cases, lambda case: folds[fold_of(case.site)], fields)


if __name__ == "__main__":
    main()
