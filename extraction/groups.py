"""Find a page's records: the rows of its tables, and runs of elements that are built alike."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from lxml.html import HtmlElement

from extraction import tables
from extraction.dates import find_dates
from extraction.outline import Outline, Span, has_words

_LONGEST_RECORD = 1500
_TABLE_PARTS = frozenset(["table", "thead", "tbody", "tfoot", "tr"])
_SUB_ROW = re.compile(r"[•·◦▪►↳└–—-] ?\w|(?i:of which|de l[oa]s cuales|davon|dont)\b")
_FIGURE = re.compile(
    r"\W{0,3}(?:(?:[A-Z]{1,3}|Bs|Rp|Rs|Gs|kr|Fr)\W{1,2})?\d[\d\s.,'’/:+−-]*(?:\W{0,2}(?:[^\W\d]{1,5}|(?i:[mb]il[lih]\w+))){0,2}\W{0,3}"
)


@dataclass(eq=False, slots=True)
class Cell:
    span: Span
    column: int
    header: str = ""


@dataclass(eq=False, slots=True)
class Record:
    group: "Group"
    index: int
    span: Span
    cells: list[Cell]
    """Empty for a card, whose parts line up under no header."""
    section: str = ""
    is_total: bool = False
    parent: str = ""
    """The name of the row of which this one is a detail."""

    def cell_at(self, offset: int) -> Cell | None:
        return next((cell for cell in self.cells if cell.span[0] <= offset < cell.span[1]), None)


@dataclass(eq=False)
class Group:
    element: HtmlElement
    caption: str = ""
    is_grid: bool = False
    has_headers: bool = False
    records: list[Record] = field(default_factory=list)
    span: Span = (0, 0)


def is_figure(text: str) -> bool:
    return _FIGURE.fullmatch(text[:60]) is not None


def find_groups(outline: Outline) -> list[Group]:
    grids = [
        table
        for table in tables.find_tables(outline.root)
        if table.element in outline.spans
        and not table.is_layout
        and (table.header_rows or len(table.rows) > 1)
    ]
    groups = [_from_table(table, outline) for table in grids]
    taken = {table.element for table in grids}
    headed = [table.element for table in grids if table.header_rows]
    holders = {node for table in headed for node in (table, *table.iterancestors())}
    wrappers: set[HtmlElement] = set()
    for parent in outline.root.iter():
        if len(parent) < 2 or parent not in outline.spans or parent in wrappers:
            continue
        if parent.tag in _TABLE_PARTS and _table_of(parent) in taken:
            continue
        # A box that holds a table is a section of the page, not a record.
        children = [child for child in parent if child in outline.spans and child not in holders]
        if cards := _wrapped_cards(children, outline):
            wrappers.update(children)
            children = cards
        groups += [_from_siblings(parent, run, outline) for run in _runs(children, outline)]
    groups = [group for group in groups if group.records and not _arranges_the_page(group, outline)]
    for group in groups:
        first = group.span[0] if group.is_grid else group.records[0].span[0]
        group.span = (first, max(record.span[1] for record in group.records))
        group.caption = group.caption or _introduction(group, outline)
    return sorted(groups, key=lambda group: (group.span[0], -group.span[1]))


def _arranges_the_page(group: Group, outline: Outline) -> bool:
    """Columns or bands of which one holds the page's only top heading are not a list of things."""
    heading = outline.main_heading
    if group.is_grid or heading is None or heading.level != 1:
        return False
    if not any(record.span[0] <= heading.start < record.span[1] for record in group.records):
        return False
    return sum(any(line.level == 1 for line in outline.lines_in(r.span)) for r in group.records) == 1


