"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from io import BytesIO
from itertools import repeat
from zipfile import ZipFile

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from extraction.formats import grid, sheets
from extraction.formats.archive import all_members
from extraction.formats.document import (
    XML_WORKBOOK,
    Block,
    Exact,
    FileError,
    FileLimitError,
    check_cells,
    check_columns,
)

MAX_UNPACKED_BYTES = 200_000_000
MAX_SHEET_AREA = 20_000_000
"""Rows times columns up to a sheet's last value. The reader holds that whole area, blanks and all."""
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_ODS_PART = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*|/?)>")
_ODS_REPEAT = re.compile(rb'-repeated="(\d{1,12})"')


def read_workbook(content: bytes, zipped: bool) -> Iterator[Block]:
    try:
        with CalamineWorkbook.from_filelike(_checked(content) if zipped else BytesIO(content)) as workbook:
            names = [
                sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
            ]
            rows = {name: _rows(workbook, name) for name in names}
            found = {name: blocks for name in names if (blocks := _blocks(name, rows[name]))}
    except PasswordError:
        raise FileLimitError("The workbook is encrypted, and needs a password.") from None
    except CalamineError as error:
        raise FileError(f"The file is not a whole workbook: {str(error)[:200].rstrip('.')}.") from None
    return sheets.lay_out(found)


def read_xml_workbook(root: etree._Element) -> Iterator[Block]:
    """Excel 2003's XML, which many sites still export."""
    found = {}
    for sheet in root.iterchildren("{*}Worksheet"):
        name = sheet.get(f"{{{XML_WORKBOOK}}}Name", "")
        if "Hidden" not in sheet.findtext("{*}WorksheetOptions/{*}Visible", ""):
            found[name] = _blocks(name, _xml_rows(sheet))
    return sheets.lay_out({name: blocks for name, blocks in found.items() if blocks})


def _xml_rows(sheet: etree._Element) -> Iterator[list[str]]:
    def number(element: etree._Element, name: str) -> int:
        text = element.get(f"{{{XML_WORKBOOK}}}{name}", "")
        return int(text[:9]) if text.isdecimal() else 0

    count = 0
    for row in sheet.iter("{*}Row"):
        skipped = max(0, number(row, "Index") - 1 - count)
        check_cells(count := count + skipped + 1)
        yield from repeat([], skipped)
        cells: list[str] = []
        for cell in row.iterchildren("{*}Cell"):
            start, merged = max(len(cells), number(cell, "Index") - 1), number(cell, "MergeAcross")
            check_columns(start + merged)
            data = cell.find("{*}Data")
            text = "" if data is None else "".join(map(str, data.itertext())).strip()
            if data is not None and data.get(f"{{{XML_WORKBOOK}}}Type") == "Number":
                with suppress(ValueError):
                    text = _text(float(text))
            cells += [
                *[""] * (start - len(cells)),
                re.sub(r"T00:00:00(?:\.0+)?$", "", text) if "T" in text else text,
                *[""] * merged,
            ]
        yield cells


def _checked(content: bytes) -> BytesIO:
    """A copy of what was unpacked within the limits, since the reader has none of its own."""
    with ZipFile(copy := BytesIO(), "w") as archive:
        for name, part in all_members(content, MAX_UNPACKED_BYTES):
            if (_ods_area(part) if name == "content.xml" else _xlsx_area(part)) > MAX_SHEET_AREA:
                raise FileLimitError(f"A sheet reaches over more than the limit of {MAX_SHEET_AREA:,} cells.")
            archive.writestr(name, part)
    copy.seek(0)
    return copy


def _xlsx_area(part: bytes) -> int:
    height, columns = 0, set()
    for cell in _XLSX_CELL.finditer(part):
        height = max(height, int(cell[2]))
        columns.add(cell[1])
    widths = (sum((letter - 64) * 26**at for at, letter in enumerate(reversed(name))) for name in columns)
    return height * max(widths, default=0)


def _ods_area(part: bytes) -> int:
    area = row = column = width = 0
    for tag, attributes in (match.groups() for match in _ODS_PART.finditer(part)):
        count = int(times[1]) if (times := _ODS_REPEAT.search(attributes)) else 1
        if tag == b"table":
            row = width = 0
        elif tag == b"table-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value" in attributes:
                width = max(width, column)
                area = max(area, row * width)
    return area


def _rows(workbook: CalamineWorkbook, name: str) -> Iterator[list[str]]:
    for row in workbook.get_sheet_by_name(name).to_python(skip_empty_area=False):
        yield [_text(value) for value in row]


def _blocks(sheet: str, rows: Iterator[list[str]]) -> list[Block]:
    name = sheet if re.fullmatch(r"[^\W\d]\w*", sheet) else f"'{sheet}'"
    return list(grid.lay_out(rows, lambda column: (f"{name}!{_letters(column)}", "")))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        # Fifteen digits are all that a spreadsheet shows; beyond them is the noise of binary arithmetic.
        return Exact.of(str(int(value)) if value % 1 == 0 and abs(value) < 2**53 else f"{value:.15g}")
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
