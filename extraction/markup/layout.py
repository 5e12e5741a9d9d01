"""An element's visible text, a line for each block, with the way back from each character to its element."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass

from lxml.html import HtmlElement

from extraction.markup.css import APART, RAISED
from extraction.markup.visibility import INVISIBLE, font_size, is_footnote, is_hidden
from extraction.text.strings import word_set

BLOCK_TAGS = word_set(
    """
    address article aside blockquote body br button caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option
    p pre section summary table tbody td tfoot th thead tr ul
    """
)
_CENTS_CLASS = re.compile(r"cents?\b|centavos|centimos|decimal|fraction|\bsup", re.IGNORECASE)
# A no-break space between digits is kept: it says that they are one number.
_SPACES = re.compile(r"(?!(?<=\d)[\xa0\u202f\u2009\u2007]\d)\s+")
_STARTS_WORD = re.compile(r"\w|[-−+](?:[\d$€£]|$)")
_PAIR_OF_DIGITS = re.compile(r"\s*\d\d\s*")
_CURRENCY_SIGNS = ("$", "€", "£", "R$", "US$")
_FIGURE_ALONE = re.compile(r"\W{0,2}\d[\d.,]* ?%?")
_UNIT_ALONE = re.compile(
    r"(?i)%|(?:mil )?(?:[mb]ill(?:ions?|ones|ón)|trillion|milh[õo]es|milioni|millionen)"
    r"(?: (?:de )?(?:\W|\w{3,7}))?"
)
_WIDE_MARK = re.compile(r"(?<=[０-９])(?:．(?=[０-９])|，(?=[０-９]{3}(?![０-９])))")
_RAISE = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")


@dataclass(frozen=True)
class Layout:
    """Visible text, a line for each block, with the element that each piece came from."""

    root: HtmlElement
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
            if child.tag == "span" and child.text in (",", ".") and writer.last[-1:].isdigit():
                writer.write(child.text, parent)  # Only screen readers get the mark before small cents.
            writer.write(child.tail, parent)
        elif is_footnote(child):
            writer.apart = True
            writer.write(child.tail, parent)
        else:
            writer.open(child)
            stack.append((child, iter(child)))
    return Layout(element, "".join(writer.pieces), writer.starts, writer.elements)


class _Writer:
    """Joins pieces of text so that two numbers never run together, and one is never cut in two."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.starts: list[int] = []
        self.elements: list[HtmlElement] = []
        self.length = 0
        self.last = ""
        self.gap = ""  # What stands between the last piece and the next: nothing, a space or a line break.
        self.closed = self.apart = self.raised = self.new_item = False

    def open(self, element: HtmlElement) -> None:
        self._boundary(element)
        self.apart |= self.closed
        text = element.text
        if element.tag == "input" and element.get("type", "text").lower() in ("text", "number"):
            text, self.apart = element.get("value"), True
        self.raised |= element.tag == "sup" or element.get(RAISED) is not None
        if text and _PAIR_OF_DIGITS.fullmatch(text) and _CENTS_CLASS.search(element.get("class", "")):
            self.raised = True
        self.write(text, element)

    def close(self, element: HtmlElement) -> None:
        self._boundary(element)
        self.closed, self.raised = True, False

    def _boundary(self, element: HtmlElement) -> None:
        if element.tag in BLOCK_TAGS:
            self.gap = "\n"
            self.new_item |= element.tag not in ("div", "p")
        elif element.get(APART) is not None or element.tag == "img":
            self.apart = True

    def write(self, raw: str | None, owner: HtmlElement) -> None:
        if not raw:
            return
        if not raw.strip(" \t\r\n"):  # The markup's own indentation, which is most pieces.
            self.gap = self.gap or " "
            return
        spaced = _SPACES.sub(" ", INVISIBLE.sub("", raw))
        if "．" in spaced or "，" in spaced:
            spaced = _WIDE_MARK.sub(lambda mark: "." if mark[0] == "．" else ",", spaced)
        if spaced.startswith(" "):
            self.gap = self.gap or " "
        if not (text := spaced.strip()):
            return
        gap, text = self._join(text, owner) if self.last else ("", text)
        self.pieces.append(gap + text)
        self.starts.append(self.length + len(gap))
        self.elements.append(owner)
        self.length += len(gap) + len(text)
        self.last = text
        self.gap = "\xa0" if raw[-1] in "\xa0\u202f" else " " if spaced.endswith(" ") else ""
        self.closed = self.apart = self.raised = self.new_item = False

    def _join(self, text: str, owner: HtmlElement) -> tuple[str, str]:
        """The gap to put before `text`, and the text as it should be read."""
        before, after = self.last[-1], text[0]
        if self.gap == "\n" and self.new_item:
            return "\n", text
        two_digits = bool(re.fullmatch(r"[0-9]{2}", text))
        # Shops set the cents in a box of their own, but never in the next cell or list item.
        is_cents = (two_digits and self.raised) or re.fullmatch(r",\d\d", text)
        if not self.new_item and (joined := self._completes_figure(text, owner)):
            return joined
        if self.gap == "\n" and (not is_cents or not before.isdecimal()):
            return "\n", text
        if two_digits and before.isdecimal() and not self.gap:
            self.raised |= font_size(owner) < 0.85 * font_size(self.elements[-1])
        if before.isdecimal() and re.match(r"[.,](?:\d\d(?!\d)|\d+$|$)", text):
            return "", text  # Decimals in an element of their own.
        is_close = not self.gap or (two_digits and self.apart)
        if after.isdecimal() and is_close and re.search(r"(?:^|\d)[.,]$", self.last[-2:]):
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
        return " " if self.gap or self._starts_anew(text) else "", text

    def _completes_figure(self, text: str, owner: HtmlElement) -> tuple[str, str] | None:
        """A figure may have its sign, currency, cents or multiplier in a box of its own."""
        if self.last[-1].isdecimal():
            if self.gap == "\n" and _UNIT_ALONE.fullmatch(text) and _FIGURE_ALONE.fullmatch(self.last):
                return " ", text
            has_own_currency = len(self.pieces) > 1 and self.pieces[-2].strip() in _CURRENCY_SIGNS
            closes = owner.getnext() is None and owner.getparent() is self.elements[-1].getparent()
            is_whole = re.fullmatch(r"\d+(?:[.,]\d{3})*", self.last)
            if has_own_currency and closes and is_whole and re.fullmatch(r"[0-9]{2}", text):
                return "", text.translate(_RAISE)
        elif (
            self.gap and text[0].isdecimal() and self.pieces[-1][0] == "\n" and _FIGURE_ALONE.fullmatch(text)
        ):
            is_sign = self.last in ("-", "−") and self.gap == " " and not text.isdecimal()
            if is_sign or self.last in _CURRENCY_SIGNS:
                return "", text
        return None

    def _starts_anew(self, text: str) -> bool:
        """Whether a stylesheet that we lack must have set two pieces apart: `<b>protein</b>36g`."""
        ending = self.last[-3:]
        if text[0].isdecimal():
            return len(ending) == 3 and ending.isalpha() and ending[1:].islower()
        capitalised = text[:3].istitle() and text[:3].isalpha() and len(text) > 3
        return capitalised and (ending[-1] in ".):°" or ending[-1].isdecimal() or ending[-2:-1] == "°")
