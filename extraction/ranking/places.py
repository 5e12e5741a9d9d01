"""Candidates as the ranker sees them: the texts round each, and its signals. None knows the request."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from extraction.candidates.candidate import Candidate
from extraction.candidates.document import Document
from extraction.ranking.signals import COLUMN_SIGNALS, SIGNALS, PageSignals
from extraction.tables.records import row_among
from extraction.text.strings import fold, plain_words, split_identifier

TAGS, TAG_BUCKETS = 16, 4096
_NEAR, _BOX = 110, 240


class Zone(IntEnum):
    """The texts round a candidate."""

    VALUE = 0
    LABEL = 1
    ROW = 2
    COLUMN = 3
    SECTION = 4
    AFTER = 5
    BEFORE = 6
    HEADINGS = 7
    BOX = 8
    """Its row or card, or else the largest short box round it."""
    MARKUP = 9
    ABOVE = 10
    BELOW = 11
    LEAD = 12
    """What stands just over its table or list."""


@dataclass(frozen=True)
class PageTexts:
    subject: str
    """The title and the main heading."""
    whole: str
    zones: list[str]
    """Each distinct text round a candidate. The first is empty."""


@dataclass(frozen=True)
class Places:
    """One row for each candidate. Plain arrays, so that training can keep them and drop the page."""

    page: PageTexts
    zones: np.ndarray
    """Indexes into `page.zones`."""
    signals: np.ndarray
    tags: np.ndarray
    """Hashes of its shape, element names and class words, whose meaning is learned."""

    def __len__(self) -> int:
        return len(self.zones)

    def text(self, place: int, zone: Zone) -> str:
        return self.page.zones[self.zones[place, zone]]

    def only(self, kept: Sequence[int] | np.ndarray) -> "Places":
        return replace(self, zones=self.zones[kept], signals=self.signals[kept], tags=self.tags[kept])


class PageIndex:
    def __init__(self, document: Document) -> None:
        self.document, self._text = document, document.page_text
        self.page = PageTexts(self._text.subject, self._text.text[:200_000], [""])
        self._numbers = {"": 0}
        self._signals = PageSignals(document)
        self._rows: dict[Candidate, tuple[list[int], list[float], list[int]]] = {}

    def places(self, candidates: Sequence[Candidate]) -> Places:
        for candidate in candidates:
            if candidate not in self._rows:
                zones = [self.number(text) for text in self._zones(candidate)]
                self._rows[candidate] = (zones, self._signals.of(candidate), _tags(candidate))
        rows = [self._rows[candidate] for candidate in candidates]
        signals = np.zeros((len(rows), SIGNALS + COLUMN_SIGNALS), np.float16)
        signals[:, :SIGNALS] = np.array([row[1] for row in rows]).reshape(-1, SIGNALS)
        return Places(
            self.page,
            np.array([row[0] for row in rows], np.int32).reshape(-1, len(Zone)),
            signals,
            np.array([row[2] for row in rows], np.int16).reshape(-1, TAGS),
        )

    def number(self, text: str) -> int:
        if text not in self._numbers:
            self._numbers[text] = len(self.page.zones)
            self.page.zones.append(text)
        return self._numbers[text]

    def _zones(self, candidate: Candidate) -> list[str]:
        flags = " ".join(str(flag.name) for flag in candidate.flags).lower()
        said = f"{'struck old' * candidate.struck} {flags} {candidate.key} {candidate.hints}"
        markup = " ".join(dict.fromkeys(split_identifier(said).split()))[:_NEAR]
        label = candidate.label or candidate.code
        # Under "Buy / Sell", each of a cell's two values has one of the words as its label.
        halves = plain_words(candidate.column)
        column = label if len(halves) == 2 and fold(label) in halves else candidate.column
        near = [candidate.quote[:_BOX], label[-_NEAR:], candidate.row, column, candidate.section]
        if (line := candidate.line) is None:
            return [*near, "", "", "", f"{label}: {candidate.quote[:_BOX]}", markup, "", "", ""]
        text, lines = self._text.text, self._text.lines
        before = text[max(line.start, candidate.start - _NEAR) : candidate.start]
        after = text[candidate.end : min(line.end, candidate.end + _NEAR // 2)].strip() or candidate.suffix
        lead = ""
        if candidate.records:
            start = candidate.records[0].group.span[0]
            lead = text[max(0, start - _NEAR) : start].replace("\n", " | ")
        return [
            *near,
            after,
            before.strip(),
            " · ".join(line.headings[1:])[:_BOX],
            self._box(candidate),
            markup,
            lines[line.index - 1].text[-_NEAR:] if line.index else "",
            lines[line.index + 1].text[: _NEAR // 2] if line.index + 1 < len(lines) else "",
            lead,
        ]

    def _box(self, candidate: Candidate) -> str:
        assert candidate.line is not None
        row = row_among(candidate.records)
        if row:
            start, end = row.span[0], min(row.span[1], row.span[0] + 2 * _BOX)
        else:
            # A long line is cut on a grid, so that neighbours share one text.
            start = max(candidate.line.start, (candidate.start // _NEAR - 1) * _NEAR)
            end = min(candidate.line.end, start + 3 * _NEAR)
            for span in self._text.widening(candidate.element):
                if span[1] - span[0] > _BOX:
                    break
                start, end = span
        return self._text.text[start:end].replace("\n", " | ")


def _tags(candidate: Candidate) -> list[int]:
    quote, element = candidate.quote, candidate.element
    shape = re.sub(r"[^\W\d]", lambda letter: "A" if letter[0].isupper() else "a", quote[:24])
    shape = re.sub(r"\d", "9", shape)
    parent = element.getparent()
    tags = [
        f"form {candidate.kind} {candidate.form}",
        "shape " + re.sub(r"a+", "a", shape)[:14],
        "outline " + re.sub(r"(.)\1+", r"\1", shape)[:8],
        f"element {element.tag!s}",
        f"parent {parent.tag if parent is not None else ''!s}",
    ]
    if line := candidate.line:
        before = line.text[: candidate.start - line.start].rstrip()[-1:]
        after = line.text[candidate.end - line.start :].lstrip()[:1]
        tags.append(f"between {_sort(before)} {_sort(after)}")
    tags += [f"flag {flag.name}" for flag in candidate.flags]
    tags += [f"label {word}" for word in candidate.label.lower().split()[-2:]]
    tags += [f"after {word}" for word in candidate.suffix.lower().split()[:1]]
    tags += dict.fromkeys(split_identifier(f"{candidate.key} {candidate.hints}").lower().split())
    hashed = [tag_number(tag) for tag in tags[:TAGS]]
    return hashed + [0] * (TAGS - len(hashed))


def tag_number(tag: str) -> int:
    return 1 + zlib.crc32(tag.encode(errors="replace")) % (TAG_BUCKETS - 1)


def _sort(character: str) -> str:
    return "9" if character.isdigit() else "Aa"[character.islower()] if character.isalpha() else character
