"""HTML as a visitor sees it: a tree within limits, what is hidden or struck through, and visible text."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urlsplit

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from extraction.languages import cldr, guess_language, split_tag, word_set
from extraction.page import MAX_DEPTH, MAX_ELEMENTS, LimitError, check_size
from extraction.styles import APART, HIDDEN, NARROW, RAISED, RENDERED, SIZE, STRUCK, mark_styles

BLOCK_TAGS = word_set(
    """
    address article aside blockquote body br button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option
    p pre section summary table tbody td tfoot th thead tr ul
    """
)
_NEVER_SHOWN = word_set(
    """
    head title script style template noscript noembed noframes iframe canvas audio video datalist desc
    metadata defs rp meta link
    """
)
# What the common CSS frameworks call hidden at desktop width, for when their stylesheet is out of reach.
_HIDING_CLASSES = word_set(
    """
    hidden hide d-none is-hidden invisible sr-only visually-hidden visuallyhidden screen-reader-text
    element-invisible sortkey sort-key show-for-small show-for-small-only show-for-sr visible-xs
    visible-phone visible-print hidden-lg hidden-desktop d-md-none d-lg-none md:hidden lg:hidden
    """
)
_SHOWN_ON_DESKTOP = re.compile(r"\b(?:d-(?:sm|md|lg|xl)-|(?:sm|md|lg|xl):)(?:block|inline|flex|grid|table)")
_FOLDING_CLASSES = frozenset(["tab-pane", "tab-panel", "tabs-panel", "accordion-collapse", "panel-collapse"])
_STRUCK_CLASS = re.compile(
    r"(?<![a-z:])(?<!no[-_])(?<!not-)(?:line-?through|strike-?(?:through|out|d)|tachado|riscado)(?![a-z])"
)
_CENTS_CLASS = re.compile(r"cents?\b|centavos|centimos|decimal|fraction|\bsup", re.IGNORECASE)
_FOOTNOTE_CLASS = re.compile(r"\b(?:reference|footnote|noteref|fn)", re.IGNORECASE)
_FOOTNOTE_TEXT = re.compile(r"\[[^\[\]]{1,30}\]|\(?[*†‡§]+\)?|\(\w{1,2}\)|\w\)|\d/")
_HEADING_SIZES = {"h1": 32.0, "h2": 24.0, "h3": 19.0, "small": 13.0, "big": 19.0}
_GENERIC_DOMAINS = frozenset(["io", "co", "tv", "me", "ai", "fm", "cc", "ws", "to", "ly", "gg", "eu"])

_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# A no-break space between digits is kept: it says that they are one number.
_SPACES = re.compile(r"(?!(?<=\d)[\xa0\u202f\u2009\u2007]\d)\s+")
_STARTS_WORD = re.compile(r"\w|[-−+](?:[\d$€£]|$)")
_RAISE = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


def parse_html(html: str) -> HtmlElement:
    """The document's root. Raises `LimitError` past the limits on size, elements or depth."""
    root = parse_within_limits(html)
    _start_body(root)
    if root.get(RENDERED) is None:
        mark_styles(root)
    _reveal_content(root)
    return root


def parse_within_limits(html: str) -> HtmlElement:
    """The bare tree, with no styles worked out."""
    check_size(len(html))
    if html.count("<") - html.count("</") > MAX_ELEMENTS:
        raise LimitError(f"The page has more than the limit of {MAX_ELEMENTS:,} elements.")
    # Browsers carry on after an early end tag, where libxml2 would drop the rest.
    html = re.sub(r"</(?:body|html)\s*>", "", _CONTROLS.sub("", html), flags=re.IGNORECASE)
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_pis=True, no_network=True)
    root = etree.fromstring(html.encode(), parser) if html.strip() else None
    if root is None:
        root = etree.fromstring(b"<html><body></body></html>", parser)
    if root.xpath("boolean(" + "/*" * (MAX_DEPTH + 1) + ")"):
        raise LimitError(f"The page nests elements deeper than the limit of {MAX_DEPTH} levels.")
    return root


def _reveal_content(root: HtmlElement) -> None:
    """Unhide the page's own content where it is only waiting for a stylesheet, a script or a phone."""
    main = root.xpath("//main | //*[@role='main']")
    if len(main) == 1:
        main[0].attrib.pop(HIDDEN, None)
    if narrow := root.xpath(f"//*[@{NARROW}][not(ancestor::*[@{NARROW}])]"):
        shown = set(visible_text(root).split())
        for element in narrow:
            words = set(visible_text(element).split())
            # A phone's copy of what the desktop shows too would double every value.
            if len(words - shown) >= max(20, len(words) / 2):
                element.attrib.pop(HIDDEN, None)


