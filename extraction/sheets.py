"""A group of records as rows of candidates, in slots that mean the same thing in every row."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from extraction.candidate import Candidate
from extraction.dates import find_dates
from extraction.document import Document
from extraction.fitting import Unit, fit, pool
from extraction.groups import Group, Record, node_name
from extraction.outline import Outline, has_words
from extraction.schema import Field, Kind, nest
from extraction.words import fold

Column = list[Candidate | None]


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of one list, and for each field of its records the columns that could fill it."""

    layout: str
    """`rows`, `columns` for a table that lists across, or `line` for figures in a row of text."""
    group: Group | None
    size: int
    columns: dict[Field, dict[str, Column]]


def find_sheets(document: Document, fields: Sequence[tuple[Field, Unit]]) -> Iterator[Sheet]:
    held: dict[Field, dict[Record, list[Candidate]]] = {field: defaultdict(list) for field, _ in fields}
    for field, unit in fields:
        for candidate in pool(document, field, unit):
            for record in candidate.records:
                held[field][record].append(candidate)
    for group in document.groups:
        records = [record for record in group.records if not is_summary(record, document.outline)]
        if records:
            columns = {field: _down(records, held[field], document.outline) for field in held}
            yield Sheet("rows", group, len(records), columns)
        if group.has_headers and len(fields) > 1 and 1 <= len(group.records) <= 15:
            yield from _across(document, group, held)
    if len(fields) == 1 and fields[0][0].kind is not Kind.TEXT:
        yield from _lines(document, fields[0][0])


def is_summary(record: Record, outline: Outline) -> bool:
    first = outline.line_at(record.span[0]).text
    return (
        record.is_total
        or re.fullmatch(r"(?:grand |sub)?(?:total[ei]?s?|totais|gesamt|summe)(?: gen?eral)?\W*", fold(first))
        is not None
    )


def records_of(
    fields: Sequence[tuple[Field, Unit]], columns: Sequence[Column]
) -> list[tuple[Any, list[Candidate]]]:
    """Each record with the candidates that it was made from. Rows that fill under half of the fields are not records."""
    records = []
    for cells in zip(*columns, strict=True):
        values = [
            fit(cell, field, unit) if cell else None
            for cell, (field, unit) in zip(cells, fields, strict=True)
        ]
        if 2 * sum(value is not None for value in values) >= len(values):
            records.append(
                (nest(zip((f for f, _ in fields), values, strict=True)), list(filter(None, cells)))
            )
    return records


def _down(records: list[Record], held: dict[Record, list[Candidate]], outline: Outline) -> dict[str, Column]:
    columns: dict[str, Column] = defaultdict(lambda: [None] * len(records))
    for index, record in enumerate(records):
        seen: Counter[str] = Counter()
        for candidate in held.get(record, ()):
            for slot in _slots(candidate, record, outline):
                columns[f"{slot}|{seen[slot]}"][index] = candidate
                seen[slot] += 1
    return dict(columns)


def _slots(candidate: Candidate, record: Record, outline: Outline) -> Iterator[str]:
    """Each way of saying which part of its record a candidate is."""
    kind = f"{candidate.kind}{'~' if candidate.struck else ''}{'/' + candidate.form if candidate.kind is Kind.TEXT else ''}"
    if cell := next((cell for cell in record.cells if cell.span[0] <= candidate.start < cell.span[1]), None):
        unique = (
            cell.header
            and not find_dates(cell.header)
            and sum(other.header == cell.header for other in record.cells) == 1
        )
        yield (
            f"under {fold(cell.header)}|{kind}"
            if unique
            else f"column {cell.column}/{record.cells[-1].column}|{kind}"
        )
        return
    path = []
    for node in (candidate.element, *candidate.element.iterancestors()):
        if (
            node is record.group.element
            or outline.spans[node][1] - outline.spans[node][0] >= record.span[1] - record.span[0]
        ):
            break
        path.append(node_name(node))
    yield f"at {'/'.join(reversed(path))}|{kind}"
    if candidate.label and len(candidate.label) <= 30:
        yield f"after {fold(candidate.label)}|{kind}"
    if candidate.number and candidate.number.currency:
        yield f"money|{kind}"
    elif candidate.kind is Kind.NUMBER and candidate.suffix:
        yield f"before {fold(candidate.suffix).split()[0].removesuffix('s')}|{kind}"


def _across(
    document: Document, group: Group, held: dict[Field, dict[Record, list[Candidate]]]
) -> Iterator[Sheet]:
    """A table whose headers are the things listed and whose rows are their properties."""
    outline = document.outline
    titles = [line for line in outline.lines_in((group.span[0], group.records[0].span[0] - 1))]
    headers = list(dict.fromkeys(cell.header for cell in group.records[0].cells[1:]))
    if len(headers) < 2 or not all(headers):
        return
    columns: dict[Field, dict[str, Column]] = {}
    for field, by_record in held.items():
        columns[field] = {}
        for record in group.records:
            firsts = {
                c.column: c for c in reversed(by_record.get(record, ())) if c.cell is not record.cells[0]
            }
            if firsts:
                columns[field][f"beside {fold(outline.text_of(record.cells[0].span))}"] = [
                    firsts.get(h) for h in headers
                ]
        kind = (
            Kind.TEXT if field.kind is Kind.ANY else Kind.NUMBER if field.kind is Kind.INTEGER else field.kind
        )
        named = {
            c.line.text: c
            for c in reversed(document.candidates(kind))
            if c.line in titles and c.line and c.form in ("", "timed")
        }
        if named:
            columns[field]["header"] = [named.get(header) for header in headers]
    yield Sheet("columns", group, len(headers), columns)


def _lines(document: Document, field: Field) -> Iterator[Sheet]:
    """Figures with only punctuation between them, such as a lottery's, even over several lines."""
    runs: list[list[Candidate]] = []
    for line, found in groupby(
        (c for c in document.figures if c.number), key=lambda candidate: candidate.line
    ):
        numbers = list(found)
        if (
            line
            and len(numbers) > 2
            and not has_words(
                re.sub(r" (?:and|et|und) ", "", document.outline.text[numbers[0].start : numbers[-1].end])
            )
        ):
            if (
                runs
                and not re.search(r"\w", document.outline.text[runs[-1][-1].end : numbers[0].start])
                and not numbers[0].cell
            ):
                runs[-1] += numbers
            else:
                runs.append(numbers)
    for run in runs:
        yield Sheet("line", None, len(run), {field: {"each": list(run)}})
