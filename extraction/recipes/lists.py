"""Learn where a list stands, which column fills each field and how each is written, and read it again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from extraction.candidates.candidate import Candidate
from extraction.candidates.candidate_table import (
    CandidateTable,
    Column,
    find_candidate_tables,
    is_blank,
    rows_of,
)
from extraction.candidates.inline_lists import in_parts, with_whole_lists
from extraction.candidates.row_selection import Selection, select
from extraction.checks.measures import code_of, measures_in
from extraction.chosen import ChosenList
from extraction.recipes.comparison import difference
from extraction.recipes.format import FieldRecipe, Identity, Layout, Locator
from extraction.recipes.identity import figure_aspects, joined
from extraction.recipes.locators import TRAITS
from extraction.recipes.masking import digest, key, name_of, undated
from extraction.recipes.notes import note_digest, note_of, surroundings
from extraction.recipes.outcome import Outcome
from extraction.recipes.particulars import closing_remarks
from extraction.recipes.survey import Survey
from extraction.recipes.wording import change_of_notation, mark_of, notation_of, overhang, own_text, settled
from extraction.schema import Field, Kind, Unit
from extraction.tables.records import RANK, RecordGroup
from extraction.text.strings import plain_words

_TRAITS = ("setting", "title", "titles", "classes", "tags")
_RAGGED = "a row with more or fewer cells than the header"
_SKIPS = "a gap in its numbering"
_MARKED = "a mark after a name"
_SAMPLES = 8
_SURVEYED = 300
"""How many of a column's cells are looked at for its wording."""


def tables(field: Field, units: Sequence[Unit], survey: Survey, spans: bool = True) -> list[CandidateTable]:
    if (field, spans) not in survey.tables:
        fields = list(zip(field.columns, units, strict=True))
        survey.tables[field, spans] = list(find_candidate_tables(survey.document, fields, spans))
    return survey.tables[field, spans]


def whole_list(
    table: CandidateTable,
    slots: Sequence[str | None],
    field: Field,
    units: Sequence[Unit],
    survey: Survey,
    notations: Sequence[dict[str, str]] = (),
) -> ChosenList | None:
    """All the rows that a table gives through these slots."""
    columns: list[Column] = [
        table.columns[column].get(slot, []) if slot else [None] * table.size
        for column, slot in zip(field.columns, slots, strict=True)
    ]
    if not all(columns):
        return None
    for at, known in enumerate(notations):
        columns[at] = [cell and settled(cell, known) for cell in columns[at]]
    rows = rows_of(table, list(zip(field.columns, units, strict=True)), columns, survey.page_text)
    return ChosenList(table, tuple(slots), tuple(rows)) if rows else None


def selected(whole: ChosenList, selection: Selection, survey: Survey) -> tuple[ChosenList, str]:
    rows, doubt = select(whole.rows, selection, survey.row_order)
    return replace(whole, rows=tuple(rows), selection=selection), doubt


def _readings(layout: Layout, field: Field, units: Sequence[Unit], survey: Survey) -> list[ChosenList]:
    assert layout.locator is not None
    every = tables(field, units, survey, layout.spans)
    alike = (table for table in every if table.layout == layout.locator.form)
    notations = _notations(layout.identity, len(units))
    found = (whole_list(table, layout.slots, field, units, survey, notations) for table in alike)
    distinct = {tuple(c.start for c in whole.cells): whole for whole in found if whole}
    return [
        whole for whole in distinct.values() if layout.locator.label in ("", name_of(whole.candidate.label))
    ]


def _notations(identity: Identity, count: int) -> list[dict[str, str]]:
    """Each column's own."""
    split = [(*name.split(":", 1), role) for name, role in identity.notation.items()]
    return [{name: role for index, name, role in split if index == str(at)} for at in range(count)]