def _wrapped_cards(rows: list[HtmlElement], outline: Outline) -> list[HtmlElement]:
    """Cards that are laid out a few to a row are still one list."""
    if len(rows) < 2 or len({node_name(row) for row in rows}) > 1:
        return []
    cards = [card for row in rows for card in row if card in outline.spans]
    if len(cards) <= len(rows) or len({node_name(card) for card in cards}) > 1:
        return []
    if any(len(outline.lines_in(outline.spans[card])) < 2 for card in cards):
        return []
    return cards if [len(run) for run in _runs(cards, outline)] == [len(cards)] else []


def _table_of(part: HtmlElement) -> HtmlElement | None:
    return part if part.tag == "table" else next(part.iterancestors("table"), None)


def _from_table(table: tables.Table, outline: Outline) -> Group:
    if _is_fact_sheet(table):
        table = replace(table, header_rows=(), rows=(*table.header_rows, *table.rows))
    group = Group(
        table.element, table.caption, True, bool(table.header_rows), span=outline.spans[table.element]
    )
    headers = [_header(table, column) for column in range(table.width)]
    for row in (*table.rows, *table.footer_rows):
        if row.element not in outline.spans:
            continue
        cells = []
        for cell in row.distinct_cells:
            if cell.element is not None and cell.element in outline.spans:
                # A cell across several columns stands under only the headers that they all share.
                above = headers[cell.column : cell.column + cell.colspan]
                shared = [text for text in above[0] if all(text in other for other in above)] or above[0]
                own = cell.element.get("data-label") or cell.element.get("data-title") or ""
                cells.append(Cell(outline.spans[cell.element], cell.column, " ".join(shared) or own))
        is_total = len(group.records) >= len(table.rows) or row in table.footer_rows
        group.records.append(
            Record(group, len(group.records), outline.spans[row.element], cells, row.section, is_total)
        )
    _unfold(group, headers, outline)
    _nest_rows(group, outline)
    return group


def _unfold(group: Group, headers: list[tuple[str, ...]], outline: Outline) -> None:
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
    if all(outline.text_of(record.cells[0].span).isdecimal() for record in records):
        keys = {record: int(outline.text_of(record.cells[0].span)[:9]) for record in records}
        records.sort(key=keys.__getitem__)
    group.records = [replace(record, index=index) for index, record in enumerate(records)]


def _nest_rows(group: Group, outline: Outline) -> None:
    """A bulleted row (`• Per capita`) belongs to the plain row above it, or else to the banner."""
    names = [outline.text_of(record.cells[0].span) if record.cells else "" for record in group.records]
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


def _is_fact_sheet(table: tables.Table) -> bool:
    """Two columns with no header cells, whose figures are each in another unit: the first row is a fact too."""
    if table.width != 2 or not table.header_rows or table.header_rows[-1].cells[1].is_header:
        return False
    units = {re.sub(r"[\d\W]", "", row.cells[1].text) for row in table.rows}
    return len(units) > max(1, len(table.rows) / 2)


def _header(table: tables.Table, column: int) -> tuple[str, ...]:
    """A column's headers, with the long name that an abbreviated one carries in its title."""
    texts = table.headers[column]
    element = table.header_rows[-1].cells[column].element if table.header_rows else None
    if element is None or not texts or len(texts[-1]) > 5:
        return texts
    names = (node.get("aria-label") or node.get("title") or "" for node in element.iter("*"))
    name = next(filter(None, names), "").partition(":")[0]
    return (*texts, f"({name})") if name and name != texts[-1] and len(name) < 40 else texts


def _runs(children: list[HtmlElement], outline: Outline) -> Iterator[list[HtmlElement]]:
    by_tag: dict[object, list[HtmlElement]] = defaultdict(list)
    for child in children:
        if outline.spans[child][1] - outline.spans[child][0] <= _LONGEST_RECORD:
            by_tag[child.tag].append(child)
    for same_tag in by_tag.values():
        runs: list[tuple[frozenset[str], list[HtmlElement]]] = []
        for child in same_tag if len(same_tag) > 1 else ():
            build = _build(child, outline)
            run = next(
                (
                    run
                    for known, run in runs[-8:]
                    if _alike(known, build, node_name(run[0]) == node_name(child))
                ),
                None,
            )
            if run is None:
                runs.append((build, [child]))
            else:
                run.append(child)
        yield from (run for build, run in runs if len(run) > 2 or (len(run) == 2 and len(build) > 1))


