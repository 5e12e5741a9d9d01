"""The text layer of a PDF."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice, pairwise
from statistics import median
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfplumber.utils import cluster_objects

from extraction.formats import aligned
from extraction.formats.document import Block, FileError, FileLimitError, is_number

MAX_PAGES = 500
MAX_UNPACKED_BYTES = 200_000_000
_GROUPED = re.compile(r"\W{0,2}\d{1,3}(?: \d{3})+(?:[.,]\d+)?\W?")


def read_pdf(content: bytes) -> Iterator[Block]:
    _check_streams(content)
    try:
        with pdfplumber.open(BytesIO(content)) as pdf:
            if next(islice(PDFPage.create_pages(pdf.doc), MAX_PAGES, None), None):
                raise FileLimitError(f"The PDF has more than the limit of {MAX_PAGES} pages.")
            pages = [_lines(page) for page in pdf.pages]
    except FileError:
        raise
    except Exception as error:  # a damaged file fails in many of the parser's ways
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise FileLimitError("The PDF is encrypted, and needs a password.") from None
        raise FileError(
            f"The file is not a whole PDF: {str(error)[:200].rstrip('.') or 'it is damaged'}."
        ) from None
    if not any(pages):
        raise FileLimitError("The PDF has no text layer: it is probably a scan, and pictures are not read.")
    return aligned.lay_out(pages)


def _check_streams(content: bytes) -> None:
    """The parser unpacks each stream whole, pictures apart, and a few megabytes can hold gigabytes."""
    left, end = MAX_UNPACKED_BYTES, 0
    for start in re.finditer(rb"(?<!end)stream\r?\n", content):
        is_picture = re.search(rb"/Subtype\s*/Image", content[max(end, start.start() - 1000) : start.start()])
        if start.end() <= end:
            continue
        end = found if (found := content.find(b"endstream", start.end())) >= 0 else len(content)
        packed, unpacker = b"" if is_picture else content[start.end() : end], zlib.decompressobj()
        with suppress(zlib.error):  # It is not packed, or not in this way.
            while packed and not unpacker.eof and left >= 0:
                left -= len(unpacker.decompress(packed, 1 << 22))
                packed = unpacker.unconsumed_tail
        if left < 0:
            raise FileLimitError(
                f"The PDF unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB."
            )


def _lines(page: Any) -> list[aligned.Line]:
    # Some writers make bold type by printing each letter twice.
    letters = page.dedupe_chars()
    words = [word for word in letters.extract_words(x_tolerance_ratio=0.15) if word["upright"]]
    _mark_spaces(words, [char for char in letters.chars if char["text"].isspace()])
    page.close()  # It would keep every letter's object to the end of the file.
    rows = cluster_objects(words, lambda word: (word["top"] + word["bottom"]) / 2, tolerance=3)
    tops = [row[0]["top"] for row in rows]
    steps = [0.0, *(below - above for above, below in pairwise(tops))]
    usual = median(steps[1:] or steps)
    return [
        aligned.Line(f"page {page.page_number}, line {at + 1}", _phrases(row), steps[at] > 1.4 * usual)
        for at, row in enumerate(rows)
    ]


def _mark_spaces(words: list[dict[str, Any]], spaces: list[dict[str, Any]]) -> None:
    """Where a page prints its spaces, a gap with none is between two cells, however narrow it is."""
    starts = {(round(space["x0"]), round(space["top"])) for space in spaces}
    for word in words:
        near = ((round(word["x1"]) + step, round(word["top"])) for step in (-1, 0, 1))
        word["ends_cell"] = bool(spaces) and starts.isdisjoint(near)


def _phrases(words: list[dict[str, Any]]) -> list[aligned.Phrase]:
    phrases: list[aligned.Phrase] = []
    ordered = sorted(words, key=lambda word: word["x0"])
    for last, word in zip([None, *ordered], ordered, strict=False):
        text, height = word["text"], word["bottom"] - word["top"]
        # Thousands are often set apart by a gap alone, and a raised or lowered word is part of its text.
        is_next_cell = last and last["ends_cell"] and abs(last["top"] - word["top"]) < 1
        if phrases and not (is_next_cell and not _GROUPED.fullmatch(f"{phrases[-1].text} {text}")):
            before = phrases[-1]
            # A space is about a third of the height, or 0.6 in a fixed-width face. Figures stand closer.
            widest_space = (0.4 if is_number(text) and is_number(before.text) else 0.65) * height
            if word["x0"] - before.right <= widest_space:
                phrases[-1] = aligned.Phrase(f"{before.text} {text}", before.left, word["x1"])
                continue
        phrases.append(aligned.Phrase(text, word["x0"], word["x1"]))
    return phrases