def learn_list(choice: ChosenList, field: Field, units: Sequence[Unit], survey: Survey) -> Layout:
    whole = _whole_of(choice, field, units, survey)
    first, form = whole.candidate, choice.table.layout
    traits = {name: TRAITS[name](first, survey) for name in _TRAITS}
    locator = Locator("list", form, label=name_of(first.label) if form == "line" else "", traits=traits)
    layout = Layout(locator, slots=list(choice.slots), size=len(whole.rows))
    twins, needs = _readings(layout, field, units, survey), []
    if not any(
        [c.start for c in twin.cells] == [c.start for c in whole.cells] and twin.value == whole.value
        for twin in twins
    ):
        layout = replace(layout, spans=True)
        twins = _readings(layout, field, units, survey)
    for name in _TRAITS:
        alike = [twin for twin in twins if TRAITS[name](twin.candidate, survey) == traits[name]]
        needs += [name] if len(alike) < len(twins) else []
        twins = alike
    places = [(twin.candidate.start, len(twin.rows)) for twin in twins]
    own = (first.start, len(whole.rows))
    turn = [places.index(own), len(places)] if len(places) > 1 and own in places else []
    return replace(
        layout,
        locator=replace(locator, needs=needs, twins=turn),
        identity=_identity(whole, choice.selection, survey),
        samples=[[_sample(cell) for cell in column[:_SAMPLES]] for column in _columns(whole)],
    )


def _whole_of(choice: ChosenList, field: Field, units: Sequence[Unit], survey: Survey) -> ChosenList:
    return whole_list(choice.table, choice.slots, field, units, survey) or choice


def _columns(choice: ChosenList) -> list[list[Candidate]]:
    return [list(filter(None, column)) for column in zip(*(row.slots for row in choice.rows), strict=True)]


def _sample(cell: Candidate) -> str:
    return digest(key(cell.quote), 6)


def _identity(whole: ChosenList, selection: Selection, survey: Survey) -> Identity:
    near = surroundings(whole.candidate, survey, with_row=False)
    figures = [cell for cell in whole.cells if cell.number]
    aspects = figure_aspects(figures, near.notes, survey) | {"language": survey.language} if figures else {}
    if str(len(whole.rows)) in plain_words(aspects.get("numbered", "")):
        del aspects["numbered"]  # "25 results" counts the rows, and names nothing.
    notation: dict[str, str] = {}
    for at, column in enumerate(_columns(whole)):
        is_down = bool(column) and whole.table.layout != "columns"
        aspects[f"{at}:header"] = undated(column[0].column) if is_down else ""
        numbers = [cell for cell in column if cell.number]
        aspects[f"{at}:sign"] = joined(_sign(cell) for cell in numbers)
        wordings = Counter(key(own_text(c, survey)) for c in numbers[:_SURVEYED] if not c.cell or c.column)
        # A column of prose has no wording to keep.
        aspects[f"{at}:wording"] = " | ".join(sorted(wordings)) if len(wordings) <= 4 else "*"
        for cell in reversed(column[:_SURVEYED]):
            notation |= {f"{at}:{name}": role for name, role in notation_of(cell).items()}
    aspects["footnote"] = " ".join(closing_remarks(whole.candidate, survey))
    aspects["oddities"] = joined(_oddities(whole, selection, survey))
    return Identity(aspects, notation, near.notes, seen=near.seen)


def _sign(cell: Candidate) -> str:
    number = cell.number
    return f"{code_of(number.currency or '')}{'%' * number.percent}" if number else ""


