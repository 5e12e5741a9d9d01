"""What recipes need to know about a page beyond its candidates, worked out once and only when asked."""

import re
from functools import cached_property
from itertools import chain, islice

from lxml import etree
from lxml.html import HtmlElement

from extraction.candidates.candidate import Candidate
from extraction.candidates.candidate_table import CandidateTable
from extraction.candidates.document import Document
from extraction.candidates.listings import lists_things
from extraction.candidates.row_order import RowOrder
from extraction.checks.measures import code_of, measures_in
from extraction.formats.document import LASTING_NAME
from extraction.markup.page_text import Line
from extraction.page import Page
from extraction.recipes.masking import masked, masked_note
from extraction.schema import Field, Kind
from extraction.tables.detect import node_name
from extraction.tables.records import Record, RecordGroup
from extraction.text.page_words import says
from extraction.text.recipe_words import has, words
from extraction.text.strings import plain_words, split_identifier

_PATH_LENGTH = 5
# A class that says whether the figure rose or fell is another tomorrow.
_STATE = re.compile(
    r"(?i)(?<![a-z])(?:(?:up|down)(?:_[gr]\b)?|green|red|pos(?:itive)?|neg(?:ative)?|sube|baja|flat|unch(?:anged)?|neutral|even|odd)(?![a-z])"
)
_STATEMENT = re.compile(
    r"(?i)\b(?:(?:in|en|em)\s|(?:currency|moneda|moeda|divisa|devise|units?|unidad(?:es)?) ?:?\s)"
    r"([^\d\n.,;:()]{1,28})|((?:per|por|pro|cada) 10{2,3} (?:units|unidades|einheiten))"
)
_WARNINGS = etree.XPath(
    "//*[@role='alert' or contains(@class, 'alert') or contains(@class, 'warning')"
    " or contains(@class, 'notice') or contains(@class, 'aviso')]"
)
_INDEX_BASE = re.compile(r"((?:19|20)\d\d(?:[-–]\d\d)?) ?= ?100\b")
_TAXED = re.compile(
    r"(?i)\b(?:prices?|precios?|pre[cç]os?|prezzi|prix|preise|rates|tarifas)\b[^.\n]{0,40}?"
    r"\b((?:(?:no|not|sin|sem|sans|ohne) )?"
    r"(?:in[ck]l|excl|zzgl|before|after|plus|with|net|sin|con|sem|senza|sans|ohne|hors)\w*)\W+"
    r"(?:\w+ ){0,2}?(?:tax|vat|iva|tva|mwst|gst|impuesto)"
)


def paths(element: HtmlElement) -> tuple[str, str]:
    """The tags round an element, and the same with their first classes."""
    nodes = list(islice(chain([element], element.iterancestors()), _PATH_LENGTH))
    names = (_STATE.sub("", node_name(node)) for node in nodes if node.tag != "body")
    return "/".join(str(node.tag) for node in nodes), "/".join(names)


