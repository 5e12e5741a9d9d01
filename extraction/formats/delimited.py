"""CSV, other delimited text, and plain text."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice, pairwise
from unicodedata import normalize

from extraction.formats import aligned, grid
from extraction.formats.document import Block, FileError, check_cells

# The comma is last, since it loses a tie: between semicolons it is a decimal mark.
_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200


def read_delimited(text: str, certain: bool) -> Iterator[Block]:
    """Unless it is `certain` to be delimited, text whose lines do not split alike is read by its layout."""
    text = re.sub(r"\r\n?", "\n", text)
    if declared := re.match(r'"?sep=([^\w"\n])"?\n', text):  # Excel's own hint.
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        shares = {delimiter: _regularity(text, delimiter) for delimiter in _DELIMITERS}
        delimiter = max(shares, key=shares.__getitem__)
        if not certain and shares[delimiter] < 0.8:
            check_cells(text.count("\n"))
            yield from aligned.lay_out([list(_lines(text))])
            return
    rows = ([cell.strip() for cell in row] for row in _reader(text, delimiter))
    try:
        yield from grid.lay_out(rows, lambda column: ("row ", f", column {column + 1}"))
    except csv.Error as error:
        raise FileError(f"The file is not valid CSV: {error}.") from None


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> float:
    """The share of the first rows that have the most usual number of cells, if that is more than one."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        widths.update(map(len, islice(filter(None, _reader(text[:1_000_000], delimiter)), _SAMPLE_ROWS)))
    return max((count for width, count in widths.items() if width > 1), default=0) / max(widths.total(), 2)


def _lines(text: str) -> Iterator[aligned.Line]:
    for number, (above, line) in enumerate(pairwise(["", *text.split("\n")]), 1):
        if re.search(r"[^-=+|_\s]", line):  # Not blank, nor a rule.
            # An accent that is stored apart from its letter takes no column.
            found = re.finditer(r"\S+(?: \S+)*", normalize("NFC", line).expandtabs())
            phrases = [aligned.Phrase(match[0], *match.span()) for match in found]
            yield aligned.Line(f"line {number}", phrases, is_apart=not above.strip())
