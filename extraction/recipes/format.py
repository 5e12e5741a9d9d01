"""The stored form of a recipe, format 2. Every attribute's name is a key in users' files."""

from dataclasses import dataclass, field
from typing import Any

from extraction.candidates.row_selection import Selection
from extraction.schema import Unit

FORMAT_VERSION = 2


class RecipeMismatch(Exception):
    """The recipe cannot be used. The message says why."""


@dataclass(frozen=True)
class Control:
    """A row of tabs, a menu or a box to fill in."""

    mark: str
    """Its kind and name, or for tabs the class or attribute that sets the chosen one apart."""
    chosen: str
    """Masked. `*` if it is known to vary."""
    options: list[str] = field(default_factory=list)
    """For tabs, a digest of each."""


@dataclass(frozen=True)
class Subject:
    """What a page is about. Dates and amounts are masked."""

    requested: str = ""
    """A digest of the URL that was asked for, which may hold a secret."""
    parts: dict[str, str] = field(default_factory=dict)
    """`address` after a redirect, `title`, `heading`, `product`, the `version` in those three, and `code`.

    `*` stands for text known to vary.
    """
    controls: list[Control] = field(default_factory=list)


@dataclass(frozen=True)
class Locator:
    """How to find a value: by its names, and where it has none, by its markup and its neighbours."""

    kind: str = ""
    form: str = ""
    old: bool = False
    """It is struck out, or the price before a reduction."""
    key: str = ""
    """Its path in embedded data, if that is where it is."""
    label: str = ""
    column: str = ""
    """`*` for the latest of several periods."""
    row: list[str] = field(default_factory=list)
    standing: str = ""
    """`first`, `latest`, `lowest price` and so on, for a row that is not chosen by its name."""
    anchored: bool = False
    """Its row bore out its standing: the first was numbered 1, or both end rows were dated."""
    in_series: bool = False
    """Its row's name has a figure or a month that was not asked for, so a row like it may succeed it."""
    years: list[str] = field(default_factory=list)
    """Years in its names that were asked for, and so must not roll on."""
    figures: list[str] = field(default_factory=list)
    """Other figures in its names or its line that were asked for, as the 22 of "22K gold"."""
    cut: list[str] = field(default_factory=list)
    """For a part of a sentence: the words before it and the words after it."""
    traits: dict[str, str] = field(default_factory=dict)
    """What else may tell it from like places: see `locators.TRAITS`."""
    needs: list[str] = field(default_factory=list)
    """The traits that did tell it from others."""
    among: list[int] = field(default_factory=list)
    """Which of how many places that have its names."""
    twins: list[int] = field(default_factory=list)
    """Which of how many places that nothing tells apart."""

    @property
    def is_named(self) -> bool:
        return bool(self.label or self.column or self.row)


@dataclass(frozen=True)
class Note:
    """A heading over a value or a line near it, masked. `*` stands for text known to vary."""

    text: str
    markup: str
    is_title: bool = False


@dataclass(frozen=True)
class Identity:
    """What stood round a value when it was accepted, with figures and dates masked."""

    aspects: dict[str, str] = field(default_factory=dict)
    """Its row, column, label, own text, units and the like. One that is not here is not compared."""
    notation: dict[str, str] = field(default_factory=dict)
    """What each separator meant."""
    notes: list[Note] = field(default_factory=list)
    varying: list[Note] = field(default_factory=list)
    seen: list[str] = field(default_factory=list)
    """Digests of all the lines round it, none of which is news when it moves nearer."""
    rivals: list[str] = field(default_factory=list)
    partial: bool = False
    """It comes from format 1, which kept no notes. The first replay completes it."""


@dataclass(frozen=True)
class Neighbour:
    """A figure or a date beside a number."""

    quote: str
    """Empty once it has been seen to change."""
    outlasted: int = 0
    """On how many days the value has moved without it."""
    looks_set: bool = False


@dataclass(frozen=True)
class Watch:
    """A number and its neighbours at the last accepted reading. Unlike an identity, replays keep it up."""

    value: str = ""
    moved_on: str = ""
    """The day of the visit at which it took that value."""
    figures: dict[str, Neighbour] = field(default_factory=dict)


@dataclass(frozen=True)
class Layout:
    """One accepted way in which the page shows a field. With no locator, it was absent."""

    locator: Locator | None = None
    identity: Identity = field(default_factory=Identity)
    declared: list[str] = field(default_factory=list)
    """The keys of embedded data that had the same value."""
    echoes: list[Locator] = field(default_factory=list)
    """Other places that a typed value may have meant. They must go on agreeing."""
    accepted: list[str] = field(default_factory=list)
    """The codes of the flaws that a person accepted."""
    overruled: bool = False
    """An ambiguous figure was meant the less likely way."""
    size: float = 0
    """The magnitude of a number, or the length of a list."""
    unproven: bool = False
    """Format 1 left it to the ranker, so a fresh reading must land on it once."""
    disputed: bool = False
    """A correction on a sibling has put it in doubt, so it only proposes."""
    slots: list[str | None] = field(default_factory=list)
    spans: bool = False
    """Some slot is filled by parts of lines, which take longer to find."""
    samples: list[list[str]] = field(default_factory=list)
    """For each column of a list, digests of its first cells."""
    dismissed: list[str] = field(default_factory=list)
    """For an absent field, digests of the places that were there and were not it."""
    box: list[Note] = field(default_factory=list)
    """For a price, the other lines of its box, buttons and links included."""
    watch: Watch = field(default_factory=Watch)


@dataclass(frozen=True)
class FieldRecipe:
    units: list[Unit]
    layouts: list[Layout]
    """The most recently accepted first."""
    selection: Selection = field(default_factory=Selection)
    taught: str = ""
    """`confirmed` or `corrected`, if a person did either."""


@dataclass(frozen=True)
class Recipe:
    version: int
    task: str
    """A digest of the prompt's words."""
    schema: dict[str, Any]
    steps: dict[str, FieldRecipe]
    subjects: list[Subject] = field(default_factory=list)
    in_force: FieldRecipe | None = None
    """Where the page dates the values. With no layouts, a person said that it does not."""
