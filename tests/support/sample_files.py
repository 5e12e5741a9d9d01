"""The smallest workbooks, PDFs and zips that their readers accept, for benchmarks and tests."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

Sheets = Mapping[str, Sequence[Sequence[object]]]
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(members: Mapping[str, str | bytes]) -> bytes:
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def xlsx(sheets: Sheets, extra: str = "") -> bytes:
    """A sheet whose name begins with `_` is hidden. `extra` is XML to put after each sheet's rows."""

    def cell(row: int, column: int, value: object) -> str:
        at = f'r="{chr(65 + column)}{row}"'
        if isinstance(value, str):
            return f'<c {at} t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
        return f"<c {at}><v>{value}</v></c>"

    parts, names, links = {}, "", ""
    for at, (name, rows) in enumerate(sheets.items(), 1):
        cells = ("".join(cell(n, *pair) for pair in enumerate(row)) for n, row in enumerate(rows, 1))
        data = "".join(f'<row r="{n}">{row}</row>' for n, row in enumerate(cells, 1))
        parts[f"xl/worksheets/{at}.xml"] = f"<worksheet><sheetData>{data}{extra}</sheetData></worksheet>"
        state = "hidden" if name.startswith("_") else "visible"
        names += f'<sheet name="{name}" sheetId="{at}" state="{state}" r:id="r{at}"/>'
        links += f'<Relationship Id="r{at}" Type="{_OFFICE}/worksheet" Target="worksheets/{at}.xml"/>'
    book = f'<Relationship Id="r" Type="{_OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
    parts["_rels/.rels"] = f"<Relationships>{book}</Relationships>"
    parts["xl/workbook.xml"] = f'<workbook xmlns:r="{_OFFICE}"><sheets>{names}</sheets></workbook>'
    parts["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    return zipped(parts)


def ods(rows: Sequence[Sequence[object]], repeated: int = 1) -> bytes:
    def cell(value: object) -> str:
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    opening = f'<table:table-row table:number-rows-repeated="{repeated}">'
    table = "".join(f"{opening}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="Rates">{table}</table:table></office:spreadsheet>'
    content = f"<office:document-content><office:body>{body}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content})


def pdf(pages: Iterable[Sequence[Sequence[str]]], trailer: str = "", step: int = 120) -> bytes:
    """Each page is rows of cells, which are set in columns."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for rows in pages:
        text = "".join(
            f"BT /F 10 Tf {50 + step * column} {800 - 14 * row} Td ({cell}) Tj ET\n"
            for row, cells in enumerate(rows)
            for column, cell in enumerate(cells)
        )
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
        objects += [
            f"<<{page}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(text)}>>stream\n{text}endstream",
        ]
    kids = [f"{number} 0 R" for number in range(4, len(objects), 2)]
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    written, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(written):010} 00000 n \n"
        written += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(written)}\n%%EOF\n"
    return (written + index + end).encode("latin-1")
