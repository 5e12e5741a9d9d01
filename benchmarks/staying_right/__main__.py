"""`python -m benchmarks.staying_right`: how often a taught job publishes wrongly, or holds needlessly."""

import contextlib
import random
import re
from collections import Counter
from typing import Any

import click

from benchmarks.report import Unavailable
from benchmarks.staying_right import dates, siblings
from benchmarks.staying_right.corpus import Row, corpus, html_of
from extraction import ModelSettings
from tests.support import mutations, traps
from tests.support.teaching import without_reader

PARTS = ("traps", "siblings", "mutations", "dates")
KINDS = {
    "harmless": mutations.HARMLESS,
    "harmful": mutations.HARMFUL,
    "all": mutations.HARMLESS + mutations.HARMFUL,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--model", default="none", help="The language model; `default` for the default one.")
@click.option("--no-reader", is_flag=True, help="Hold whatever the recipe alone cannot read. Much faster.")
@click.option("--reserved", is_flag=True, help="Use the fifth of the sites that takes no part in tuning.")
@click.option("--sample", type=click.IntRange(1), help="At most this many pages, or families of siblings.")
@click.option("--share", type=(click.IntRange(1),) * 2, default=(1, 1), help="K N: only the Kth of N shares.")
@click.option("--under", type=click.IntRange(1), metavar="KB", help="Only the pages that are smaller.")
@click.option("--only", metavar="REGEX", default="", help="Only the cases whose id matches.")
@click.option("--kind", type=click.Choice(list(KINDS)), default="all", help="Which mutations to make.")
@click.option("--seed", default=0)
@click.option("--rounds", type=click.IntRange(1), default=1, help="Seeds of mutations for each page.")
@click.option("--misses", "show", is_flag=True, help="List each miss, and each date in force.")
def main(
    parts: tuple[str, ...],
    model: str,
    no_reader: bool,
    reserved: bool,
    sample: int | None,
    share: tuple[int, int],
    under: int | None,
    only: str,
    kind: str,
    seed: int,
    rounds: int,
    show: bool,
) -> None:
    """Measure all parts, or those named."""
    settings = ModelSettings(None if model == "default" else model)

    def real() -> list[Row]:
        try:
            return [
                row
                for name in ("extraction", "monitoring", "public")
                for row in corpus(name, reserved=reserved)
                if under is None or len(html_of(row)) < 1000 * under
            ]
        except Unavailable as lack:
            raise click.ClickException(str(lack)) from None

    def some(cases: list[Any]) -> list[Any]:
        cases = [
            case for case in cases if re.search(only, (case[0] if isinstance(case, list) else case)["id"])
        ]
        cases = random.Random(seed).sample(cases, min(sample, len(cases))) if sample else cases
        return cases[share[0] - 1 :: share[1]]

    with without_reader() if no_reader else contextlib.nullcontext():
        for part in parts or PARTS:
            misses: list[str] = []
            count: Counter[str]
            if part == "traps":
                cases = [row for row in traps.rows() if "learned_on" in row or not no_reader]
                count = traps.measure(some(cases), settings, misses)
            elif part == "siblings":
                count = siblings.measure(some(siblings.families(real())), settings, misses)
            elif part == "mutations":
                count = mutations.measure(
                    (row | {"html": html_of(row)} for row in some(real())),
                    settings,
                    misses,
                    range(seed, seed + rounds),
                    KINDS[kind],
                )
            else:
                count = dates.measure(some(real()), misses)
            click.echo("\n".join([*(misses if show else ()), f"{part}: {dict(sorted(count.items()))}"]))


if __name__ == "__main__":
    main()
