"""Reasons not to publish a list, however it was chosen."""

from collections.abc import Iterator, Sequence

from extraction.candidates.candidate_table import Row
from extraction.candidates.coerce import within_limits
from extraction.candidates.document import Document
from extraction.candidates.paging import more_pages
from extraction.checks.flaw import Flaw, Request
from extraction.checks.values import ambiguity_code, flaws_of_unit, is_sentinel, is_zero
from extraction.chosen import ChosenList
from extraction.page import Page
from extraction.schema import Kind, Unit
from extraction.tables.detect import node_name


def flaws_of_list(
    choice: ChosenList, units: Sequence[Unit], request: Request, page: Page, document: Document
) -> Iterator[Flaw]:
    field, rows = request.field, choice.rows
    yield from {Flaw(ambiguity_code(cell), cell.ambiguity): None for cell in choice.cells if cell.ambiguity}
    if not within_limits(choice.value, field):
        yield Flaw("limits", f"its {len(rows)} records are outside the schema's limits")
    for at, (column, unit) in enumerate(zip(field.columns, units, strict=True)):
        cells = [cell for row in rows if (cell := row.slots[at])]
        numbers = [cell.number for cell in cells if cell.number]
        if column.required and len(cells) < len(rows):
            yield Flaw("required", f"some records have no {column.name}, which the schema requires")
        if numbers and all(map(is_zero, numbers)):
            yield Flaw("zero", "every figure of a column is zero, which may be a placeholder")
        if sentinel := next(filter(is_sentinel, numbers), None):
            yield Flaw("sentinel", f"{sentinel.text!r} may be a placeholder for a missing value")
        if numbers:
            yield from flaws_of_unit(cells[0], unit, Request(column, request.prompt), document)
    if reason := _cut_short(choice, page, document):
        yield Flaw("partial", reason)
    gaps = _skipped_value(rows, document) or _skipped_record(rows, document)
    if reason := gaps or _hidden_total(rows) or _split_records(rows):
        yield Flaw("gaps", reason)


def _cut_short(choice: ChosenList, page: Page, document: Document) -> str:
    """The first few rows are the same however many follow."""
    selection, last = choice.selection, choice.rows[-1].record
    if selection.order in ("first", "newest") and selection.count == len(choice.rows):
        return ""
    if page.incomplete or page.pages > 1 or last is None:
        return page.incomplete and f"the list may be incomplete: {page.incomplete}"
    return more_pages(last.group, document.page_text) or ""


def _skipped_value(rows: Sequence[Row], document: Document) -> str:
    """A null is right for an empty cell, but not for a card that has its price in some other markup."""
    for column in zip(*(row.slots for row in rows), strict=True):
        model = next(filter(None, column), None)
        if model and model.kind is Kind.TEXT and model.line and model.line.level and None in column:
            return "a record's title was not read"
        if model is None or model.number is None or not model.number.currency or model.struck or model.cell:
            continue
        for row, cell in zip(rows, column, strict=True):
            figures = document.figures_in(row.record.span) if row.record and cell is None else []
            if spare := [c for c in figures if c.number and c.number.currency and c not in row.slots]:
                return f"{spare[0].quote!r} belongs to a record, and was not read"
    return ""


def _skipped_record(rows: Sequence[Row], document: Document) -> str:
    """A card of the same class as the others that is built too differently to have been grouped with them."""
    record, page_text = rows[0].record, document.page_text
    if record is None or record.cells:
        return ""
    group = record.group
    spans = {other.span for other in group.records}
    children = [child for child in group.element if child in page_text.spans]
    names = {node_name(child) for child in children if page_text.spans[child] in spans}
    # Beyond the last row that is asked for, a stray card changes nothing.
    last = rows[-1].record
    end = (
        last.span[1]
        if last and last.group is group and last is not group.records[-1]
        else len(page_text.text)
    )
    for child in children:
        span = page_text.spans[child]
        alike = node_name(child) in names and (child.tag == "li" or child.get("class"))
        # Among records that have figures, a box with none is their title.
        is_title = any(cell.number for cell in rows[0].cells) and not document.figures_in(span)
        if alike and span not in spans and span[0] < end and not is_title:
            return f"{page_text.text_of(span)[:40]!r} stands among the records, and was not read"
    return ""


def _split_records(rows: Sequence[Row]) -> str:
    """Rows of two builds in turn, of which only one has some field, are the halves of one record."""
    builds = [(len(row.record.cells), [cell is None for cell in row.slots]) for row in rows if row.record]
    in_turn = len(builds) > 2 and builds[2:] == builds[:-2]
    differ = in_turn and builds[0][0] != builds[1][0] and builds[0][1] != builds[1][1]
    return "each record seems to take two rows, and they were read apart" if differ else ""


def _hidden_total(rows: Sequence[Row]) -> str:
    for column in zip(*(row.slots for row in rows), strict=True):
        values = [cell.number.value for cell in column if cell and cell.number]
        # Small figures add up by chance.
        telling = len(values) == len(rows) > 3 and min(values) > 0 and sum(values) > 200
        if telling and rows[0].record and sum(values) in (2 * values[0], 2 * values[-1]):
            return "one of its records is the sum of the others, and may be a total"
    return ""