def _start_body(root: HtmlElement) -> None:
    """Move out of the head what libxml2 leaves there: tags newer than HTML 4 on a page with no `<body>`."""
    strays = [child for child in root.iterfind("head/*") if child.tag not in _NEVER_SHOWN | {"base"}]
    if strays:
        body = root.find("body")
        (etree.SubElement(root, "body") if body is None else body)[:0] = strays


def is_hidden(element: HtmlElement) -> bool:
    """Whether this element hides itself and all inside it. `is_visible` looks at its ancestors too."""
    tag = element.tag
    if not isinstance(tag, str) or tag in _NEVER_SHOWN:
        return True
    if tag == "option":
        return element.get("selected") is None
    if tag == "dialog" and element.get("open") is None:
        return True
    if tag in ("html", "body") or not element.keys():  # A hidden body is only waiting for a script.
        return False
    classes = element.get("class", "")
    hidden = (
        element.get(HIDDEN) is not None
        or element.get("hidden") is not None
        or (not _HIDING_CLASSES.isdisjoint(classes.split()) and not _SHOWN_ON_DESKTOP.search(classes))
    )
    return hidden and not is_panel(element)


def is_visible(element: HtmlElement) -> bool:
    return not is_hidden(element) and not any(map(is_hidden, element.iterancestors()))


def is_panel(element: HtmlElement) -> bool:
    """A tab or accordion panel. One click shows it, so its text counts as visible even while it is shut."""
    return element.get("role") == "tabpanel" or not _FOLDING_CLASSES.isdisjoint(
        element.get("class", "").split()
    )


def is_struck(element: HtmlElement) -> bool:
    """Whether a line runs through this element's text, by its own doing or an ancestor's."""
    return any(
        node.tag in ("s", "del", "strike")
        or node.get(STRUCK) is not None
        or _STRUCK_CLASS.search(node.get("class", "").lower())
        for node in (element, *element.iterancestors())
    )


def font_size(element: HtmlElement) -> float:
    """Type size in pixels: exact on a rendered page, else an estimate. Ordinary text is 16."""
    for node in (element, *element.iterancestors()):
        if re.fullmatch(r"[0-9]{1,6}", size := node.get(SIZE, "")):
            return float(size)
        if node.tag in _HEADING_SIZES:
            return _HEADING_SIZES[str(node.tag)]
    return 16.0


def is_footnote(element: HtmlElement) -> bool:
    """A mark that points to a note: `[3]`, `*`, or a raised link."""
    if element.get("role") == "doc-noteref":
        return True
    if element.tag == "a":
        return element.get("href", "").startswith("#") and bool(
            _FOOTNOTE_TEXT.fullmatch(_short_text(element))
        )
    if element.tag != "sup":
        return False
    return bool(
        _FOOTNOTE_CLASS.search(element.get("class", ""))
        or _FOOTNOTE_TEXT.fullmatch(_short_text(element))
        or any("#" in link.get("href", "") for link in element.iterchildren("a"))
        or ((parent := element.getparent()) is not None and parent.get("href", "").startswith("#"))
    )


def _short_text(element: HtmlElement) -> str:
    if next(islice(element.iter(), 8, None), None) is not None:
        return ""
    return _INVISIBLE.sub("", element.text_content()[:200]).strip()


@dataclass(frozen=True)
class Layout:
    """Visible text, a line for each block, with the element that each piece came from."""

    text: str
    starts: list[int]
    elements: list[HtmlElement]

    def element_at(self, offset: int) -> HtmlElement:
        """The innermost element round the character at `offset`."""
        return self.elements[max(0, bisect_right(self.starts, offset) - 1)]


def visible_text(element: HtmlElement) -> str:
    """The text inside an element, without hidden parts and footnote marks; blocks end in a line break.

    Raised digits come out as superscripts (`19⁹⁹`, `km²`), which `numerals` reads.
    """
    return lay_out(element).text


def lay_out(element: HtmlElement) -> Layout:
    """`visible_text`, with the way back from each character to its element."""
    writer = _Writer()
    writer.open(element)
    stack = [(element, iter(element))]
    while stack:
        parent, children = stack[-1]
        child = next(children, None)
        if child is None:
            stack.pop()
            writer.close(parent)
            if stack:
                writer.write(parent.tail, stack[-1][0])
        elif is_hidden(child):
            writer.write(child.tail, parent)
        elif is_footnote(child):
            writer.apart = True
            writer.write(child.tail, parent)
        else:
            writer.open(child)
            stack.append((child, iter(child)))
    return Layout("".join(writer.pieces), writer.starts, writer.elements)


