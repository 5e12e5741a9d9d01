"""Pages with their right answers, and the rules for scoring a reading against them."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import simplejson

from benchmarks.report import Unavailable
from extraction.page import Page

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"


@dataclass(frozen=True, eq=False)
class Case:
    id: str
    site: str
    page: Page
    prompt: str
    schema: dict[str, Any]
    expected: dict[str, Any] | str
    """The right data, or `blocked`."""
    seen_as: dict[str, Any]

    @property
    def has_values(self) -> bool:
        return isinstance(self.expected, dict) and any(value is not None for value in self.expected.values())

    def marks(self, status: str, data: dict[str, Any]) -> dict[str, bool]:
        """Whether each field is right."""
        if isinstance(self.expected, str):
            return {"blocked": status == "blocked"}
        return {name: equal(data.get(name), value) for name, value in self.expected.items()}

    def retained(self, text: str) -> list[bool]:
        if isinstance(self.expected, str):
            return []
        squeezed = "".join(text.split())
        return ["".join(seen.split()) in squeezed for seen in self.seen_as.values() if isinstance(seen, str)]


def equal(got: Any, expected: Any) -> bool:
    if isinstance(expected, list):
        return isinstance(got, list) and len(got) == len(expected) and all(map(equal, got, expected))
    if isinstance(expected, dict):
        return isinstance(got, dict) and all(equal(got.get(key), value) for key, value in expected.items())
    if isinstance(expected, str):
        return isinstance(got, str) and _bare(got) == _bare(expected)
    if expected is None or isinstance(expected, bool):
        return got is expected
    return isinstance(got, int | Decimal) and not isinstance(got, bool) and got == Decimal(str(expected))


def _bare(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter) and not letter.isspace())


def from_rows(rows: Iterable[dict[str, Any]], folder: Path = CORPUS) -> list[Case]:
    return [
        Case(
            row["id"],
            row["site"],
            Page(row["html"], row.get("url"))
            if "html" in row
            else Page.from_file(folder / row["page"], row["url"]),
            row["prompt"],
            row["schema"],
            row["expected"],
            row.get("seen_as") or {},
        )
        for row in rows
    ]


def corpus() -> list[Case]:
    if not CORPUS.is_dir():
        raise Unavailable("the corpus of real pages is not beside the checkout, in ../shared/corpus")
    return from_file(CORPUS / "extraction.jsonl")


def from_file(path: Path) -> list[Case]:
    """One case a line, as in the corpus. Each `page` is a path from the file's folder."""
    lines = filter(str.strip, path.read_text(encoding="utf-8").split("\n"))
    return from_rows((simplejson.loads(line, use_decimal=True) for line in lines), path.parent)
