"""Describe where a value stands so that it can be found on a later visit, and find it again.

A locator names the value by its label, row and column. Its place in the markup only confirms; alone it is used for
what has no label, such as a price. When in doubt a locator finds nothing.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from extraction.candidate import Candidate
from extraction.dates import find_dates
from extraction.groups import node_name
from extraction.outline import has_words
from extraction.plan import CLAUSE, SHARED, Want
from extraction.scene import Scene
from extraction.schema import Kind
from extraction.standing import ORDINALS, period
from extraction.words import plain_words, terms

_PATH_LENGTH = 5


@dataclass(frozen=True)
class Locator:
    shape: str
    """Kind, currency, percent sign and strike-through."""
    key: str = ""
    """The path in embedded data, if that is where it is."""
    label: str = ""
    column: str = ""
    row: list[str] = field(default_factory=list)
    standing: str = ""
    """`first`, `latest` and so on, for a row that is chosen by where it stands and not by its name."""
    position: str = ""
    """Which of how many like figures in its line or in a row with no headers."""
    section: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """The words of the section that the prompt asked for."""
    needs_section: bool = False
    tags: str = ""
    classes: str = ""
    unlabelled: bool = False
    twins: list[int] = field(default_factory=list)
    """Which of how many places that nothing else tells apart."""


def signature(text: str, *, dates: bool = True) -> str:
    """A label without case, accents or punctuation; with `dates=False`, without what changes from day to day."""
    if not dates:
        for day in reversed(find_dates(text)):
            text = f"{text[: day.start]} {text[day.end :]}"
        text = re.sub(r"\d+", " ", text)
    return " ".join(plain_words(text))


def sections(candidate: Candidate, scene: Scene) -> list[str]:
    """The titles over a candidate, but for the page's own, which changes with the page's subject."""
    heading = scene.outline.main_heading
    titles = [title for title in candidate.section.split(" · ") if not heading or title != heading.text]
    return [found for title in titles if (found := signature(title, dates=False))]


def paths(candidate: Candidate) -> tuple[str, str]:
    nodes = [candidate.element, *candidate.element.iterancestors()][:_PATH_LENGTH]
    return "/".join(str(node.tag) for node in nodes), "/".join(
        node_name(node) for node in nodes if node.tag != "body"
    )


def _shape(candidate: Candidate) -> str:
    number = candidate.number
    marks = (number.currency or "", "%" * number.percent, "~" * number.approximate) if number else ()
    return "".join(
        (candidate.kind, "/" * bool(candidate.form), candidate.form, *marks, " struck" * candidate.struck)
    )


def _label(candidate: Candidate) -> str:
    text = (
        (candidate.code if candidate.loose else "") or candidate.label or candidate.suffix or candidate.code
    )
    if candidate.form == "statement":
        return ""
    return signature(text, dates=not find_dates(text))


def _position(candidate: Candidate, scene: Scene) -> str:
    row = next((record for record in candidate.records if record.cells), None)
    position = ""
    if (
        row
        and candidate.cell
        and (not candidate.column or sum(c.header == candidate.column for c in row.cells) > 1)
    ):
        position = "" if candidate.label else f"cell {candidate.cell.column} of {row.cells[-1].column} "
    if candidate.number and candidate.line:
        home = candidate.cell.span if candidate.cell else (candidate.line.start, candidate.line.end)
        alike = [
            c
            for c in scene.document.figures_in(home)
            if _shape(c) == _shape(candidate) and c.label == candidate.label
        ]
        if len(alike) > 1:
            position += f"{alike.index(candidate)} of {len(alike)}"
    return position


def describe(
    candidate: Candidate, want: Want, pool: Sequence[Candidate], scene: Scene, *, by_place: bool
) -> Locator | None:
    """The locator that finds this candidate's value on its own page, if there is one."""
    if candidate.line is None:
        return _proven(Locator(_shape(candidate), candidate.key), candidate, pool, scene)
    zones = scene.zones(candidate)
    tags, classes = paths(candidate)
    row, standing = _row_and_standing(candidate, want, scene)
    named = not (zones.label | zones.column | zones.suffix).isdisjoint(want.keys)
    # The line above a price or a title is often the product's name, which is no label on the next product's page.
    firm = (
        candidate.kind is not Kind.TEXT
        and bool(candidate.label)
        and not candidate.loose
        and not candidate.line.headings[:1] == (candidate.label,)
    ) or candidate.form == "tail"
    named = (named or firm) and candidate.form != "statement"
    if not (named or row or standing or candidate.column) and (by_place or not _label(candidate)):
        return _proven(
            Locator(_shape(candidate), tags=tags, classes=classes, unlabelled=True), candidate, pool, scene
        )
    dated_column = standing == "latest" and period(candidate.column, scene.document.order)
    label = "" if (standing or row) and not named and by_place else _label(candidate)
    column = "*" if dated_column else signature(candidate.column)
    titles = sections(candidate, scene)
    unexplained = want.keys - zones.label - zones.column - zones.row
    asked = sorted({term.word for title in titles for term in terms(title) if term.keys & unexplained})
    position = _position(candidate, scene)
    locator = Locator(
        _shape(candidate), "", label, column, row, standing, position, titles, asked, False, tags, classes
    )
    # Twins in other sections must stay told apart even on a day when their values agree, or one is missing.
    if any(
        sections(twin, scene) != titles for twin in _matches(replace(locator, tags="", words=[]), pool, scene)
    ):
        locator = replace(locator, needs_section=True)
    return _proven(locator, candidate, pool, scene)