class _Writer:
    """Joins pieces of text so that two numbers never run together, and one is never cut in two."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.starts: list[int] = []
        self.elements: list[HtmlElement] = []
        self.length = 0
        self.last = ""
        self.gap = ""  # What stands between the last piece and the next: nothing, a space or a line break.
        self.closed = self.apart = self.raised = False

    def open(self, element: HtmlElement) -> None:
        self._boundary(element)
        self.apart |= self.closed
        text = element.text
        if element.tag == "input" and element.get("type", "text").lower() in ("text", "number"):
            text, self.apart = element.get("value"), True
        self.raised |= element.tag == "sup" or element.get(RAISED) is not None
        if text and re.fullmatch(r"\s*\d\d\s*", text) and _CENTS_CLASS.search(element.get("class", "")):
            self.raised = True
        self.write(text, element)

    def close(self, element: HtmlElement) -> None:
        self._boundary(element)
        self.closed, self.raised = True, False

    def _boundary(self, element: HtmlElement) -> None:
        if element.tag in BLOCK_TAGS:
            self.gap = "\n"
        elif element.get(APART) is not None or element.tag == "img":
            self.apart = True

    def write(self, raw: str | None, owner: HtmlElement) -> None:
        if not raw:
            return
        spaced = _SPACES.sub(" ", _INVISIBLE.sub("", raw))
        if spaced.startswith(" "):
            self.gap = self.gap or " "
        if not (text := spaced.strip()):
            return
        gap, text = self._join(text) if self.last else ("", text)
        self.pieces.append(gap + text)
        self.starts.append(self.length + len(gap))
        self.elements.append(owner)
        self.length += len(gap) + len(text)
        self.last = text
        self.gap = "\xa0" if raw[-1] in "\xa0\u202f" else " " if spaced.endswith(" ") else ""
        self.closed = self.apart = self.raised = False

    def _join(self, text: str) -> tuple[str, str]:
        before, after = self.last[-1], text[0]
        if self.gap == "\n":
            return "\n", text
        if before.isdecimal() and re.match(r"[.,](?:\d\d(?!\d)|\d+$|$)", text):
            return "", text  # Decimals in an element of their own.
        if after.isdecimal() and not self.gap and re.search(r"(?:^|\d)[.,]$", self.last[-2:]):
            return "", text
        if self.raised and re.fullmatch(r"[-−]?[0-9]{1,2}", text):
            if re.search(r"\d[.,]\d\d?$", self.last[-5:]) and len(text) == 2:
                return "\n", text
            return "", text.translate(_RAISE)
        if before.isdecimal() and after.isdecimal():
            if self.gap == "\xa0" and not self.apart:
                return self.gap, text
            wheels = len(self.last) == len(text) == 1  # A counter with an element for each digit.
            return ("" if wheels and not self.gap else "\n" if self.gap or self.apart else ""), text
        if not self.gap and self.apart and (before.isalnum() or before in ":%€") and _STARTS_WORD.match(text):
            return " ", text
        return " " if self.gap else "", text


def page_language(root: HtmlElement, url: str | None = None, text: str | None = None) -> str | None:
    """The page's language, with its country where that shows: `es-CL`. Pass its visible text if at hand."""
    declared = [
        split_tag(tag)
        for tag in _strings(
            root,
            "@lang | @*[name()='xml:lang'] | head/meta[@property='og:locale' or "
            "translate(@http-equiv, 'CL', 'cl')='content-language']/@content",
        )
    ]
    first = next((language for language, _ in declared if language), "")
    language = guess_language(visible_text(root) if text is None else text, first)
    if not language:
        return None
    own_urls = _strings(root, "head/link[@rel='canonical']/@href | head/meta[@property='og:url']/@content")
    # The domain comes first: `es-ES` and `en-US` are what templates say everywhere.
    countries = [_country(address) for address in (url or "", *own_urls)]
    for region in countries + [region for name, region in declared if name == language]:
        if region and (known := cldr(f"{language}-{region}")) and known.territory:
            return f"{language}-{region}"
        if region and region in countries:
            break
    return language


def _strings(root: HtmlElement, path: str) -> list[str]:
    return [str(found) for found in root.xpath(path)]


def _country(url: str) -> str:
    try:
        labels = (urlsplit(url).hostname or "").split(".")
    except ValueError:
        return ""
    ending = labels[-1]
    if len(labels) < 2 or len(ending) != 2 or not ending.isalpha():
        return ""
    if ending in _GENERIC_DOMAINS and labels[-2] not in ("com", "gov", "org", "edu"):
        return ""
    return "GB" if ending == "uk" else ending.upper()