def _oddities(whole: ChosenList, selection: Selection, survey: Survey) -> Iterator[str]:
    """What does not spoil a list that was accepted with it, and is a warning when it is new."""
    choice, doubt = selected(whole, selection, survey)
    record, page_text = whole.rows[0].record, survey.page_text
    if doubt:
        yield "rows that may not be the ones asked for"
    if any(overhang(cell) for row in whole.rows[:_SURVEYED] for cell in row.slots[-1:] if cell):
        yield _RAGGED
    if record and not selection.count and _skips_a_rank(record.group, survey):
        yield _SKIPS
    if len(whole.rows) < whole.table.size:
        yield "rows that cannot be read"
    if record and whole.table.layout == "rows":
        chains = in_parts(with_whole_lists(survey.document.groups, page_text), page_text)
        if any(record.group.span == part.span for chain in chains for part in chain):
            yield "several parts"
    for column, slot in zip(_columns(choice), whole.slots, strict=True):
        if 2 * len(column) < len(choice.rows) and slot and "~" not in slot:
            yield "a column that is mostly empty"
        if any(cell.kind is Kind.TEXT and mark_of(cell.quote) for cell in column[:_SURVEYED]):
            yield _MARKED
        # An empty cell is a null, but a card may have its name in other markup.
        if column and len(column) < len(choice.rows) and column[0].kind is Kind.TEXT and not column[0].cell:
            yield "cards that lack a text"


def _skips_a_rank(group: RecordGroup, survey: Survey) -> bool:
    """Ranks that rise, and go beyond the number of rows."""
    firsts = (
        survey.page_text.line_at(record.span[0]).text for record in group.records if not record.is_total
    )
    marks = [RANK.fullmatch(text) for text in firsts]
    ranks = [int(mark[1]) for mark in marks if mark]
    is_ranked = len(ranks) == len(marks) > 2 and ranks == sorted(ranks) and ranks[0] <= 2
    return is_ranked and len(ranks) < ranks[-1] <= 2 * len(ranks)


def replay_list(field: Field, step: FieldRecipe, layout: Layout, survey: Survey) -> Outcome:
    whole = _find(layout, _readings(layout, field, step.units, survey), survey)
    if whole is None and survey.is_same_page:
        whole = _by_its_cells(field, step.units, layout, survey)
    if whole is None:
        return Outcome(None, "the list is no longer where it was, with the same columns", layout)
    choice, _ = selected(whole, step.selection, survey)
    return Outcome(choice, _change(whole, field, step.selection, layout, survey), layout)


def _find(layout: Layout, found: list[ChosenList], survey: Survey) -> ChosenList | None:
    locator = layout.locator
    assert locator is not None
    index, count = locator.twins or (0, 1)
    for name in (name for name in _TRAITS if name in locator.traits):
        alike = [one for one in found if TRAITS[name](one.candidate, survey) == locator.traits[name]]
        if (name in locator.needs and (alike or survey.is_same_page or not name.startswith("title"))) or (
            name == "tags" and not (_has_headers(layout) or survey.is_same_page)
        ):
            found = alike
        elif len(found) > count:
            found = alike or found
    return found[index] if len(found) == count else None


def _has_headers(layout: Layout) -> bool:
    return all(
        not slot or slot.startswith(("under ", "after ", "beside ", "header")) for slot in layout.slots
    )


def _by_its_cells(field: Field, units: Sequence[Unit], layout: Layout, survey: Survey) -> ChosenList | None:
    """After a change of markup: the list that still has its old names, and one column for each figure."""
    if not layout.samples or layout.locator is None or _has_headers(layout):
        return None
    found: dict[str, ChosenList] = {}
    for table in (table for table in tables(field, units, survey) if table.layout == layout.locator.form):
        slots = [
            _slot_like(table.columns[column], at, layout, survey) for at, column in enumerate(field.columns)
        ]
        is_named = any(column.kind is Kind.TEXT for column in field.columns)
        if is_named and all(slots) and (whole := whole_list(table, slots, field, units, survey)):
            found[repr(whole.value)] = whole
    return next(iter(found.values())) if len(found) == 1 else None


def _slot_like(columns: dict[str, Column], at: int, layout: Layout, survey: Survey) -> str | None:
    samples, wording = set(layout.samples[at]), layout.identity.aspects.get(f"{at}:wording")
    alike: dict[tuple[int, ...], str] = {}
    for slot, column in columns.items():
        cells = list(filter(None, column))
        if 2 * len(cells) <= len(column) or ("~" in slot) != ("~" in (layout.slots[at] or "")):
            continue
        if cells[0].number:
            is_like = key(own_text(cells[0], survey)) == wording
        else:
            is_like = 2 * len(samples & set(map(_sample, cells))) > len(samples)
        if is_like:
            alike.setdefault(tuple(cell.start for cell in cells), slot)
    return next(iter(alike.values())) if len(alike) == 1 else None


