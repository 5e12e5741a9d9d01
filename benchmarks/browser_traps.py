"""The traps that need a browser, through `versus extract`: `python -m benchmarks.browser_traps [ID]...`."""

import tempfile
from collections import Counter
from pathlib import Path

import click
import simplejson
from click.testing import CliRunner

from benchmarks.cases import CORPUS
from extraction.result import Result
from tests.support import traps
from tests.support.site import Site
from versus.cli.extract import extract


@click.command()
@click.argument("names", nargs=-1)
@click.option("--model", default="none", show_default=True)
def main(names: tuple[str, ...], model: str) -> None:
    count: Counter[str] = Counter()
    with Site() as site, Site() as other, tempfile.TemporaryDirectory() as folder:
        schema = Path(folder, "schema.json")
        for row in traps.rows(CORPUS.parent / "traps.jsonl"):
            if not row.get("browser") or (names and row["id"] not in names):
                continue
            schema.write_text(simplejson.dumps(row["schema"]))
            options = ["--prompt", row["prompt"], "--schema", str(schema), "--model", model, "--json"]
            run = CliRunner().invoke(extract, [traps.serve(row, site, other), *options])
            result = Result.from_json(run.stdout)
            count[verdict := traps.verdict(row, result)] += 1
            values = "right" if result.data == row["expected"] else "other"
            click.echo(f"{row['id']}: {verdict}, with {values} values. {result.reason}")
    click.echo(dict(count))


if __name__ == "__main__":
    main()
