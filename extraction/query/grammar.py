"""The words by which a prompt is taken apart, from `data/prompt_words.toml` and CLDR."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name

from extraction.text.currencies import short_names
from extraction.text.strings import plain_words

WORDS: dict[str, Any] = tomllib.loads(
    files("extraction").joinpath("data", "prompt_words.toml").read_text(encoding="utf-8")
)
FILLERS = frozenset(WORDS["fillers"].split())
COUNTS = {word: int(count) for count, words in WORDS["counts"].items() for word in words.split()}

_LANGUAGES = ("en", "es", "pt", "it", "fr", "de")
_BREAK = re.compile(
    r"[,:](?!\d)|[;?!¿¡\n…]|\.(?:\s|\.|$)|\s(?:and|y|e|ed|et|und|sowie|dan|og|och|oraz|&|/)\s"
)
ASIDE = re.compile(r"\([^()]*\)")
# Brackets, quotations, initials, "Smith v. Jones" and "May 4, 2020".
_UNBROKEN = re.compile(
    rf'{ASIDE.pattern}|"[^"]*"|«[^»]*»|“[^”]*”|(?<=[ .])(?:[A-Za-z]|vs)\.|\b\d\d?, \d{{4}}\b'
)


def clauses(prompt: str) -> list[str]:
    """The prompt cut at commas and conjunctions. A part with only small words counts if it is a question."""
    masked = _UNBROKEN.sub(lambda kept: "_" * len(kept[0]), prompt)
    cuts = [0, *(edge for cut in _BREAK.finditer(masked) for edge in cut.span()), len(prompt)]
    parts = ((prompt[start:end].strip(), end) for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [
        part
        for part, end in parts
        if content_words(part) or (prompt[end : end + 1] == "?" and plain_words(part))
    ]


def content_words(text: str) -> list[str]:
    return [word for word in plain_words(text) if word not in FILLERS]


def says(text: str, entry: str, *, first: bool = False) -> bool:
    """Whether a text holds, or with `first` begins with, a word or phrase of one of the file's entries."""
    found = _pattern(entry).search(" ".join(plain_words(text)))
    return found is not None and not (first and found.start())


@cache
def _pattern(entry: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(p.replace('_', ' ') for p in WORDS[entry].split())})s?\b")


@cache
def currency_codes() -> frozenset[str]:
    histories = get_global("territory_currencies").values()
    return frozenset(code for history in histories for code, _, end, tender in history if tender and not end)


@cache
def currency_names() -> dict[tuple[str, ...], str]:
    """The code of each currency, by the words of its names."""
    names = {
        tuple(plain_words(get_currency_name(code, count, Locale(language)))): code
        for language in _LANGUAGES
        for code in sorted(currency_codes())
        for count in (None, 1, 2)
    }
    names = {words: code for words, code in names.items() if words != (code.lower(),)}
    return names | short_names()


def currencies_in(words: list[str]) -> list[tuple[int, int, str]]:
    """The start, end and code of each currency that folded words name. The longest name counts."""
    names, found, at = currency_names(), [], 0
    while at < len(words):
        ends = (end for end in range(min(at + 5, len(words)), at, -1) if tuple(words[at:end]) in names)
        if end := next(ends, 0):
            found.append((at, end, names[tuple(words[at:end])]))
        at = end or at + 1
    return found
