"""Learn where a list stands and which column fills each field, and read it again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from extraction import landmarks, list_doubts
from extraction.candidate import Candidate
from extraction.lists import ListOption
from extraction.locators import Locator
from extraction.scene import Scene
from extraction.schema import Field
from extraction.selection import select
from extraction.series import in_parts, with_whole_lists
from extraction.sheets import Column, Row, Sheet, find_sheets, rows_of
from extraction.steps import Misfit, Step, decimal_mark, notation_of, settle
from extraction.wants import Want


@dataclass(frozen=True)
class _Found:
    sheet: Sheet
    rows: list[Row]

    @property
    def first(self) -> Candidate:
        return self.rows[0].cells[0]


def learn_list(want: Want, option: ListOption, ranked_first: bool, scene: Scene) -> Step:
    step = Step(
        [column.unit for column in want.columns],
        ranked_first=ranked_first,
        layout=option.sheet.layout,
        slots=list(option.slots),
        selection=option.selection,
    )
    twins = _readings(step, want.field, scene)
    own = next((twin for twin in twins if _holds(twin, option)), None)
    if own is None:
        return step
    place = Locator(
        "list",
        label=landmarks.signature(own.first.label, dates=False) if step.layout == "line" else "",
        section=landmarks.sections(own.first, scene),
        classes=landmarks.paths(own.first)[1],
        needs_section=len(twins) > 1,
    )
    alike = [twin for twin in twins if _is_there(place, twin.first, scene)]
    return replace(
        step,
        locators=[replace(place, twins=[alike.index(own), len(alike)] if len(alike) > 1 else [])],
        notation=next((notation_of(cell) for cell in option.cells if cell.ambiguity), ""),
        decimal_marks=[decimal_mark(column) for column in _columns(own.rows)],
        size=len(own.rows),
        shapes=[_shape(column) for column in _columns(own.rows)],
        flaws=_flaws(own, step, scene),
    )


def replay_list(item: Field, step: Step, scene: Scene) -> list[Row]:
    place = step.locators[0]
    twins = [twin for twin in _readings(step, item, scene) if _is_there(place, twin.first, scene)]
    index, count = place.twins or (0, 1)
    # Bare figures have nothing but their number to show that none was lost or gained.
    if len(twins) != count or (
        step.layout == "line" and twins[index].first.number and len(twins[index].rows) != step.size
    ):
        raise Misfit(f"the list {item.name} is no longer as it was")
    found = twins[index]
    if new := [flaw for flaw in _flaws(found, step, scene) if flaw not in step.flaws]:
        raise Misfit(f"the list {item.name} now has {new[0]}")
    shapes = zip(step.shapes, map(_shape, _columns(found.rows)), strict=False)
    if any(known and known != shape for known, shape in shapes):
        raise Misfit(f"a column of {item.name} is now in another unit")
    rows, _ = select(found.rows, step.selection, scene)
    for row in rows:
        if any(cell and settle(cell, step, item.name, at) is not cell for at, cell in enumerate(row.slots)):
            raise Misfit(f"{item.name} has become ambiguous")
    if doubt := list_doubts.about_rows(item, rows):
        raise Misfit(f"{item.name}: {doubt}")
    return rows


def _holds(found: _Found, option: ListOption) -> bool:
    start = option.cells[0].start
    return found.sheet.size == option.sheet.size and any(row.cells[0].start == start for row in found.rows)


def _columns(rows: Sequence[Row]) -> list[tuple[Candidate | None, ...]]:
    return list(zip(*(row.slots for row in rows), strict=True))


def _shape(column: Sequence[Candidate | None]) -> str:
    numbers = [cell.number for cell in column if cell and cell.number]
    shapes = Counter(f"{number.currency or ''}{'%' * number.percent}" for number in numbers)
    return next((shape for shape, count in shapes.items() if count > 0.8 * len(numbers)), "")


def _flaws(found: _Found, step: Step, scene: Scene) -> list[str]:
    rows, doubt = select(found.rows, step.selection, scene)
    group = rows[0].record.group if rows[0].record and not rows[0].record.cells else None
    chains = in_parts(with_whole_lists(scene.document.groups, scene.outline), scene.outline)
    filled = [sum(map(bool, column)) / len(rows) for column in _columns(rows)]
    flaws = {
        "rows that may not be the ones asked for": doubt,
        "a record or a value that would be passed over": list_doubts.about_gaps(rows, scene),
        "rows that cannot be read": len(found.rows) < found.sheet.size,
        "several parts": group and any(group.span == part.span for chain in chains for part in chain),
        "a column that is mostly empty": any(
            share < 0.5 and slot and "~" not in slot for share, slot in zip(filled, step.slots, strict=False)
        ),
    }
    return [flaw for flaw, present in flaws.items() if present]


def _is_there(place: Locator, first: Candidate, scene: Scene) -> bool:
    if place.label and landmarks.signature(first.label, dates=False) != place.label:
        return False
    titles = landmarks.sections(first, scene)
    return titles == place.section or (
        not place.needs_section
        and landmarks.paths(first)[1] == place.classes
        and (not titles or not set(titles).isdisjoint(place.section))
    )


def _readings(step: Step, item: Field, scene: Scene) -> list[_Found]:
    """The whole list as each sheet that has the step's slots would give it."""
    fields = list(zip(item.columns, step.units, strict=True))
    found = []
    for sheet in find_sheets(scene.document, fields):
        columns: list[Column] = [
            sheet.columns[column].get(slot, []) if slot else [None] * sheet.size
            for column, slot in zip(item.columns, step.slots, strict=True)
        ]
        if sheet.layout == step.layout and all(columns):
            found.append(_Found(sheet, rows_of(sheet, fields, columns, scene.outline)))
    return [reading for reading in found if reading.rows]
