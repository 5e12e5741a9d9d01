"""The blocks that every format is read into, and the HTML that is written for them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from html import escape
from typing import NamedTuple

MAX_CELLS = 2_000_000
MAX_COLUMNS = 1_000
MAX_DOCUMENT_CHARACTERS = 150_000_000

FILE = "data-versus-file"
"""On the root: the file's type."""
PLACE = "data-versus-place"
"""Where in the file an element's text stands."""
COLUMN_PLACES = "data-versus-columns"
ROW_PLACE = "data-at"
"""A cell's place is its row's, set in its column's: written on each cell, places would dwarf the data."""
ROW_PAGE = "data-versus-page"
"""On a row that came from a later page of a list: that page's number."""
DECIMAL = "data-versus-decimal"
"""On a number such as 1.234 that the file holds as a number, so that its point cannot mark thousands."""
AGE = "data-versus-age"
"""On a table of a workbook that has a sheet for each period: `latest` or `earlier`."""
LASTING_NAME = "data-versus-name"
XML_WORKBOOK = "urn:schemas-microsoft-com:office:spreadsheet"
OPENING = f"<!DOCTYPE html><html {FILE}="

_NUMBER = re.compile(
    r"[-−+(]? ?(?:[A-Z]{0,2}[$€£¥] ?)?-?\.?\d[\d.,'’ \xa0\u202f]*(?:[eE][-+]?\d+)?[%€)* ]{0,3}"
)
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d{4}")
_NO_FIGURE = re.compile(r"(?i)n[./]?[ad]\.?|s/[dc]|[-–—.…]+|#[A-Z/0]+[!?]?")
_TWO_WAYS = re.compile(r"-?\d{1,3}\.\d{3}")


class FileError(Exception):
    """The file cannot be read. The message says why."""


class FileLimitError(FileError):
    """The file is past a limit, or of a kind that is never read, so trying again will not help."""


class Exact(str):
    """A number that the file holds as a number."""

    @classmethod
    def of(cls, digits: str) -> Exact:
        number = Decimal(digits) if "e" in digits.lower() and len(digits) < 30 else None
        return cls(digits if number is None or abs(number.adjusted()) > 40 else f"{number:f}")


class Text(NamedTuple):
    text: str
    place: str


class Heading(NamedTuple):
    text: str
    level: int = 2
    lasting_name: str = ""
    """What a recipe knows it by, if its text is another in each edition of the file."""


class Facts(NamedTuple):
    """Labels, each with its value."""

    pairs: list[tuple[str, Text]]


class Row(NamedTuple):
    at: str
    cells: Sequence[str | Text]
    """A `Text` for a cell whose place is not the one that its row and column give."""
    is_banner: bool = False


@dataclass
class Table:
    places: list[tuple[str, str]]
    """For each column, what stands before and after a row's `at` in a cell's place."""
    head: list[list[tuple[str, int]]]
    """Rows of headers, each with the number of columns that it spans."""
    rows: list[Row]
    caption: list[Text] = field(default_factory=list)
    age: str = ""


Block = Text | Heading | Facts | Table


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and not _DOTTED_DATE.fullmatch(text)


def is_figure(text: str) -> bool:
    """A number, or what is written for a missing one."""
    return is_number(text) or bool(_NO_FIGURE.fullmatch(text))


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise FileLimitError(f"The file has more than the limit of {MAX_CELLS:,} cells.")


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise FileLimitError(f"A table is wider than the limit of {MAX_COLUMNS:,} columns.")


def write(kind: str, blocks: Iterable[Block]) -> str:
    pieces, cells, size = [], 0, 0
    for block in blocks:
        if isinstance(block, Table):
            check_columns(len(block.places))
            cells += len(block.places) * len(block.rows)
        else:
            cells += 2 * len(block.pairs) if isinstance(block, Facts) else 1
        check_cells(cells)
        for piece in _pieces(block):
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_DOCUMENT_CHARACTERS:
                raise FileLimitError(f"The file's text is over {MAX_DOCUMENT_CHARACTERS:,} characters long.")
    if not pieces:
        raise FileError("The file is empty.")
    body = "".join(pieces)
    return f'{OPENING}"{kind}"{_language(body)}><head><meta charset="utf-8"></head><body>{body}</body></html>'


def _language(body: str) -> str:
    """A file declares no language, and has too little prose for a guess by common words.

    It matters only where every figure reads like 27,035, so only then is a model of languages loaded.
    """
    if not re.search(r">\d{1,3},\d{3}<", body) or re.search(r">\d+(?:\.\d+|,\d\d?|,\d{4,})<", body):
        return ""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

    words = re.findall(r"[^\W\d]{3,}", re.sub(r"<[^<>]*>", " ", body[:50_000]))
    language, chance = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True).classify(
        " ".join(words)
    )
    # Files from anywhere have English headers.
    return f' lang="{language}"' if chance > 0.5 and language != "en" else ""


def _pieces(block: Block) -> Iterator[str]:
    if isinstance(block, Text):
        yield _element("p", block) + "</p>\n"
    elif isinstance(block, Heading):
        name = f' {LASTING_NAME}="{escape(block.lasting_name)}"' if block.lasting_name else ""
        yield f"<h{min(block.level, 6)}{name}>{escape(block.text)}</h{min(block.level, 6)}>\n"
    elif isinstance(block, Facts):
        yield "<dl>"
        yield from (f"<dt>{escape(label)}</dt>{_element('dd', value)}</dd>\n" for label, value in block.pairs)
        yield "</dl>"
    else:
        age = f" {AGE}={block.age}" if block.age else ""
        yield f'<table {COLUMN_PLACES}="{escape(json.dumps(block.places))}"{age}>'
        if block.caption:
            yield f"<caption>{''.join(_element('div', line) + '</div>' for line in block.caption)}</caption>"
        if block.head:
            yield f"<thead>{''.join(map(_header_row, block.head))}</thead>"
        yield "<tbody>"
        for at, cells, is_banner in block.rows:
            if is_banner:
                written = _element(f"th colspan={len(block.places)}", cells[0])
            else:
                written = "".join([_element("td", cell) for cell in cells])
            yield f'<tr {ROW_PLACE}="{escape(at)}">{written}</tr>'
        yield "</tbody></table>\n"


def _header_row(cells: list[tuple[str, int]]) -> str:
    return "<tr>" + "".join(f"<th colspan={span}>{escape(text)}</th>" for text, span in cells) + "</tr>"


def _element(tag: str, text: str | Text) -> str:
    if isinstance(text, Text):
        tag, text = f'{tag} {PLACE}="{escape(text.place)}"', text.text
    if isinstance(text, Exact) and _TWO_WAYS.fullmatch(text):
        tag += f' {DECIMAL}="."'
    # Two numbers on the lines of one cell must not run together.
    return f"<{tag}>" + escape(text, quote=False).replace("\n", "<br>")
