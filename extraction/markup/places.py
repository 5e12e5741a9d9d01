"""Where an element of a file's document stands in the file itself."""

import json
from functools import lru_cache

from lxml.html import HtmlElement

from extraction.formats.document import COLUMN_PLACES, PLACE, ROW_PAGE, ROW_PLACE


def place_in_file(element: HtmlElement) -> str:
    """A path, a sheet and cell, or a page and line. Empty for an element of a web page."""
    row = element.getparent()
    place = element.get(PLACE) or _place_of_cell(element, row)
    return f"page {row.get(ROW_PAGE)}: {place}" if place and row is not None and row.get(ROW_PAGE) else place


def _place_of_cell(element: HtmlElement, row: HtmlElement | None) -> str:
    if row is None or (at := row.get(ROW_PLACE)) is None:
        return ""
    table = next(row.iterancestors("table"), None)
    columns = _columns("" if table is None else table.get(COLUMN_PLACES, ""))
    return at.join(columns[column]) if (column := row.index(element)) < len(columns) else ""


@lru_cache(maxsize=16)
def _columns(written: str) -> list[tuple[str, str]]:
    try:
        return [(str(before), str(after)) for before, after in json.loads(written)]
    except (ValueError, TypeError):
        return []
