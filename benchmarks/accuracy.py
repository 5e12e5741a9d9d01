"""Score whole readings, checks included, on pages with known answers: `python -m benchmarks.accuracy --help`.

`python -m training score` is the quick measure, by folds of the training sites.
"""

import json
import math
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import click

from benchmarks import cases, readers
from benchmarks.cases import Case
from extraction import markup
from extraction.llm.base import ModelSettings
from extraction.pipeline import open_model
from extraction.result import Result, Status

READERS: dict[str, readers.Reader] = {
    "chain": readers.whole_chain,
    "prompt-only": readers.prompt_only,
    "model-alone": readers.model_alone,
    "crawl4ai": readers.crawl4ai,
}
_BINS = (0, 0.5, 0.7, 0.85, 0.95, 1.01)


def tally(readings: Sequence[tuple[Case, Result]]) -> Counter[str]:
    count: Counter[str] = Counter()
    for case, result in readings:
        marks, ok = list(case.marks(result.status, result.data).values()), result.status is Status.OK
        kept = case.retained(result.compressed)
        count.update(
            fields=len(marks), right=sum(marks), published=ok * len(marks), wrong=ok * marks.count(False)
        )
        count.update(cases=case.has_values, unattended=case.has_values and ok and all(marks))
        count.update(spellings=len(kept), kept=sum(kept))
    return count


def _cases(name: str) -> list[Case]:
    """Of a set that the reader was fitted on, only the sites that were set aside."""
    if name in ("public", "monitoring"):
        return [case for case in cases.corpus(name) if case.is_set_aside]
    if name not in cases.SETS and not Path(name).is_file():
        raise click.BadParameter(f"{name} is neither a known set nor a file.", param_hint="--set")
    return cases.corpus(name) if name in cases.SETS else cases.from_file(Path(name), name)


def _text_length(case: Case) -> float:
    return len(markup.visible_text(markup.parse_html(case.page.html))) if case.has_values else math.inf


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "-"


def _calibration(readings: Sequence[tuple[Case, Result]]) -> None:
    fields = [
        (result.evidence[name].confidence, right)
        for case, result in readings
        for name, right in case.marks(result.status, result.data).items()
        if name in result.evidence
    ]
    for low, high in pairwise(_BINS):
        if inside := [field for field in fields if low <= field[0] < high]:
            mean, right = statistics.mean(field[0] for field in inside), sum(field[1] for field in inside)
            click.echo(
                f"  confidence {low} to {min(high, 1)}: mean {mean:.0%}, right {_share(right, len(inside))}"
            )


def _explain(case: Case, result: Result) -> None:
    marks = case.marks(result.status, result.data)
    if not all(marks.values()) or (result.status is not Status.OK and case.has_values):
        wrong = {name: str(result.data.get(name))[:60] for name, right in marks.items() if not right}
        click.echo(f"  {case.id}: {result.status} wrong={wrong} {result.reason[:240]}", err=True)


@click.command()
@click.option(
    "--set", "sets", multiple=True, default=["public", "monitoring"], help="Of the corpus, or a file."
)
@click.option("--reader", type=click.Choice(list(READERS)), default="chain", show_default=True)
@click.option("--model", "model_name", default="none", show_default=True)
@click.option("--every", default=1, help="Score only every nth case.")
@click.option("--shortest", type=int, help="Of those, only so many, with the least text.")
@click.option("--misses", is_flag=True, help="Print each case that is not ok and right.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts alone, a line for each set.")
def main(
    sets: list[str],
    reader: str,
    model_name: str,
    every: int,
    shortest: int | None,
    misses: bool,
    as_json: bool,
) -> None:
    """Print accuracy, unattended, wrong when published, retention and calibration for each set."""
    model = open_model(ModelSettings(model_name))
    for name in sets:
        readings, seconds = [], []
        sample = _cases(name)[::every]
        for case in sorted(sample, key=_text_length)[:shortest] if shortest else sample:
            start = time.process_time()
            readings.append((case, READERS[reader](case, model)))
            seconds.append(time.process_time() - start)
            if misses:
                _explain(*readings[-1])
        count = tally(readings)
        if as_json:
            click.echo(json.dumps(count))
            continue
        click.echo(
            f"{name}, {reader}: right {_share(count['right'], count['fields'])}, "
            f"unattended {_share(count['unattended'], count['cases'])}, "
            f"wrong when published {_share(count['wrong'], count['published'])}, "
            f"retention {_share(count['kept'], count['spellings'])}, "
            f"median {statistics.median(seconds):.2f} CPU seconds"
        )
        _calibration(readings)


if __name__ == "__main__":
    main()
