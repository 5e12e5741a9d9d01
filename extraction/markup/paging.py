"""The control that leads to a list's next page, and the rows of several pages as one list."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree
from lxml.html import HtmlElement

from extraction.formats.document import FILE, ROW_PAGE
from extraction.markup.layout import lay_out, visible_text
from extraction.markup.visibility import is_visible
from extraction.text.strings import unaccented

_PAGE = "(?:page|pagina|seite|strona|страница)"
_NEXT = re.compile(
    rf"(?:(?:go to|ir a la|aller a la|zur) )?(?:{_PAGE} )?(?:next|older|siguientes?|proxim[ao]|seguinte"
    r"|suivante?|weiter|nachste|successiv[ao]|avanti|volgende|nastepna|nasta|sonraki|следующая|далее|下一页|次へ)"
    rf"(?: (?:{_PAGE}|results|posts|entries|\d+))?"
)
_NEXT_MEMBER = re.compile(r"(?i)(?:\S+\.)? ?next(?: (?:page|url|link))*")
_ARROWS = ("›", ">", "→", "❯", "»")
_SLIDES = re.compile(r"carousel|slid|swiper|slick|gallery|calendar|datepicker", re.IGNORECASE)
_PAGER = re.compile(r"pag(?:er|ina|ing|e-?n)", re.IGNORECASE)
_COUNT = r"\d{1,3}(?:[.,]\d{3})+|\d{1,9}"
_OF = r"(?:of|out of|de|del?|di|sur|von|van|z|av)(?: about| un total de)?"
_RANGE = re.compile(
    rf"(?i)(?<![\d.,/-])(?P<first>{_COUNT}) ?(?:[-–]|to|al?|à|bis|até) ?(?P<last>{_COUNT})"
    rf"(?: [^\W\d]+)? {_OF} (?P<all>{_COUNT})(?![\d/%]|[.,]\d)"
)
_SHOWN = re.compile(
    rf"(?i)\b(?:showing|displaying|viewed|mostrando|exibindo|zeige) (?P<last>{_COUNT})(?: [^\W\d]+)? {_OF} "
    rf"(?P<all>{_COUNT})"
)
_PAGE_OF = re.compile(
    rf"(?i)\b(?:page|p[aá]g(?:ina|\.)|seite|strona) \d{{1,5}} ?(?:{_OF}|/) ?(?P<all>{_COUNT})"
)

_Step = tuple[object, str, int]


class NextLink(NamedTuple):
    url: str | None
    """None for a control that a script works."""
    label: str


def next_link(root: HtmlElement, url: str, declared: str = "") -> NextLink | None:
    """`declared` is the address that the reply's headers give for it."""
    base = _resolved(url, next(iter(root.xpath("//base/@href")), "")) or url
    if root.get(FILE):
        address = declared or next_in_file(root)
        return NextLink(_resolved(base, address), "") if address else None
    ranked = []
    for control in root.xpath(
        "//*[self::a or self::button or self::link or @role='button' or @type='submit']"
    ):
        if found := _rank(control):
            href = control.get("href", "#")
            link = NextLink(None if href.startswith("#") else _resolved(base, href), found[1])
            if link.url or link.label:
                ranked.append((found[0], link.url is None, link))
    return min(ranked, key=lambda entry: entry[:2])[2] if ranked else None


def next_in_file(root: HtmlElement) -> str:
    """The address in a member such as `next`, `links.next.href` or `@odata.nextLink`."""
    for term in root.iter("dt"):
        name, value = term.text or "", term.getnext()
        heading = term.getparent().getprevious()  # type: ignore[union-attr]
        if name in ("href", "url") and heading is not None:
            name = heading.text or ""
        if _NEXT_MEMBER.fullmatch(name) and value is not None and re.match(r"https?:|[/?]", value.text or ""):
            return value.text or ""
    return ""


def page_count(text: str) -> str:
    """Words such as "page 1 of 4", if there is more than one."""
    found = _PAGE_OF.search(text)
    return found[0] if found and _number(found["all"]) > 1 else ""


def row_counts(text: str) -> Iterator[tuple[str, int, int]]:
    """Each phrase such as "1 to 10 of 40", with how many rows are shown and how many there are."""
    for count in (*_RANGE.finditer(text), *_SHOWN.finditer(text)):
        first = _number(count.groupdict().get("first") or "1")
        yield count[0], _number(count["last"]) - first + 1, _number(count["all"])


def _number(digits: str) -> int:
    return int(re.sub(r"\D", "", digits))


