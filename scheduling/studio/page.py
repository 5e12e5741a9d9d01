"""A saved page as the admin shows it: boxes over its picture, or else its bare text and tables.

The browser knows an element only by its number in the page, its `node`. No markup of the page reaches it.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from extraction.candidates.document import Document
from extraction.candidates.paging import more_pages
from extraction.markup import parse_html
from extraction.markup.boxes import BOX
from extraction.markup.visibility import is_visible
from extraction.page import Page
from extraction.recipes import pointing
from extraction.recipes.survey import Survey
from extraction.tables.records import RecordGroup

#: Of a long table, the rows at either end.
_ROWS_SHOWN, _MOST_CELLS, _MOST_LISTS, _CHARACTERS = 60, 5000, 20, 300


class SavedPage:
    def __init__(self, page: Page, locale: str | None = None, visited: date | None = None) -> None:
        self.page, self.visited = page, visited
        self.survey = Survey(page, Document(page, locale, visited=visited))
        self.text = self.survey.page_text
        self.elements: list[HtmlElement] = list(self.text.root.iter())
        self._nodes = {element: node for node, element in enumerate(self.elements)}

    def node_of(self, place: str, is_list: bool = False) -> int | None:
        """None for a value that no visitor sees."""
        if not place or (span := pointing.span_at(place, self.survey)) is None:
            return None
        records = self.survey.document.records_at(self.text.line_at(span[0]), span[0]) if is_list else ()
        return self._nodes.get(records[0].group.element if records else self.text.holder(*span))

    def lists(self) -> dict[int, RecordGroup]:
        """The tables and rows of cards that are worth offering, by node."""
        groups = [
            group
            for group in self.survey.document.groups
            if len(group.records) > 1 and not self.text.is_marginal(group.element)
            if group.records[0].cells or (len(group.records) > 2 and self.survey.is_listing(group))
        ]
        largest = sorted(groups, key=lambda group: group.span[1] - group.span[0])[-_MOST_LISTS:]
        return {self._nodes[group.element]: group for group in largest if group.element in self._nodes}

    def goes_on(self, node: int | None) -> str:
        """What shows that the list there has more rows than were read. Empty if nothing does."""
        if self.page.incomplete or self.page.pages > 1:
            return self.page.incomplete
        groups = (group for group in self.survey.document.groups if self._nodes.get(group.element) == node)
        return next(filter(None, (more_pages(group, self.text) for group in groups)), "")

    def boxes(self, pictured: Page) -> list[list[int]]:
        """Node, x, y, width and height. A picture from a later visit has none for what has since changed."""
        is_own = pictured.html == self.page.html
        pairs = zip(self.elements, self.elements, strict=True)
        found = []
        for own, twin in pairs if is_own else _twins(self.text.root, parse_html(pictured.html)):
            box = (twin.get(BOX) or "").split()
            is_box = len(box) == 4 and all(n.isascii() and n.isdigit() and len(n) < 7 for n in box)
            if (
                is_box
                and own in self.text.spans
                and is_visible(twin)
                and (is_own or _words(own) == _words(twin))
            ):
                found.append([self._nodes[own], *map(int, box)])
        return found

    def outline(self) -> list[dict[str, Any]]:
        """Its lines and tables in order, for a file or a page of which there is no picture."""
        tables = sorted(
            (g for g in self.survey.document.groups if g.records and g.records[0].cells), key=lambda g: g.span
        )
        blocks: list[dict[str, Any]] = []
        done, cells = 0, 0
        for line in self.text.lines:
            if cells > _MOST_CELLS:
                break
            while tables and tables[0].span[0] < done:
                tables.pop(0)
            if tables and tables[0].span[0] <= line.start:
                done = tables[0].span[1]
                blocks.append(self._table(tables.pop(0)))
                cells += sum(map(len, blocks[-1]["rows"]))
            elif line.start >= done:
                blocks.append({"line": self._cell((line.start, line.end)), "heading": bool(line.level)})
                cells += 1
        return blocks

    def _table(self, group: RecordGroup) -> dict[str, Any]:
        records = group.records
        skipped = max(0, len(records) - 2 * _ROWS_SHOWN)
        shown = records[:_ROWS_SHOWN] + records[_ROWS_SHOWN + skipped :]
        headers = {cell.column: cell.header for record in shown for cell in record.cells}
        columns = sorted(headers)[:40]
        rows = []
        for record in shown:
            spans = {cell.column: cell.span for cell in record.cells if cell.span[0] < cell.span[1]}
            rows.append([self._cell(spans[column]) if column in spans else None for column in columns])
        if skipped:
            rows.insert(_ROWS_SHOWN, [[None, "⋮"]])
        titles = [headers[column][:_CHARACTERS] for column in columns]
        return {"node": self._nodes.get(group.element), "headers": titles, "rows": rows}

    def _cell(self, span: tuple[int, int]) -> list[Any]:
        """Its node, its text, and the last node inside it."""
        holder = self.text.holder(*span)
        node, size = self._nodes[holder], sum(1 for _ in islice(holder.iter(), 50))
        return [node, self.text.text_of(span)[:_CHARACTERS], node + size - 1]


def _twins(root: HtmlElement, other: HtmlElement) -> Iterator[tuple[HtmlElement, HtmlElement]]:
    """The elements that have the same path in both pages."""
    stack = [(root, other)]
    while stack:
        own, twin = stack.pop()
        yield own, twin
        by_tag = defaultdict(list)
        for child in reversed(twin):
            by_tag[child.tag].append(child)
        stack += [(child, by_tag[child.tag].pop()) for child in own if by_tag[child.tag]]


def _words(element: HtmlElement) -> list[str]:
    return element.text_content()[:_CHARACTERS].split()
