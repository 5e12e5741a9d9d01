"""A CSV file as people save it, cut into rows and cells; and cells that a spreadsheet leaves alone."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from versus.core import spreadsheets

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_MAX_LINES_IN_A_ROW = 30
# A spreadsheet would turn these into a date, a number or a boolean: "2-1", "007", "1.500", "TRUE".
_CONVERTIBLE = re.compile(r"'*(?:(?=\D*\d)[\d\s.,:/%$€£()Ee+-]+|(?i:true|false|verdadero|falso))")
_HARMLESS = re.compile(r"'*[1-9][0-9]{0,10}")


def lines(text: str) -> Iterator[str]:
    """Unlike str.splitlines, breaks only at CR and LF, and holds no second copy of the file."""
    return (match[0] for match in _LINE.finditer(text))


def rows(text: str, delimiter: str) -> Iterator[list[str] | None]:
    """Each row's cells, or None for a line with a stray quote, which spoils no row but its own."""
    source, ahead = lines(text), deque[str]()
    padding = re.compile(rf'(?<=") +(?={re.escape(delimiter)}|[\r\n]|\Z)')
    while line := ahead.popleft() if ahead else next(source, ""):
        if '"' not in line:
            yield line.rstrip("\r\n").split(delimiter)
            continue
        ahead.extend(islice(source, _MAX_LINES_IN_A_ROW - len(ahead)))
        cells, length = _quoted([line, *ahead], delimiter)
        if cells is None:
            cells, length = _quoted([padding.sub("", line)], delimiter)
        for _ in range(length - 1):
            ahead.popleft()
        yield cells


def guard(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run or convert."""
    return (
        f"'{text}"
        if _convertible(text) and spreadsheets.as_text(text) == text
        else spreadsheets.as_text(text)
    )


def unguard(cell: str) -> str:
    if not cell.startswith("'"):
        return cell
    return cell[1:] if _convertible(cell) else spreadsheets.from_text(cell)


def _convertible(text: str) -> bool:
    return len(text) <= 40 + text.count("'") and bool(
        _CONVERTIBLE.fullmatch(text) and not _HARMLESS.fullmatch(text)
    )


def _quoted(candidates: list[str], delimiter: str) -> tuple[list[str] | None, int]:
    reader = csv.reader(candidates, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None, 1