def _rank(control: HtmlElement) -> tuple[int, str] | None:
    """How sure it is that this leads to the next page, the lower the surer; and the name to press it by."""
    text = " ".join(control.text_content()[:200].split())
    names = [control.get("aria-label"), text, control.get("value"), control.get("title")]
    label = next(filter(None, names), "")
    is_declared = "next" in control.get("rel", "").lower().split()
    is_named = any(_NEXT.fullmatch(" ".join(re.findall(r"\w+", unaccented(name)))) for name in names if name)
    if not (is_declared or is_named or text in _ARROWS or "next" in control.get("class", "")):
        return None
    if control.tag == "link":
        return (1, "") if is_declared else None
    near = [control, *control.iterancestors()][:4]
    context = " ".join(node.get(name, "") for node in near for name in ("class", "id", "aria-label"))
    is_off = any(
        node.get("disabled") is not None
        or node.get("aria-disabled") == "true"
        or re.search(r"(?:^|[\s_-])disabled(?:\s|$)", node.get("class", ""))
        for node in near[:2]
    )
    if is_off or not is_visible(control) or _SLIDES.search(context):
        return None
    if is_declared or is_named:
        return (0 if is_declared else 2 if _PAGER.search(context) else 3), label
    among_numbers = len(near) > 2 and re.search(r"\b1\W+2\b|\b2\W+3\b", visible_text(near[2])[:200])
    # Beside a single arrow, the double one leads to the last page.
    return (5 if text == "»" else 4, label) if _PAGER.search(context) or among_numbers else None


def _resolved(base: str, href: str) -> str | None:
    try:
        url = urldefrag(urljoin(base, href.strip())).url
        return url if urlsplit(url).scheme in ("http", "https") and urlsplit(url).port != 0 else None
    except ValueError:
        return None


class JoinedRows:
    """The first page, with the rows of the others added to its list.

    The list is found by comparing: it is where the first page has like rows that the second has not.
    """

    def __init__(self, root: HtmlElement) -> None:
        self._root = root
        self._list: HtmlElement | None = None
        self._path: list[_Step] = []
        self._known: set[str] = set()
        self._pages = 1

    def add(self, other: HtmlElement) -> int | None:
        """How many new rows the page had; None if it has no such list."""
        if self._list is None:
            if not (changed := _changed_text(self._root, other)):
                return 0
            if (found := _list_in(self._root, changed)) is None:
                return None
            self._list, self._path = found, _path_of(found)
            self._known = {text for text, _ in _rows(found)}
        if (twin := _follow(other, self._path)) is None:
            return None
        tags = {child.tag for child in self._list}
        fresh = [(text, row) for text, row in _rows(twin) if text not in self._known and row[0].tag in tags]
        self._known.update(text for text, _ in fresh)
        self._pages += 1
        for element in (element for _, row in fresh for element in row):
            if self._root.get(FILE):
                element.set(ROW_PAGE, str(self._pages))
            # After the last of its kind, since the pager or a note may close the list.
            kin = (child for child in reversed(self._list) if _shape(child) == _shape(element))
            after = None if self._list.tag == "dl" else next(kin, None)
            (self._list[-1] if after is None else after).addnext(element)
        return len(fresh)

    def html(self) -> str:
        return "<!DOCTYPE html>" + etree.tostring(self._root, encoding="unicode", method="html")


def _changed_text(root: HtmlElement, other: HtmlElement) -> Counter[HtmlElement]:
    """For each element, how much of its text the other page lacks."""
    theirs = {text for text, _ in _pieces(other)}
    changed: Counter[HtmlElement] = Counter()
    for text, element in _pieces(root):
        if text not in theirs:
            changed.update(dict.fromkeys([element, *element.iterancestors()], len(text)))
    return changed


def _pieces(root: HtmlElement) -> list[tuple[str, HtmlElement]]:
    layout = lay_out(root)
    spans = zip(layout.starts, [*layout.starts[1:], None], layout.elements, strict=False)
    return [(layout.text[start:end].strip(), element) for start, end, element in spans]


def _list_in(node: HtmlElement, changed: Counter[HtmlElement]) -> HtmlElement | None:
    while children := [child for child in node if changed[child]]:
        shape, count = Counter(map(_shape, children)).most_common(1)[0]
        alike = sum(changed[child] for child in children if _shape(child) == shape)
        if node.tag == "dl" and len(node) > 2 and len(children) > 1:
            return node
        if count > 1 and node.tag != "tr" and alike >= changed[node] / 2:
            return node
        node = max(children, key=changed.__getitem__)
    return None


def _shape(element: HtmlElement) -> tuple[object, ...]:
    if element.tag in ("tr", "li", "article"):
        return (element.tag,)
    return element.tag, _kind(element), element[0].tag if len(element) else None


def _kind(element: HtmlElement) -> str:
    """Its first class, without the numbers that may differ from page to page."""
    return re.sub(r"\d+", "", next(iter((element.get("class") or "").split()), ""))


def _rows(parent: HtmlElement) -> list[tuple[str, list[HtmlElement]]]:
    rows: list[list[HtmlElement]] = []
    for child in parent.iterchildren("*"):
        if child.tag == "dd" and rows:
            rows[-1].append(child)
        else:
            rows.append([child])
    return [(text, row) for row in rows if (text := "\n".join(map(visible_text, row)).strip())]


def _path_of(element: HtmlElement) -> list[_Step]:
    path: list[_Step] = []
    for node in [element, *element.iterancestors()][:-1]:
        kind = "" if node.tag == "body" else _kind(node)
        before = sum(_kind(other) == kind for other in node.itersiblings(str(node.tag), preceding=True))
        path.append((node.tag, kind, before))
    return path[::-1]


def _follow(node: HtmlElement, path: list[_Step]) -> HtmlElement | None:
    for tag, kind, index in path:
        alike = [child for child in node if child.tag == tag and (tag == "body" or _kind(child) == kind)]
        if index >= len(alike):
            return None
        node = alike[index]
    return node
