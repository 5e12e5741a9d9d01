"""Reasons and notices in the reader's language.

They are written and stored in English, by code that knows nothing of Django, and programs may match them.
So they are translated only when shown or sent, clause by clause, by `locale/LANGUAGE/reasons.toml`. A clause
that is not there stays as it is, and so does whatever is quoted from a page.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import get_language

LOCALES = Path(__file__).parents[1] / "locale"
HOLE = re.compile(r"\{#?\}")
"""`{}` stands for any words, which are translated in turn, and `{#}` for one word or one quotation."""

_QUOTED = re.compile(
    r"""(?<!\w)(?:`[^`\n]*`|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")(?!\w)"""
    r"(?: \((?:[^()\n]|\([^()\n]*\))*\))?"  # And its label.
)
_JOINED = "\0"
"""In place of the spaces in a quotation, so that no template can match inside it."""
_BREAK = re.compile(r"[.;:] |\n|$")
_MOST_CHARACTERS = 5000


class _Template(NamedTuple):
    words: list[str]
    pattern: re.Pattern[str]
    translation: str


def translate(text: object, language: str | None = None) -> str:
    """By default, into the language of the request."""
    whole, templates = str(text), _templates((language or get_language() or "").partition("-")[0])
    if not templates:
        return whole
    head, rest = whole[:_MOST_CHARACTERS], whole[_MOST_CHARACTERS:]
    return _clauses(_joined(head), templates).replace(_JOINED, " ") + rest


def _clauses(text: str, templates: list[_Template]) -> str:
    templates = [one for one in templates if all(words in text for words in one.words)]
    done, at = [], 0
    while at < len(text):
        fits = ((one, match) for one in templates if (match := one.pattern.match(text, at)))
        if found := next(fits, None):
            template, match = found
            done.append(template.translation.format(*(_clauses(hole, templates) for hole in match.groups())))
            at = match.end()
        end = following.end() if (following := _BREAK.search(text, at)) else len(text)
        done.append(text[at:end])
        at = end
    return "".join(done)


def _joined(text: str) -> str:
    return _QUOTED.sub(lambda quoted: quoted[0].replace(" ", _JOINED), text)


@cache
def _templates(language: str) -> list[_Template]:
    """Those with the most words first."""
    path = LOCALES / language / "reasons.toml"
    entries = tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}
    templates = [_template(_joined(english), translation) for english, translation in entries.items()]
    return sorted(templates, key=lambda template: -sum(map(len, template.words)))


def _template(english: str, translation: str) -> _Template:
    words = HOLE.split(english)
    pattern = re.escape(words[0])
    for hole, following in zip(HOLE.findall(english), words[1:], strict=True):
        # What leads a clause, such as a field's name and its colon, is no part of it.
        ends = "[.;]" if pattern else "[.;:]"
        pattern += r"([^ \n]+?)" if hole == "{#}" else rf"((?:(?!{ends} ).){{1,400}}?)"
        pattern += re.escape(following)
    return _Template(words, re.compile(pattern + r"(?=[.;] |\.?$|\.?\n)"), translation)
