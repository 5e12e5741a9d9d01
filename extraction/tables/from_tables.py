"""The rows of HTML tables as records, each with the names that it takes from the rows round it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from extraction.markup.page_text import PageText, has_words
from extraction.tables import grid
from extraction.tables.records import (
    Cell,
    Record,
    RecordGroup,
    in_mixed_units,
    is_code,
    is_figure,
    picture_name,
)
from extraction.text.page_words import says

_OUTCOMES = (
    "W D L",
    "W T L",
    "G E P",
    "V E D",
    "V N P",
    "V P S",
    "G N P",
    "V N D",
    "S U N",
    "G U V",
    "W G V",
)
_AFTER_OUTCOMES = {"F": "goals scored", "A": "goals conceded", "P": "points"}
_SUB_ROW = re.compile(r"[•·◦▪►↳└–—-] ?\w")


def table_groups(found: Sequence[grid.Table], page_text: PageText) -> Iterator[RecordGroup]:
    """Tables that scroll are often cut in two, to hold their header or their first column still."""
    shown = [table for table in found if table.element in page_text.spans]
    for before, table in zip([None, *shown], shown, strict=False):
        start = page_text.spans[table.element][0]
        if before and start - page_text.spans[before.element][1] != 1:
            before = None
        if before and _is_header_of(before, table):
            table = replace(table, header_rows=(*before.header_rows, *before.rows))
            start = page_text.spans[before.element][0]
        if table.is_layout or not (table.header_rows or len(table.rows) > 1):
            continue
        group = _from_table(table, page_text)
        group.span = (start, group.span[1])
        if before and _names_rows_of(before, table):
            for record, row in zip(group.records, before.rows[-len(table.rows) :], strict=False):
                record.parent = " ".join(" ".join(row.texts).split())
        yield group


def _is_header_of(head: grid.Table, body: grid.Table) -> bool:
    if body.header_rows or head.width != body.width or not head.rows:
        return False
    return all(cell.is_header for row in head.rows for cell in row.distinct_cells if cell.text)


def _names_rows_of(names: grid.Table, figures: grid.Table) -> bool:
    return (
        names.width <= 3
        and len(names.rows) == len(figures.rows) > 2
        and all(has_words(" ".join(row.texts)) for row in names.rows)
        and all(is_figure(row.texts[0]) for row in figures.rows)
        and not any(re.search(r"\d[.,]\d", row.texts[-1]) for row in names.rows)
    )


def _from_table(table: grid.Table, page_text: PageText) -> RecordGroup:
    if _is_fact_sheet(table):
        table = replace(table, header_rows=(), rows=(*table.header_rows, *table.rows))
    # A row across the whole head, such as "In millions", is about the table and not about a column.
    banners = [row for row in table.header_rows[1:] if row.cells[0].colspan == table.width]
    if banners:
        notes = [row.texts[0] for row in banners if "[" not in row.texts[0]]
        caption = " ".join(" ".join([table.caption, *notes]).split())
        head = tuple(row for row in table.header_rows if row not in banners)
        table = replace(table, caption=caption, header_rows=head)
    group = RecordGroup(
        table.element, table.caption, True, bool(table.header_rows), span=page_text.spans[table.element]
    )
    headers = [_header(table, column) for column in range(table.width)]
    _spell_outcomes(headers)
    if _lacks_corner(table):
        headers = [(), *headers[:-1]]
    last_head = table.header_rows[-1].texts if table.header_rows else []
    stacked = {at: tuple(text.split("\n")) for at, text in enumerate(last_head) if "\n" in text}
    subheading = ""
    rows = (*table.rows, *table.footer_rows)
    for at, row in enumerate(rows):
        if row.element not in page_text.spans:
            continue
        if table.header_rows and at and _heads_anew(row, rows[at - 1], rows[at + 1 : at + 2]):
            headers, stacked = [(" ".join(text.split()),) for text in row.texts], {}
            subheading = row.texts[0] if row.cells[0].is_header else ""
            continue
        if _is_subheading(row):
            subheading = row.texts[0].rstrip(":")
            continue
        cells = []
        for cell in row.distinct_cells:
            if cell.element is not None and (own := page_text.spans.get(cell.element)):
                header = _shared_header(tuple(headers[cell.column : cell.column + cell.colspan]))
                header = header or cell.element.get("data-label") or cell.element.get("data-title") or ""
                cells.append(Cell(own, cell.column, header, stacked.get(cell.column, ())))
        is_total = row in table.footer_rows
        section = row.section or ("" if is_total else subheading)
        span = page_text.spans[row.element]
        group.records.append(
            Record(group, len(group.records), span, cells, section, is_total, _pictured(row))
        )
    _carry_names_down(group, page_text)
    _unfold(group, headers, page_text)
    _nest_rows(group, page_text)
    return group


@lru_cache(maxsize=4096)
def _shared_header(above: tuple[tuple[str, ...], ...]) -> str:
    """A cell across several columns stands under only the headers that they all share."""
    return " ".join([text for text in above[0] if all(text in other for other in above)] or above[0])


def _pictured(row: grid.Row) -> str:
    """The name of a row that has a flag or a logo in place of words."""
    cells = row.distinct_cells[:3]
    if any(has_words(cell.text) and not is_figure(cell.text) for cell in cells):
        return ""
    blank = (cell.element for cell in cells[:2] if cell.element is not None and not cell.text)
    return next(filter(None, map(picture_name, blank)), "")


def _unfold(group: RecordGroup, headers: list[tuple[str, ...]], page_text: PageText) -> None:
    """`Day Buy Sell Day Buy Sell` is one table folded to save room: each block of a row is a record."""
    count = len(headers)
    width = next((k for k in range(2, count // 2 + 1) if headers == headers[:k] * (count // k)), 0)
    if not width or len(set(headers[:width])) < width:
        return
    records = []
    for row in group.records:
        for _, block in groupby(row.cells, key=lambda cell: cell.column // width):
            cells = [replace(cell, column=cell.column % width) for cell in block]
            records.append(replace(row, span=(cells[0].span[0], cells[-1].span[1]), cells=cells))
    if all(page_text.text_of(record.cells[0].span).isdecimal() for record in records):
        keys = {record: int(page_text.text_of(record.cells[0].span)[:9]) for record in records}
        records.sort(key=keys.__getitem__)
    group.records = [replace(record, index=index) for index, record in enumerate(records)]


def _nest_rows(group: RecordGroup, page_text: PageText) -> None:
    """A bulleted row (`• Per capita`) belongs to the plain row above it, or else to the banner."""
    names = [page_text.text_of(record.cells[0].span) if record.cells else "" for record in group.records]
    if not any(map(_SUB_ROW.match, names)):
        return
    parent, banner, bulleted = "", "", False
    for record, name in zip(group.records, names, strict=True):
        if record.section != banner:
            parent, banner = "", record.section
            bulleted = bool(_SUB_ROW.match(name))
        if _SUB_ROW.match(name):
            record.parent = parent or banner
        else:
            parent = name
        if parent and banner and bulleted:
            record.section = ""  # The banner's own rows have ended.


def _is_fact_sheet(table: grid.Table) -> bool:
    """Two columns with no header cells, each figure in another unit: the first row is a fact too."""
    if table.width != 2 or not table.header_rows or table.header_rows[-1].cells[1].is_header:
        return False
    return in_mixed_units([row.cells[1].text for row in table.rows])


def _header(table: grid.Table, column: int) -> tuple[str, ...]:
    """A column's headers, with the long name that an abbreviated one carries in its title."""
    texts = table.headers[column]
    element = table.header_rows[-1].cells[column].element if table.header_rows else None
    if element is None or not texts or len(texts[-1]) > 5:
        return texts
    names = (node.get("aria-label") or node.get("title") or "" for node in element.iter("*"))
    name = next(filter(None, names), "").partition(":")[0]
    return (*texts, f"({name})") if name and name != texts[-1] and len(name) < 40 else texts


