"""A page's visible text as lines, with the text that each element covers and the headings over it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, takewhile
from typing import TypeVar

from lxml.html import HtmlElement

from extraction.markup import visibility
from extraction.markup.layout import lay_out
from extraction.memory import collector_paused
from extraction.text import Span
from extraction.text.page_words import says
from extraction.text.strings import split_identifier

_HEADINGS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6, "legend": 6, "summary": 6}
_SECTIONS = frozenset(
    ["section", "article", "aside", "nav", "footer", "li", "td", "fieldset", "details", "dialog"]
)
_MARGINS = frozenset(["nav", "footer", "aside", "dialog", "select"])
_NEVER_TITLES = frozenset(["td", "th", "li", "dt", "dd", "label", "button", "option"])
_TITLE_CLASS = re.compile(r"(?i)(?:title|titulo|heading|header|encabezado|cabecera)(?![-_a-z])")
_OWN_FOOTER = re.compile(r"(?:card|post|entry|article)[-_]+footer")
_AMOUNT = re.compile(r"\d[.,]\d|[$€£%]|:\s*\S")
_WORD = re.compile(r"[^\W\d_]{2}|[A-Z]&[A-Z]")

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Line:
    index: int
    start: int
    end: int
    text: str
    element: HtmlElement
    """The smallest element that holds all of it."""
    level: int = 0
    """1 to 6 for a heading."""
    headings: tuple[str, ...] = ()
    """The nearest first."""
    title: str = ""
    """The line over it that only looks like a heading, if that is nearer than any real one."""


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None


def _is_one_of_several(box: HtmlElement) -> bool:
    """Whether the box before it is built the same way, as the last of a row of cards is."""
    other = box.getprevious()
    return other is not None and other.tag == box.tag and [c.tag for c in other] == [c.tag for c in box]


def _inherited(
    element: HtmlElement, known: dict[HtmlElement, T], own: Callable[[HtmlElement], T], nothing: T
) -> T:
    """The element's own property, or else its parent's. Each ancestor is worked out once."""
    unknown, node = [], element.getparent()
    while node is not None and node not in known:
        unknown.append(node)
        node = node.getparent()
    value = nothing if node is None else known[node]
    for ancestor in reversed(unknown):
        value = known[ancestor] = own(ancestor) or value
    return own(element) or value


class PageText:
    @collector_paused()
    def __init__(self, root: HtmlElement) -> None:
        self.root = root
        self.layout = lay_out(root)
        self.text = self.layout.text
        self.spans = self._measure()
        self.lines = list(self._split())
        self._starts = [line.start for line in self.lines]
        self._marginal: dict[HtmlElement, bool] = {}
        self._struck: dict[HtmlElement, bool] = {}
        self._tabs: dict[HtmlElement, str] = {}
        self._assign_headings()
        self._assign_titles()

    def _measure(self) -> dict[HtmlElement, Span]:
        spans: dict[HtmlElement, Span] = {}
        starts, text = self.layout.starts, self.text
        for start, following, element in zip(
            starts, [*starts[1:], len(text)], self.layout.elements, strict=False
        ):
            end = following - (text[following - 1] in " \n")
            spans[element] = (spans[element][0] if element in spans else start, end)
        for element in reversed(list(self.root.iter())):
            if element in spans and (parent := element.getparent()) is not None:
                (start, end), known = spans[element], spans.get(parent)
                spans[parent] = (min(start, known[0]), max(end, known[1])) if known else (start, end)
        return spans

    def _split(self) -> Iterator[Line]:
        for index, match in enumerate(re.finditer(r".+", self.text)):
            yield Line(index, *match.span(), match[0], self.holder(*match.span()))

    def holder(self, start: int, end: int) -> HtmlElement:
        """The smallest element round a stretch of text."""
        element = self.layout.element_at(start)
        while self.spans[element][1] < end and (parent := element.getparent()) is not None:
            element = parent
        return element

    def apart(self, one: int, other: int) -> int:
        """The length of the smallest box round two offsets."""
        start, end = self.spans[self.holder(min(one, other), max(one, other) + 1)]
        return end - start

    def line_at(self, offset: int) -> Line:
        return self.lines[max(0, bisect_right(self._starts, offset) - 1)]

    def lines_in(self, span: Span) -> list[Line]:
        first = bisect_right(self._starts, span[0]) or 1
        return self.lines[first - 1 : bisect_right(self._starts, span[1] - 1) or 1]

    def elements_in(self, span: Span) -> list[HtmlElement]:
        """The element that owns each piece of a stretch of text."""
        starts = self.layout.starts
        return self.layout.elements[bisect_right(starts, span[0]) - 1 : bisect_right(starts, span[1] - 1)]

    def text_of(self, span: Span) -> str:
        return self.text[span[0] : span[1]].replace("\n", " ")

    def widening(self, element: HtmlElement) -> Iterator[Span]:
        """The ever larger stretches of text round an element."""
        last = None
        for node in chain([element], element.iterancestors()):
            if (span := self.spans.get(node)) and span != last:
                yield span
                last = span

    def parts(self, element: HtmlElement) -> list[HtmlElement]:
        """The children that hold its text, looking through wrappers."""
        while True:
            children = [child for child in element if child in self.spans]
            if len(children) != 1 or self.spans[children[0]] != self.spans[element]:
                return children
            element = children[0]

    def _assign_headings(self) -> None:
        open_headings: list[tuple[int, int, str]] = []
        marked = (self.spans[node] for node in self.root.iter(*_HEADINGS) if node in self.spans)
        for line in {line for span in marked for line in self.lines_in(span)}:
            line.level = self._level(line)
        names, valid_until = tuple[str, ...](), 0
        for line in self.lines:
            if line.level or line.start >= valid_until:
                level = line.level or 7
                open_headings = [
                    found for found in open_headings if found[0] < level and found[1] > line.start
                ]
                names = tuple(text for _, _, text in reversed(open_headings))
                valid_until = (
                    0 if line.level else min((end for _, end, _ in open_headings), default=len(self.text))
                )
            line.headings = names
            if line.level and has_words(line.text):
                open_headings.append((line.level, self._reach(line), line.text))

    def _assign_titles(self) -> None:
        open_titles: list[tuple[int, str]] = []
        for line in self.lines:
            if open_titles:
                open_titles = [] if line.level else [title for title in open_titles if title[0] > line.start]
            if not line.level and (reach := self._reach_as_title(line)):
                open_titles.append((reach, line.text))
            elif open_titles:
                line.title = open_titles[-1][1]

    def _reach_as_title(self, line: Line) -> int:
        """The end of the box that a bold or `card-title` line heads. 0 if it is no title, or only a label."""
        text, span = line.text, (line.start, line.end)
        if len(text) > 70 or line.element.tag in _NEVER_TITLES or line is self.lines[-1]:
            return 0
        if not has_words(text) or _AMOUNT.search(text):
            return 0
        own = [
            *takewhile(
                lambda node: self.spans[node] == span, chain([line.element], line.element.iterancestors())
            )
        ]
        if not any(node.tag in ("b", "strong") or _TITLE_CLASS.search(node.get("class", "")) for node in own):
            return 0
        if any(node.tag in _NEVER_TITLES for node in own) or not has_words(self.lines[line.index + 1].text):
            return 0
        box = own[-1].getparent()
        end = 0 if box is None else self.spans[box][1]
        return min(end, line.end + 1500) if self.line_at(end - 1).index > line.index + 1 else 0

    def _level(self, line: Line) -> int:
        if len(line.text) > 200:
            return 0
        for node in chain([line.element], line.element.iterancestors()):
            if node.tag in _HEADINGS:
                return _HEADINGS[str(node.tag)]
            if self.spans[node][1] - self.spans[node][0] > len(line.text) + 200:
                break
        return 0

    def _reach(self, heading: Line) -> int:
        """Where a heading stops applying: at the end of its section, or of a box with its own content."""
        for node in heading.element.iterancestors():
            end = self.spans[node][1]
            lines_after = self.line_at(end - 1).index - heading.index
            if lines_after and (node.tag in _SECTIONS or (heading.level > 1 and lines_after > 4)):
                return end
            if lines_after and heading.level > 1 and _is_one_of_several(node):
                return end
        return len(self.text)

    def is_marginal(self, element: HtmlElement) -> bool:
        """Whether it lies in a menu, a footer, a box of related items or the like."""
        if element not in self._marginal:
            self._marginal[element] = _inherited(element, self._marginal, self._is_margin, False)
        return self._marginal[element]

    def is_struck(self, element: HtmlElement) -> bool:
        return _inherited(element, self._struck, visibility.strikes, False)

    def _is_margin(self, node: HtmlElement) -> bool:
        start, end = self.spans.get(node, (0, 0))
        # Themes put classes such as `has-sidebar` on the wrapper of the whole page.
        if end - start > 0.6 * len(self.text) or (
            self.main_heading and start <= self.main_heading.start < end
        ):
            return False
        names = f"{node.get('class', '')} {node.get('id', '')} {node.get('role', '')}"
        if _OWN_FOOTER.search(names) or node.tag == "tfoot":
            return False
        if node.tag in _MARGINS:
            return True
        words = split_identifier(names)
        if "menu" in words.lower() and self._linked_length(node) < (end - start) / 5:
            words = re.sub("(?i)menu", "", words)  # A restaurant's, or tabs with their panels.
        return len(names) > 2 and says(words, "boilerplate")

    def _linked_length(self, node: HtmlElement) -> int:
        spans = (self.spans[link] for link in node.iter("a", "button") if link in self.spans)
        return sum(end - start for start, end in spans)

    @cached_property
    def title(self) -> str:
        return " ".join((self.root.findtext(".//title") or "").split())

    @cached_property
    def main_heading(self) -> Line | None:
        """What the page is about: a top heading, preferably one that the title repeats."""
        title = self.title.casefold()
        ticker = title.partition(" ")[0].rstrip(":")

        def merit(line: Line) -> float:
            repeated = len(line.text) > 3 and line.text.casefold() in title
            leads = repeated and title.startswith(line.text.casefold())
            return (
                (2 if line.level == 1 else -line.level / 10)
                + 1.5 * repeated
                + leads
                + 1.2 * (not repeated and len(ticker) > 1 and f"({ticker})" in line.text.casefold())
                + min(len(line.text), 40) / 80
            )

        best = max(
            (line for line in self.lines if line.level and has_words(line.text)), key=merit, default=None
        )
        if best and not set(re.findall(r"\w{3,}", best.text.casefold())).isdisjoint(
            re.findall(r"\w+", title)
        ):
            return best if merit(best) >= 1 else None
        # With no heading that has a word of the title, a plain line that repeats its start stands for one.
        lead = re.split(r" [|–—:·-] ", title)[0]
        plain = (
            line
            for line in self.lines
            if line.text.casefold() == lead and lead != title and lead.count(" ") > 1
        )
        return next(plain, best if best and merit(best) >= 1 else None)

    @property
    def subject(self) -> str:
        """The main heading and the title."""
        return f"{self.main_heading.text if self.main_heading else ''} | {self.title}"

    @cached_property
    def _tab_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for link in self.root.xpath(
            "//*[starts-with(@href, '#') or @aria-controls or @data-target or @data-bs-target]"
        ):
            if link in self.spans:
                targets = (
                    link.get(name) for name in ("aria-controls", "data-bs-target", "data-target", "href")
                )
                names.setdefault(next(filter(None, targets), "").lstrip("#"), self.text_of(self.spans[link]))
        return names

    def tab_name(self, element: HtmlElement) -> str:
        """The text of the tab that opens the panel in which an element lies."""
        if not self._tab_names or (parent := element.getparent()) is None:
            return ""
        return _inherited(parent, self._tabs, self._own_tab_name, "")

    def _own_tab_name(self, node: HtmlElement) -> str:
        name = self._tab_names.get(node.get("id") or "#", "")
        return name if name and visibility.is_panel(node) else ""
