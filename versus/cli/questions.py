"""`versus questions`: import and export."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import click

from versus.cli.common import BadInput, boot

_SOME_REFUSED = 3
_SEPARATORS = {"comma": ",", "point": "."}


@click.group()
def questions() -> None:
    """Import and export questions."""


@questions.command("import")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--decimal", type=click.Choice(list(_SEPARATORS)), help="How to read 1.234 and 1,234 in a CSV file."
)
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def import_(file: IO[bytes], decimal: str | None, as_json: bool) -> None:
    """Import a CSV or JSON Lines FILE (- for standard input). New questions wait for review.

    Exits 3 if some rows were refused; the others are stored.
    """
    boot()
    from questions.importing import Import, UnreadableFile

    try:
        work = Import(file, decimal=_SEPARATORS.get(decimal or "", ""))
    except UnreadableFile as fault:
        raise BadInput(str(fault)) from None
    if ignored := work.summary()["ignoredColumns"]:
        print(f"Ignoring unknown columns: {', '.join(map(repr, ignored))}", file=sys.stderr)
    with _progress("Importing") as advance:
        for refusals in work.batches():
            for row, reason, message, sample in refusals:
                hint = " with --decimal" if reason == "ambiguous_number" else ""
                print(f"Row {row}: {message}{hint}" + (f" ({sample})" if sample else ""), file=sys.stderr)
            advance(work.progress)
    summary = work.summary()
    sentence = (
        "{found} found: {inserted} inserted, {duplicate} duplicate, {changed} changed, {rejected} rejected."
    )
    click.echo(json.dumps(summary) if as_json else sentence.format(**summary))
    if work.counts.rejected:
        sys.exit(_SOME_REFUSED)


@questions.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), default="-")
@click.option("--format", type=click.Choice(["csv", "jsonl"]), help="Default: by FILE's ending, else jsonl.")
@click.option("--status", type=click.Choice(["PENDING_REVIEW", "ACTIVE", "REJECTED"], case_sensitive=False))
@click.option("--type", type=click.Choice(["BINARY", "NUMERIC"], case_sensitive=False))
@click.option("--category", default="")
@click.option("--run", type=click.UUID, help="Only what this crawl or import brought.")
def export(file: Path, format: str | None, category: str, **filters: Any) -> None:
    """Write questions, with their answers, to FILE or standard output."""
    boot()
    from questions import exporting
    from questions.selection import Selection
    from questions.text import normalise

    chosen = Selection(category=normalise(category).upper(), **filters).questions()
    total, done = chosen.count(), 0
    with _output(file) as output, _progress("Exporting") as advance:
        for part, count in exporting.export(
            chosen, format or ("csv" if file.suffix.lower() == ".csv" else "jsonl")
        ):
            output.write(part.encode())
            done += count
            advance(done / max(total, done, 1))
    click.echo(f"{done} exported.", err=True)


@contextlib.contextmanager
def _output(file: Path) -> Iterator[IO[bytes]]:
    """An earlier export is replaced only by a whole new one."""
    if str(file) == "-":
        yield sys.stdout.buffer
        return
    draft = file.with_name(f".{file.name}.part") if file.is_file() or not file.exists() else file
    try:
        with draft.open("wb") as output:
            yield output
        if draft != file:
            draft.replace(file)
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from None
    finally:
        if draft != file:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal; elsewhere, a line for each tenth."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1)
            yield lambda share: bar.update(task, completed=share)
        return
    told = {0, 10}

    def tell(share: float) -> None:
        if (tenth := round(share * 10)) not in told:
            told.add(tenth)
            click.echo(f"{label}: {share:.0%}", err=True)

    yield tell
