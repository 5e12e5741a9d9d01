"""Requests that need every row of a real table: `python -m benchmarks.long_tables superlatives|paged`.

The tables are the corpus's. Their right answers are worked out from the markup, without the reader.
"""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from pathlib import Path
from typing import Any

import click
import lxml.html

import extraction
from benchmarks import cases
from benchmarks.readers import NO_MODEL
from extraction.fetch import FetchOptions, keep_browser, load
from extraction.page import Page
from extraction.result import Result, Status
from tests.support.site import Reply, Site

_ROWS = range(5, 101)
_FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+|\d+(?:\.\d\d?)?")
_HEADER, _NAME = re.compile(r"[^\W\d][^\[\]]{2,39}"), re.compile(r"[^\W\d][^\d\[\]]{2,39}")
_LIBRARIES = (
    Path("/usr/share/javascript/jquery/jquery.min.js"),
    Path("/usr/share/javascript/jquery-datatables/jquery.dataTables.min.js"),
)


@dataclass(frozen=True)
class Table:
    """A column of names and one of figures, under headers that no other table of the page has."""

    case: cases.Case
    name: str
    figure: str
    rows: list[tuple[str, str]]

    @property
    def records(self) -> list[dict[str, Any]]:
        return [{"name": name, "figure": Decimal(figure.replace(",", ""))} for name, figure in self.rows]


def tables(reserved: bool) -> Iterator[Table]:
    for case in {case.site: case for case in cases.corpus("public")}.values():
        if case.is_set_aside == reserved and "<th" in (html := case.page.html):
            root = lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))
            headers = Counter(_text(cell) for cell in root.iter("th"))
            plain = root.xpath("//table[not(.//table or .//*[@rowspan or @colspan])]")
            if found := next(filter(None, (_table(case, table, headers) for table in plain)), None):
                yield found


def _table(case: cases.Case, table: lxml.html.HtmlElement, headers: Counter[str]) -> Table | None:
    rows = [[_text(cell) for cell in row.xpath("th|td")] for row in table.iter("tr")]
    if len(rows) - 1 not in _ROWS or len(set(map(len, rows))) > 1 or "total" in _text(table).lower():
        return None
    columns = {top: cells for top, *cells in zip(*rows, strict=True) if _HEADER.fullmatch(top)}
    columns = {top: cells for top, cells in columns.items() if headers[top] == 1}
    names = [top for top, cells in columns.items() if len({*filter(_NAME.fullmatch, cells)}) == len(rows) - 1]
    figures = [top for top, cells in columns.items() if all(map(_FIGURE.fullmatch, cells))]
    if not names or not figures:
        return None
    return Table(case, names[0], figures[-1], [*zip(columns[names[0]], columns[figures[-1]], strict=True)])


def _text(element: lxml.html.HtmlElement) -> str:
    shown = element.xpath(".//text()[not(ancestor::*[contains(translate(@style, ' ', ''), 'display:none')])]")
    return " ".join("".join(shown).split())


def superlatives(table: Table) -> Iterator[tuple[str, Result, bool]]:
    for word, end in (("highest", max), ("lowest", min)):
        best = end(record["figure"] for record in table.records)
        winners = [record["name"] for record in table.records if record["figure"] == best]
        requests = [(f"The {word} {table.figure}", table.figure, "number", best)]
        if len(winners) == 1:
            requests.append(
                (f"The {table.name} with the {word} {table.figure}", table.name, "string", *winners)
            )
        for prompt, key, kind, answer in requests:
            result = _read(table.case.page, prompt, {key: {"type": kind}})
            yield kind, result, cases.equal(result.data.get(key), answer)


def paged(table: Table) -> Iterator[tuple[str, Result, bool]]:
    """The table as DataTables shows it, ten rows at a time, in each of the ways that it takes its data."""
    body = "".join(f"<tr><td>{escape(name)}<td>{figure}" for name, figure in table.rows)
    data = json.dumps([(escape(name, quote=False), figure) for name, figure in table.rows])
    sources = {"script": ("", f"data: {data}"), "markup": (body, ""), "ajax": ("", "ajax: 'rows.json'")}
    columns = {table.name: {"type": "string"}, table.figure: {"type": "number"}}
    fields = {"rows": {"type": "array", "items": {"type": "object", "properties": columns}}}
    answer = [{table.name: record["name"], table.figure: record["figure"]} for record in table.records]
    with Site() as site:
        site.pages["/tables.js"] = "\n".join(path.read_text("utf-8") for path in _LIBRARIES)
        site.pages["/rows.json"] = Reply(f'{{"data": {data}}}', headers={"Content-Type": "application/json"})
        for source, (rows, setting) in sources.items():
            site.pages["/"] = (
                f"<html lang=en><script src=tables.js></script><table><thead><tr><th>{escape(table.name)}"
                f"<th>{escape(table.figure)}<tbody>{rows}</table>"
                f"<script>$('table').DataTable({{order: [], {setting}}})</script>"
            )
            for pages in (1, 20):
                page = load(site.url(), FetchOptions(max_pages=pages))
                result = _read(page, f"List every {table.name} with its {table.figure}", fields)
                yield f"{source}, max_pages {pages}", result, cases.equal(result.data.get("rows"), answer)


def _read(page: Page, prompt: str, fields: dict[str, Any]) -> Result:
    return extraction.extract(page, prompt, schema={"type": "object", "properties": fields}, model=NO_MODEL)


PARTS = {"superlatives": superlatives, "paged": paged}


@click.command()
@click.argument("part", type=click.Choice(list(PARTS)))
@click.option("--reserved", is_flag=True, help="Use the fifth of the sites that takes no part in tuning.")
@click.option("--sample", type=click.IntRange(1), help="At most this many tables.")
@click.option("--misses", is_flag=True, help="Print each reading that is not ok and right.")
def main(part: str, reserved: bool, sample: int | None, misses: bool) -> None:
    if part == "paged" and not all(path.exists() for path in _LIBRARIES):
        raise click.ClickException("This needs Debian's package libjs-jquery-datatables.")
    every = [table for table in tables(reserved) if part != "paged" or len(table.rows) > 10]
    counts: dict[str, Counter[str]] = {}
    with keep_browser():
        for table in random.Random(0).sample(every, min(sample or len(every), len(every))):
            for kind, result, right in PARTS[part](table):
                ok = result.status is Status.OK
                verdict = f"{'published' if ok else 'held'} {'right' if right else 'wrong'}"
                counts.setdefault(kind, Counter())[verdict] += 1
                if misses and not (ok and right):
                    click.echo(
                        f"{table.case.id} ({kind}) {result.prompt!r}: {verdict}. {result.reason[:160]}"
                    )
    for kind, count in counts.items():
        click.echo(f"{kind}: {dict(sorted(count.items()))}")


if __name__ == "__main__":
    main()
