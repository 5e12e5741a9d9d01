"""Files as pages. Each format becomes a plain document of headings and tables, so that the rest is shared.

The readers load on first use: a web page pays for none of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from extraction.formats.document import XML_WORKBOOK, Block, FileError, FileLimitError, Table, write

__all__ = ["HTML", "MAX_FILE_BYTES", "FileError", "FileLimitError", "to_html", "true_type", "type_of"]

MAX_FILE_BYTES = 50_000_000

HTML = "text/html"
JSON = "application/json"
JSON_LINES = "application/x-ndjson"
XML = "application/xml"
CSV = "text/csv"
TEXT = "text/plain"
XLS = "application/vnd.ms-excel"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
PDF = "application/pdf"
ZIP = "application/zip"

_NAMES = {
    HTML: ".html .htm .xhtml application/xhtml+xml",
    JSON: ".json .geojson text/json text/x-json text/javascript application/javascript",
    JSON_LINES: ".jsonl .ndjson application/jsonl application/ndjson application/x-jsonlines",
    XML: ".xml .rss .atom .rdf text/xml",
    CSV: ".csv .tsv .tab .psv application/csv text/x-csv text/comma-separated-values "
    "text/tab-separated-values",
    TEXT: ".txt",
    XLS: ".xls application/msexcel application/x-msexcel application/excel",
    XLSX: ".xlsx .xlsm application/vnd.ms-excel.sheet.macroenabled.12",
    ODS: ".ods",
    PDF: ".pdf application/x-pdf",
    ZIP: ".zip application/x-zip-compressed application/x-zip",
}
_TYPES = {name: kind for kind, names in _NAMES.items() for name in (kind, *names.split())}
_SUFFIXES = {"json": JSON, "xml": XML, "csv": CSV}
# What servers send when they do not know; Windows calls a CSV a workbook, and a workbook is a zip.
_VAGUE = (None, TEXT, XLS, ZIP)


def type_of(content_type: str | None, name: str) -> str:
    """The type to read something as, by its Content-Type or else its name's extension."""
    declared = re.split("[;,]", content_type or "")[0].strip().lower()
    known = _TYPES.get(declared) or _SUFFIXES.get(declared.rpartition("+")[2])
    if known in _VAGUE and (by_name := _TYPES.get(PurePosixPath(name).suffix.lower())):
        return by_name
    return known or (TEXT if declared.startswith("text/") else declared) or HTML


def true_type(content: bytes, kind: str) -> str:
    """Sites call anything that Excel opens a workbook: a page with a table, its XML, or delimited text."""
    if kind not in (XLS, XLSX):
        return kind
    if content.startswith((b"PK", b"\xd0\xcf\x11\xe0")):
        return XLSX if content.startswith(b"PK") else XLS
    start = content[:2000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"<"):
        return XML if re.search(rb"<(?:\w+:)?Workbook\b", start) else HTML
    return kind if re.search(rb"[\x01-\x08]", start) and b"\t" not in start[2:200] else CSV


def to_html(content: bytes, kind: str, content_type: str | None = None) -> str:
    """The document for a file of a type that `type_of` gave. Raises `FileError`."""
    if kind == ZIP:
        from extraction.formats.archive import only_member

        readable = set(_NAMES) - {HTML, ZIP}
        name, content = only_member(content, lambda name: type_of(None, name) in readable, MAX_FILE_BYTES)
        return to_html(content, true_type(content, type_of(None, name)))
    from extraction.formats.periods import dated

    try:
        blocks = _read(content, kind, content_type)
        return write(kind, (dated(block) if isinstance(block, Table) else block for block in blocks))
    except RecursionError:
        raise FileLimitError("The file is nested too deeply to be read.") from None


def _read(content: bytes, kind: str, content_type: str | None) -> Iterator[Block]:
    if kind in (XLS, XLSX, ODS):
        from extraction.formats.workbook import read_workbook

        return read_workbook(content, zipped=kind != XLS)
    if kind == PDF:
        from extraction.formats.pdf import read_pdf

        return read_pdf(content)
    if kind in (CSV, TEXT):
        from extraction.formats.delimited import read_delimited

        return read_delimited(_text(content, kind, content_type), certain=kind == CSV)
    if kind in (JSON, JSON_LINES, XML):
        from extraction.formats import cubes, legends, structured, tree

        text = _text(content, kind, content_type)
        if kind != XML:
            node = (structured.parse_json if kind == JSON else structured.parse_json_lines)(text)
            return tree.lay_out(legends.with_names(cubes.decoded(node)))
        if (root := structured.xml_root(text)).tag != f"{{{XML_WORKBOOK}}}Workbook":
            return tree.lay_out(structured.from_xml(root))
        from extraction.formats.workbook import read_xml_workbook

        return read_xml_workbook(root)
    raise FileError(
        f"The reply is of type {kind[:100]}, which is neither a page nor a file that can be read."
    )


def _text(content: bytes, kind: str, content_type: str | None) -> str:
    from w3lib.encoding import html_to_unicode, http_content_type_encoding

    from extraction.text.files import decode_file

    if kind == XML or http_content_type_encoding(content_type):
        return html_to_unicode(content_type, content)[1]
    try:
        return decode_file(content)
    except ValueError as error:
        raise FileError(str(error)) from None
