"""`./run bench`: run the speed and memory benchmarks, and print each ratio beside its target."""

import contextlib
import dataclasses
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor

import click
from rich.console import Console
from rich.table import Table

from benchmarks.report import Ratio, measure_in_child
from tests.support import services

BENCHMARKS = (
    "ingest",
    "crawl",
    "question_bank",
    "busy_bank",
    "spider_list",
    "tick",
    "many_urls",
    "replays",
    "kept_reader",
    "storage",
    "system",
    "rendering",
    "first_reading",
    "scaling",
    "recall",
    "files",
    "studio",
    "job_pages",
)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS))
@click.option(
    "--scale", default=1.0, type=click.FloatRange(0.001), help="1 is the size that the targets are for."
)
@click.option("--json", "as_json", is_flag=True, help="Print the results for scripts.")
def main(names: tuple[str, ...], scale: float, as_json: bool) -> None:
    """Run all benchmarks, or those named. Exits 1 if one could not run."""
    results: list[tuple[str, Ratio]] = []
    missing: dict[str, str] = {}
    with contextlib.ExitStack() as scope:
        for name in [name for name in os.environ if name.startswith(("DB_", "REDIS_URL"))]:
            del os.environ[name]
        try:
            os.environ.update(scope.enter_context(services.running(services.Postgres)).env)
        except services.NotInstalled as lack:
            click.echo(f"Measuring on SQLite, since {lack}", err=True)
        for name in names or BENCHMARKS:
            click.echo(f"Measuring {name}…", err=True)
            # A process for each, so that none finds another's Django, caches or memory.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                try:
                    results += [
                        (name, ratio) for ratio in process.submit(measure_in_child, name, scale).result()
                    ]
                except Exception as error:
                    missing[name] = f"{type(error).__name__}: {error}"
                    click.echo(f"{name} did not run. {missing[name]}", err=True)
    if as_json:
        rows = [{"benchmark": n, **dataclasses.asdict(r), "ratio": r.ratio, "met": r.met} for n, r in results]
        click.echo(json.dumps({"scale": scale, "results": rows, "not_run": missing}, indent=2))
    else:
        Console().print(_table([ratio for _, ratio in results]))
    sys.exit(bool(missing))


def _table(ratios: list[Ratio]) -> Table:
    table = Table("Work", "Ours", "Beside", "Ratio", "Target", show_lines=True)
    for r in ratios:
        bounds = [
            f"{sign} {limit:g}" for sign, limit in (("≥", r.at_least), ("≤", r.at_most)) if limit is not None
        ]
        table.add_row(
            f"{r.work}\n{r.note}".strip(),
            f"{_figure(r.ours)} {r.unit}",
            f"{r.beside_what}: {_figure(r.beside)} {r.unit}" if r.beside_what else "",
            _figure(r.ratio) if r.beside_what else "",
            ", ".join(bounds) + {None: "", True: ": met", False: ": MISSED"}[r.met],
        )
    return table


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    main()