def _alike(one: frozenset[str], other: frozenset[str], same_name: bool) -> bool:
    """Cards differ by a badge or an old price, so those of one class need have less in common."""
    shared = len(one & other)
    return shared > 0.5 * len(one | other) or (
        same_name
        and shared >= 2
        and shared >= 0.6 * min(len(one), len(other))
        and shared > 0.3 * len(one | other)
    )


def _build(element: HtmlElement, outline: Outline) -> frozenset[str]:
    """What an element is made of, whatever it says."""
    inner = {node_name(node) for node in element.iterdescendants() if node in outline.spans}
    if len(inner) > 1 or element.tag in ("li", "tr"):
        return frozenset(inner or [""])
    return frozenset(
        [f"{node_name(element)}>{''.join(inner)}"] if not inner else [node_name(element), *inner]
    )


def node_name(node: HtmlElement) -> str:
    first_class = next(iter(node.get("class", "").split()), "")
    return f"{node.tag}.{first_class.rstrip('0123456789')}"


def _from_siblings(parent: HtmlElement, run: list[HtmlElement], outline: Outline) -> Group:
    parts = [[outline.spans[part] for part in outline.parts(element)] for element in run]
    header = _header_above(run[0], parts, outline)
    if not header and len(run) > 2 and _heads(parts[0], parts[1:], outline):
        header, run, parts = parts[0], run[1:], parts[1:]
    group = Group(
        parent, is_grid=bool(header), has_headers=bool(header), span=header[0] if header else (0, 0)
    )
    for index, (element, spans) in enumerate(zip(run, parts, strict=True)):
        aligned = zip(spans, header, strict=True) if len(spans) == len(header) else ()
        cells = [Cell(span, column, outline.text_of(title)) for column, (span, title) in enumerate(aligned)]
        group.records.append(Record(group, index, outline.spans[element], cells))
    return group


def _header_above(first: HtmlElement, parts: list[list[Span]], outline: Outline) -> list[Span]:
    """The parts of the element just before a run, if they line up with the parts of its records."""
    start = outline.spans[first][0]
    if start == 0 or len(parts[0]) < 2:
        return []
    for node in (before := outline.layout.element_at(start - 1), *before.iterancestors()):
        if outline.spans[node][1] > start:
            break
        spans = [outline.spans[part] for part in outline.parts(node)]
        if _heads(spans, parts, outline):
            return spans
    return []


def _heads(header: list[Span], rows: Sequence[list[Span]], outline: Outline) -> bool:
    alike = [row for row in rows if len(row) == len(header)]
    if len(header) < 2 or len(alike) < 0.7 * len(rows):
        return False
    titles = [outline.text_of(span) for span in header]
    if any(len(title) > 40 or title.endswith(":") or is_figure(title) for title in titles):
        return False
    return any(
        all(is_figure(outline.text_of(row[column])) for row in alike[:5]) for column in range(len(header))
    )


def _introduction(group: Group, outline: Outline) -> str:
    """The short line just above a group, which often names it without being a heading."""
    index = outline.line_at(group.span[0]).index
    if not index or (len(group.records) < 3 and not group.is_grid):
        return ""
    line = outline.lines[index - 1]
    nodes = (line.element, *line.element.iterancestors())
    in_menu = any(
        node.tag in ("li", "nav", "button", "dt") and outline.spans[node][1] <= group.span[0]
        for node in nodes
    )
    if in_menu or len(line.text) > 120 or not has_words(line.text) or is_figure(line.text):
        return ""
    return (
        line.text if find_dates(line.text) or not re.search(r"\d[.,]\d|[$€£]\s?\d|:\s*\d", line.text) else ""
    )
