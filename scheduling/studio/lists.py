"""Taking a table's rows as a field, and changing its columns."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from extraction.candidates.candidate_table import CandidateTable, Column
from extraction.candidates.row_selection import Selection
from extraction.checks import Request
from extraction.correction import CorrectionError
from extraction.recipes.lists import selected, tables, whole_list
from extraction.recipes.pointing_lists import lists_at
from extraction.result import Result
from extraction.schema import Field, Kind, Unit
from extraction.text import Span
from scheduling.studio import fields
from scheduling.studio.page import SavedPage

_MOST_COLUMNS = 12
#: The start of a longer caption makes no name.
_WORDS_OF_A_TITLE = 5


class _Wanted(NamedTuple):
    column: Field
    span: Span | None
    """Where one of its cells stands. None for a column that the page lacks."""
    unit: Unit = Unit()


def add_list(page: SavedPage, result: Result, node: int) -> Result:
    """A new field with the rows of a table or of a row of cards, and a column for each of their parts."""
    group = page.lists().get(node)
    probes = {kind: Field((kind.value,), kind) for kind in (Kind.TEXT, Kind.NUMBER, Kind.DATE)}
    probe = Field(("rows",), Kind.LIST, columns=tuple(probes.values()))
    found = tables(probe, [Unit()] * len(probes), page.survey, spans=False)
    table = next(
        (t for t in found if t.layout == "rows" and t.records[0] and t.records[0].group is group), None
    )
    if table is None or group is None:
        raise CorrectionError(_("There is no list there."))
    parts = [_parts(page, table, row) for row in range(min(table.size, 10))]
    columns: list[Field] = []
    slots = []
    for header, span in max(parts, key=lambda row: sum(start < end for _header, (start, end) in row)):
        kind = fields.kind_at(page, span)
        slot = _slot_at(table.columns[probes[kind]], span)
        is_filled = slot and 2 * sum(map(bool, table.columns[probes[kind]][slot])) >= table.size
        if is_filled and len(columns) < _MOST_COLUMNS:
            columns.append(Field((fields.name_for(header, kind, [one.name for one in columns]),), kind))
            slots.append(slot)
    if not columns:
        raise CorrectionError(_("That list has no values that line up."))
    title = group.caption if len(group.caption.split()) <= _WORDS_OF_A_TITLE else ""
    name = fields.name_for(title, Kind.LIST, list(result.data))
    cell = next(filter(None, table.columns[probes[columns[0].kind]][str(slots[0])]))
    field = Field((name,), Kind.LIST, columns=tuple(columns))
    return fields.point(page, result, field, None, " ".join([cell.place, *map(str, slots)]))


def column_named(result: Result, name: str) -> tuple[Field, Field] | None:
    """A list and its column, for a name such as `rows.price`."""
    pairs = ((field, column) for field in fields.fields(result) for column in field.columns)
    return next((pair for pair in pairs if name == f"{pair[0].name}.{pair[1].name}"), None)


def change_column(page: SavedPage, result: Result, field: Field, old: Field, new: Field | None) -> Result:
    """Give a column another name or type; with no `new`, drop it."""
    if new and new.path != old.path:
        fields.check_name(new, field.columns)
    wanted, selection = _columns(page, result, field)
    at = field.columns.index(old)
    unit = wanted[at].unit if new and new.kind is old.kind else Unit()
    wanted[at : at + 1] = [_Wanted(new, wanted[at].span, unit)] if new else []
    if not wanted:
        raise CorrectionError(_("A list needs at least one column."))
    return _read_again(page, result, field, wanted, selection)


def add_column(page: SavedPage, result: Result, field: Field, node: int) -> Result:
    span = fields.span_of(page, node)
    wanted, selection = _columns(page, result, field)
    records = page.survey.document.records_at(page.text.line_at(span[0]), span[0])
    cell = records[0].cell_at(span[0]) if records else None
    kind = fields.kind_at(page, span)
    name = fields.name_for(cell.header if cell else "", kind, [column.name for column in field.columns])
    # A list of plain values becomes one of records.
    wanted = [one._replace(column=replace(one.column, path=one.column.path or ("item",))) for one in wanted]
    return _read_again(page, result, field, [*wanted, _Wanted(Field((name,), kind), span)], selection)


def _columns(page: SavedPage, result: Result, field: Field) -> tuple[list[_Wanted], Selection]:
    asked = fields.requests_of(result).get(field.name)
    units = [Unit(**unit) for unit in asked["units"]] if asked else [Unit()] * len(field.columns)
    selection = Selection(**asked["selection"]) if asked else Selection()
    evidence = result.evidence.get(field.name)
    request = Request(field, result.prompt)
    if not (found := lists_at(evidence.place if evidence else "", request, units, selection, page.survey)):
        raise CorrectionError(_("Take the rows of a table for this list first."))
    cells = (
        next(filter(None, column), None) for column in zip(*(r.slots for r in found[0].rows), strict=True)
    )
    spans = [cell and (cell.start, cell.end) for cell in cells]
    return list(map(_Wanted, field.columns, spans, units)), selection


def _read_again(
    page: SavedPage, result: Result, old: Field, wanted: Sequence[_Wanted], selection: Selection
) -> Result:
    field, units = replace(old, columns=tuple(one.column for one in wanted)), [one.unit for one in wanted]
    for table in tables(field, units, page.survey):
        slots = [one.span and _slot_at(table.columns[one.column], one.span) for one in wanted]
        is_whole = all(slot or not one.span for slot, one in zip(slots, wanted, strict=True))
        if is_whole and any(slots) and (whole := whole_list(table, slots, field, units, page.survey)):
            asked = {"units": list(map(asdict, units)), "selection": asdict(selection)}
            place = selected(whole, selection, page.survey)[0].place
            return fields.point(page, fields.forgetting(result, field, asked), field, None, place)
    raise CorrectionError(_("The rows of this list have no such values there."))


def _slot_at(columns: dict[str, Column], span: Span) -> str | None:
    """The fullest of the columns that have the most of this text in a cell."""
    fitting = [
        (
            min(cell.end, span[1]) - max(cell.start, span[0]),
            sum(map(bool, cells)),
            cell.start - cell.end,
            slot,
        )
        for slot, cells in columns.items()
        for cell in cells
        if cell and cell.start < span[1] and span[0] < cell.end
    ]
    return max(fitting, key=lambda fit: fit[:3])[3] if fitting else None


def _parts(page: SavedPage, table: CandidateTable, row: int) -> list[tuple[str, Span]]:
    record = table.records[row]
    assert record
    lines = page.text.lines_in(record.span)
    return [(c.header, c.span) for c in record.cells] or [("", (line.start, line.end)) for line in lines]