class Survey:
    def __init__(self, page: Page, document: Document) -> None:
        self.page, self.document, self.page_text = page, document, document.page_text
        self.row_order = RowOrder(document)
        self.is_same_page = True
        """False for a sibling: another page on the template, whose words differ by intent."""
        self.holds_sentinels = True
        """False where `0.00` and `-999` have been said to be values like any other."""
        self._listings: dict[RecordGroup, bool] = {}
        self._adverts: dict[HtmlElement, str] = {}
        self.tables: dict[tuple[Field, bool], list[CandidateTable]] = {}
        self.extremes: dict[tuple[RecordGroup, str], set[Record]] = {}

    def listed_in(self, candidate: Candidate) -> Record | None:
        """Its record in the innermost group that lists things of one kind."""
        return next((record for record in candidate.records if self.is_listing(record.group)), None)

    def is_listing(self, group: RecordGroup) -> bool:
        if group not in self._listings:
            self._listings[group] = group.has_headers or lists_things(group, self.document, self.row_order)
        return self._listings[group]

    def is_advert(self, line: Line) -> bool:
        """A promotion that speaks of a price may be speaking of this one."""
        return self.is_paid_for(line) or bool(self._advert(line.element) and not says(line.text, "price"))

    def is_paid_for(self, line: Line) -> bool:
        """Another party's advert, and not the site's own promotion."""
        first = next(iter(plain_words(line.text[:20])), "")
        return self._advert(line.element) == "advert" or first in words("advert") - {"ad", "adv", "anuncio"}

    def _advert(self, element: HtmlElement) -> str:
        heading = self.page_text.main_heading
        for node in chain([element], element.iterancestors()):
            start, end = self.page_text.spans.get(node, (0, 0))
            if end - start > 500 or (heading and start <= heading.start < end):
                break
            if node not in self._adverts:
                names = plain_words(split_identifier(f"{node.get('class', '')} {node.get('id', '')}"))
                kinds = (kind for kind in ("advert", "promotion") if not words(kind).isdisjoint(names))
                self._adverts[node] = next(kinds, "")
            if self._adverts[node]:
                return self._adverts[node]
        return ""

    def is_aside(self, line: Line) -> bool:
        """In an advert, a menu, a footer or under a heading such as "Related products"."""
        if line is self.page_text.main_heading:
            return False
        if self.page_text.is_marginal(line.element) or self.is_advert(line):
            return True
        return any(title != self.heading and says(title, "boilerplate") for title in line.headings[:1])

    def is_link(self, line: Line) -> bool:
        nodes = islice(chain([line.element], line.element.iterancestors()), 4)
        return any(node.tag in ("a", "button", "option") for node in nodes)

    @cached_property
    def heading(self) -> str:
        line = self.page_text.main_heading or next((x for x in self.page_text.lines if x.level == 1), None)
        return line.text if line else ""

    @cached_property
    def _by_text(self) -> dict[str, Line]:
        return {line.text: line for line in self.page_text.lines}

    def line_of(self, title: str) -> Line | None:
        return self._by_text.get(title)

    def _can_title(self, text: str) -> bool:
        """An advert or a link that happens to stand over a table does not name it."""
        line = self._by_text.get(text)
        if line is None:
            return True
        is_apart = self.is_link(line) or next(line.element.iterancestors("aside", "nav"), None) is not None
        return not self.is_advert(line) and (bool(line.level) or not is_apart)

    def titles(self, candidate: Candidate) -> list[str]:
        return list(dict.fromkeys(map(masked, self.written_titles(candidate))))

    def written_titles(self, candidate: Candidate) -> list[str]:
        """The titles over a value, the nearest first, but for the page's own."""
        found = [*candidate.section.split(" · "), *(candidate.line.headings if candidate.line else ())]
        own = (title for title in found if title and title != self.heading and title != candidate.quote)
        return list(dict.fromkeys(map(self._lasting, filter(self._can_title, own))))

    def eclipsed(self, candidate: Candidate) -> list[str]:
        """The headings that would stand over a value, had an advert's own heading not ended them."""
        over = (self._by_text.get(title) for title in (candidate.line.headings if candidate.line else ()))
        before = (self.neighbour(line, -1) for line in over if line and self.is_advert(line))
        return [title for line in before if line for title in (line.text[:200], *line.headings)]

    def _lasting(self, title: str) -> str:
        line = self._by_text.get(title)
        return line.element.get(LASTING_NAME, title) if line else title

    def neighbour(self, line: Line, step: int) -> Line | None:
        """The line before or after, passing over adverts."""
        lines = self.page_text.lines
        near = (
            lines[at] for at in range(line.index + step, line.index + 8 * step, step) if 0 <= at < len(lines)
        )
        return next((other for other in near if not self.is_advert(other)), None)

    @cached_property
    def language(self) -> str:
        return (self.page_text.root.get("lang") or "").strip().lower().replace("_", "-")

    @cached_property
    def stated(self) -> str:
        """What the page says, anywhere, that its figures are in: "All prices in USD", "in millions"."""
        found = {f"{year}=100" for year in _INDEX_BASE.findall(self.page_text.text)}
        for match in chain(_STATEMENT.finditer(self.page_text.text), _TAXED.finditer(self.page_text.text)):
            said = next(filter(None, match.groups()))
            line = self.page_text.line_at(match.end() - 1)
            if len(line.text) > 160:
                continue
            terms = {f"{said.lower()} tax"} if match.re is _TAXED else measures_in(" ".join(said.split()[:3]))
            listed = any(r.group.has_headers or len(r.group.records) > 8 for r in self.records_at(line))
            if terms and not (listed or self.is_link(line) or self.is_advert(line)):
                found |= terms
        return ", ".join(sorted(found))

    @cached_property
    def notices(self) -> str:
        """The page's warnings that speak of its figures, one to a line."""
        spans = (self.page_text.spans.get(node) for node in _WARNINGS(self.page_text.root))
        lines = (
            line
            for span in spans
            if span and span[1] - span[0] <= 400
            for line in self.page_text.lines_in(span)
        )
        told = (line for line in lines if says(line.text, "price") or has(line.text, "figures"))
        return "\n".join(dict.fromkeys(masked_note(line.text) for line in told if not self.is_link(line)))

    @cached_property
    def declared_currency(self) -> str:
        root = self.page_text.root
        tags = root.xpath(
            "//meta[@itemprop='priceCurrency' or contains(@property, 'price:currency')]/@content"
        )
        scripts = " ".join(root.xpath("//script[contains(@type, 'ld+json')]/text()"))
        found = [*re.findall(r'"priceCurrency"\s*:\s*"(\w{3})"', scripts), *tags]
        return code_of(found[0]) if found else ""

    def records_at(self, line: Line) -> tuple[Record, ...]:
        return self.document.records_at(line, line.start)

    @cached_property
    def line_texts(self) -> dict[Line, Candidate]:
        """For each line, a text candidate that knows its row, column and section."""
        return {c.line: c for c in self.document.candidates(Kind.TEXT, False) if c.line}