def _row_and_standing(candidate: Candidate, want: Want, scene: Scene) -> tuple[list[str], str]:
    zones = scene.zones(candidate)
    names = [name for name in candidate.row.split(" · ") if name]
    own = zones.label | zones.column
    asked = [name for name in names if not scene.keys(name).isdisjoint(want.firm_keys - own)]
    days = [name for name in asked if period(name, scene.document.order)]
    marks = scene.marks(candidate)
    standing = next(
        (mark for mark in (*ORDINALS, "last") if mark in marks and want.asks(mark, weight=SHARED)), ""
    )
    if standing and want.asks(standing, weight=CLAUSE):
        asked = [name for name in asked if not scene.keys(name).isdisjoint(want.own_keys)]
    if "latest" in marks and "dated" in marks and not days and not want.names_a_period:
        standing = standing if standing in ORDINALS else "latest"
    elif not standing and "first" in marks and want.asks("latest", "last", weight=SHARED) and not asked:
        standing = "first"
    if not asked and not standing and (marks or candidate.column):
        asked = [next((name for name in names if has_words(name)), names[0])] if names else []
    if standing == "latest" and period(candidate.column, scene.document.order) and not asked:
        asked = names[:1]
    return [_row_signature(name, want) for name in asked], standing


def _row_signature(name: str, want: Want) -> str:
    """A row that was chosen by its weekday is known by that alone: next Sunday has another date."""
    weekday = next(
        (term for term in terms(name) if term.of_family("weekday") and term.keys & want.keys), None
    )
    return weekday.word if weekday and not any(cue.term.is_number for cue in want.cues) else signature(name)


def _proven(
    locator: Locator, candidate: Candidate, pool: Sequence[Candidate], scene: Scene
) -> Locator | None:
    found = _matches(locator, pool, scene)
    if candidate not in found:
        return None
    return replace(locator, twins=[found.index(candidate), len(found)]) if len(found) > 1 else locator


def find_alike(locator: Locator, pool: Iterable[Candidate]) -> list[Candidate]:
    """For a place with no label, all that are built much the same. Something else must choose among them."""

    def alike(candidate: Candidate) -> bool:
        tags, classes = paths(candidate)
        return tags == locator.tags or classes.split("/")[:2] == locator.classes.split("/")[:2]

    return [c for c in pool if c.line and _shape(c) == locator.shape and alike(c)]


def find(locator: Locator, pool: Iterable[Candidate], scene: Scene) -> list[Candidate]:
    """The candidates that answer to a locator. More than one value among them means that the page has changed."""
    found = _matches(locator, pool, scene)
    if not locator.twins:
        return found
    index, count = locator.twins
    # With one twin gone, there is no telling which is left.
    return [found[index]] if len(found) == count else []


def _matches(locator: Locator, pool: Iterable[Candidate], scene: Scene) -> list[Candidate]:
    alike = (c for c in pool if c.key == locator.key and _shape(c) == locator.shape)
    if locator.key:
        return list(alike)
    if locator.unlabelled:
        return [c for c in alike if not c.column and paths(c)[1] == locator.classes]
    return [c for c in alike if _labelled_alike(locator, c, scene) and _placed_alike(locator, c, scene)]


def _row_signatures(candidate: Candidate) -> set[str]:
    names = candidate.row.split(" · ")
    days = (name for name in names if re.fullmatch(r"\w+\.? \d\d?", name) or find_dates(name))
    return {signature(name) for name in names} | {plain_words(name)[0] for name in days}


def _labelled_alike(locator: Locator, candidate: Candidate, scene: Scene) -> bool:
    if locator.column != "*" and signature(candidate.column) != locator.column:
        return False
    if locator.label and _label(candidate) != locator.label:
        return False
    if locator.row and not set(locator.row) <= _row_signatures(candidate):
        return False
    if locator.standing and locator.standing not in scene.marks(candidate):
        return False
    if not locator.label and (not locator.column) and paths(candidate)[1] != locator.classes:
        return False
    return (locator.column != "*" or bool(candidate.column)) and _position(
        candidate, scene
    ) == locator.position


def _placed_alike(locator: Locator, candidate: Candidate, scene: Scene) -> bool:
    titles = sections(candidate, scene)
    if not set(locator.words) <= {term.word for title in titles for term in terms(title)}:
        return False
    if titles == locator.section or not locator.tags:
        return True
    if locator.needs_section:
        return False
    # Under a wholly different title a table may be another table, while a lone label keeps its meaning.
    related = not locator.column or bool(locator.words) or not set(titles).isdisjoint(locator.section)
    return related and paths(candidate)[0] == locator.tags