def judge_list(choice: ChosenList, field: Field, step: FieldRecipe, layout: Layout, survey: Survey) -> str:
    """How a list that a reader chose differs from an accepted one."""
    whole = _whole_of(choice, field, step.units, survey)
    for at, column in enumerate(_columns(whole)):
        is_named = layout.identity.aspects.get(f"{at}:header")
        samples = set(layout.samples[at]) if layout.samples else set()
        is_figure = bool(column) and column[0].number and len(field.columns) > 1
        if not (is_named or is_figure or 2 * len(samples & set(map(_sample, column))) > len(samples)):
            return "nothing shows that this is the list that was read before"
    return _change(whole, field, step.selection, layout, survey)


def _change(whole: ChosenList, field: Field, selection: Selection, layout: Layout, survey: Survey) -> str:
    then, now = layout.identity, _identity(whole, selection, survey)
    for at, (column, cells) in enumerate(zip(field.columns, _columns(whole), strict=True)):
        name, known = column.name or "its values", _notations(then, len(field.columns))[at]
        had_texts = (
            column.kind is Kind.TEXT
            and layout.samples
            and len(layout.samples[at]) == min(layout.size, _SAMPLES)
        )
        if had_texts and all(map(is_blank, cells)) and survey.is_same_page:
            return f"the column is now empty, for {name}"
        if change := _change_of_column(at, then, now, survey):
            return f"{change}, for {name}"
        if change := next(filter(None, (change_of_notation(cell, known) for cell in cells)), ""):
            return f"{change}, for {name}"
    new = set(now.aspects["oddities"].split(", ")) - set(then.aspects.get("oddities", "").split(", ")) - {""}
    if then.partial:
        new -= {"cards that lack a text", _RAGGED, _SKIPS, _MARKED}  # Format 1 did not look for these.
    new -= set() if survey.is_same_page else {_MARKED}
    if new:
        return f"the list now has {min(new)}"
    if not selection.count and len(whole.rows) < layout.size and (more := _new_control(whole, then, survey)):
        return f"the list had {layout.size:g} rows, and now has {len(whole.rows)} and `{more}`"
    # Bare figures have nothing but their number to show that none was lost or gained.
    if whole.table.layout == "line" and whole.candidate.number and len(whole.rows) != layout.size:
        return f"the list had {layout.size:g} figures and now has {len(whole.rows)}"
    return difference(then, now, survey)


def _new_control(whole: ChosenList, then: Identity, survey: Survey) -> str:
    """A link or a button just under a list, behind which its other rows may be."""
    record = whole.rows[-1].record
    if record is None or then.partial or not survey.is_same_page:
        return ""
    line = survey.neighbour(survey.page_text.line_at(record.group.span[1] - 1), 1)
    is_new = line and survey.is_link(line) and note_digest(note_of(line).text) not in then.seen
    return line.text[:60] if line and is_new else ""


def _change_of_column(at: int, then: Identity, now: Identity, survey: Survey) -> str:
    for aspect, said in (("header", "the column"), ("sign", "the currency or sign"), ("wording", "the text")):
        old, new = then.aspects.get(f"{at}:{aspect}"), now.aspects[f"{at}:{aspect}"]
        if old is None or old == "*":
            continue
        if aspect == "header":
            is_same = key(old) == key(new) or not (survey.is_same_page or any(map(measures_in, (old, new))))
        elif aspect == "sign":
            is_same = not new or set(new.split(", ")) <= set(old.split(", "))
            is_same = is_same and bool(new) >= bool(old)
        else:
            is_same = not survey.is_same_page or set(new.split(" | ")) <= {*old.split(" | "), ""}
        if not is_same:
            return f"{said} was `{old}` and is now `{new}`"
    return ""