def _spell_outcomes(headers: list[tuple[str, ...]]) -> None:
    """One letter means nothing alone, but three in this order are matches won, drawn and lost."""
    for at in range(len(headers) - 2):
        if " ".join(texts[-1] if texts else "-" for texts in headers[at : at + 3]) in _OUTCOMES:
            for column, name in enumerate(("(won)", "(drawn)", "(lost)"), at):
                headers[column] += (name,)
            for column, texts in enumerate(headers[at + 3 :], at + 3):
                headers[column] += (
                    (f"({_AFTER_OUTCOMES[texts[-1]]})",) if texts and texts[-1] in _AFTER_OUTCOMES else ()
                )


def _carry_names_down(group: RecordGroup, page_text: PageText) -> None:
    """A first cell left blank repeats the one above, where a second name tells the rows apart."""
    above = ""
    for record in group.records:
        names = {cell.column: page_text.text_of(cell.span) for cell in record.cells[:2]}
        second = names.get(1, "")
        if not (has_words(second) or is_code(second)) or is_figure(second) or says(second, "total"):
            above = ""
        elif 0 in names:
            above = names[0] if has_words(names[0]) else ""
        else:
            record.parent = record.parent or above


def _lacks_corner(table: grid.Table) -> bool:
    """A header one cell short that starts with `Buy` has left out the corner over the rows' names."""
    if not (table.header_rows and table.rows) or table.header_rows[-1].cells[-1].element is not None:
        return False
    first, *_, last = table.rows[0].texts
    names_figures = says(" ".join(table.headers[0]), "buy", "sell", "price")
    return names_figures and not any(map(str.isdigit, first)) and is_figure(last)


def _heads_anew(row: grid.Row, above: grid.Row, below: Sequence[grid.Row]) -> bool:
    """A second header part of the way down: header cells, or names between two rows of figures."""
    if not below or len(row.distinct_cells) < 2 or any(is_figure(c.text) for c in reversed(row.cells)):
        return False
    if all(cell.is_header for cell in row.distinct_cells):
        return all(row.texts[1:]) and any(map(is_figure, below[0].texts))
    return all(map(has_words, row.texts)) and all(map(is_figure, [*above.texts, *below[0].texts]))


def _is_subheading(row: grid.Row) -> bool:
    """A row with only a name, in bold or with a colon, heads the rows below as a banner would."""
    first = row.cells[0]
    if len(row.cells) < 3 or any(cell.text for cell in row.cells if cell is not first):
        return False
    return has_words(first.text) and (first.text.endswith(":") or grid.is_emphasised(first))
