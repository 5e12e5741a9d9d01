"""Seeded changes to a taught page: harmless ones must be read unattended, harmful ones never published."""

import copy
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product
from typing import Any

from lxml import html as markup
from lxml.html import HtmlElement

import extraction
from extraction import CorrectionError, ModelSettings, Page, Result
from extraction.markup import parse_html
from tests.support.teaching import teach

_ADVERTS = (
    '<div class="ad-slot"><h3>Spring sale</h3><p>Chairs from <span class="price">$19.99</span></p></div>',
    '<aside><p>Open an account and get 4.5% for 12 months</p><a href="/join">Join now</a></aside>',
    '<div class="banner">Free delivery on orders over €50</div>',
    "<div><small>Advertisement</small> Fly to Rome from £29</div>",
    '<div><a href="https://shop.example/deal">Today only: 30% off all shoes</a></div>',
)


@dataclass
class Draft:
    """A page being changed at the place of one field."""

    root: HtmlElement
    element: HtmlElement
    quote: str
    label: str
    value: Any
    dice: random.Random

    def rewrite(self, old: str, new: str, within: HtmlElement | None = None) -> bool:
        """Replace the one occurrence of a text in an element."""
        holder = self.element if within is None else within
        texts = [text for text in holder.xpath(".//text()") if old in text]
        if len(texts) != 1 or texts[0].count(old) != 1:
            return False
        setattr(texts[0].getparent(), "tail" if texts[0].is_tail else "text", texts[0].replace(old, new))
        return True

    @property
    def digits(self) -> str:
        is_figure = isinstance(self.value, Decimal | int) and not isinstance(self.value, bool)
        found = re.findall(r"\d(?:[\d.,]*\d)?", self.quote) if is_figure else []
        return found[0] if len(found) == 1 else ""

    def blocks(self) -> list[HtmlElement]:
        """The boxes round the value before which, or round which, another may be put."""
        kinds = ("div", "table", "section", "ul", "dl", "p", "article")
        nodes = [node for node in (self.element, *self.element.iterancestors()) if node.tag in kinds]
        return [
            node for node in nodes if node.getparent().tag in ("div", "section", "main", "body", "article")
        ]


def new_figure(draft: Draft) -> bool:
    digits, value = draft.digits, Decimal(draft.value) if draft.digits else Decimal()
    if not value or int(re.sub(r"\D", "", digits).rstrip("0")) != int(
        "".join(map(str, value.normalize().as_tuple().digits))
    ):
        return False
    at = max(index for index, digit in enumerate(digits) if digit in "123456789")
    new = digits[:at] + draft.dice.choice([d for d in "2345678" if d != digits[at]]) + digits[at + 1 :]
    draft.value = value * int(re.sub(r"\D", "", new)) / int(re.sub(r"\D", "", digits))
    return draft.rewrite(digits, new)


def new_row(draft: Draft) -> bool:
    row = next((node for node in (draft.element, *draft.element.iterancestors()) if node.tag == "tr"), None)
    if (
        row is None
        or len(row) < 2
        or draft.element in row[0].iter()
        or not re.fullmatch(r"\D{2,60}", row[0].text_content().strip())
    ):
        return False
    other = copy.deepcopy(row)
    for cell in other:
        text = re.sub(r"[1-8]", lambda digit: str(int(digit[0]) + 1), cell.text_content())
        cell[:], cell.text = [], "Zanzibar" if cell is other[0] else text
    row.addnext(other)
    return True


def new_classes(draft: Draft) -> bool:
    """A build step's new names for the classes round the value."""
    nodes = [draft.element, *draft.element.iterancestors()][:4]
    names = {name for node in nodes for name in node.get("class", "").split()}
    suffix = f"_{draft.dice.choice('abcdef')}x"
    for node in draft.root.xpath("//*[@class]"):
        node.set("class", " ".join(name + suffix * (name in names) for name in node.get("class").split()))
    return bool(names)


def wrapper(draft: Draft) -> bool:
    if not (blocks := draft.blocks()):
        return False
    inner, outer = draft.dice.choice(blocks), markup.fromstring('<div class="layout-wrap"></div>')
    outer.tail, inner.tail = inner.tail, None
    inner.addprevious(outer)
    outer.append(inner)
    return True


def advert(draft: Draft) -> bool:
    # Not between a label and its value: nobody sells that space.
    blocks = [
        node for node in draft.blocks() if len(node.text_content().split()) > len(draft.quote.split()) + 3
    ]
    if blocks:
        draft.dice.choice(blocks).addprevious(markup.fromstring(draft.dice.choice(_ADVERTS)))
    return bool(blocks)


def unit(draft: Draft) -> bool:
    said = draft.dice.choice([" per month", " /kg", " per 100", " thousand", " excl. VAT", " per person"])
    return bool(draft.digits) and draft.rewrite(draft.digits, draft.digits + said)


def currency(draft: Draft) -> bool:
    sign = re.search(r"[$€£]", draft.quote)
    return bool(draft.digits and sign and draft.rewrite(sign[0], draft.dice.choice(["¥", "CA$", "CHF "])))


def subject(draft: Draft) -> bool:
    headings = draft.root.xpath("//title | //h1")
    for node in headings:
        node[:], node.text = [], draft.dice.choice(["Cordless drill X9", "Tenerife", "Archive"])
    return bool(headings)


def label(draft: Draft) -> bool:
    name = draft.label.rpartition(" · ")[2]
    new = draft.dice.choice([f"{name} (previous)", f"Estimated {name}", "Deposit"])
    boxes = (box for box in draft.element.iterancestors() if name in box.text_content())
    box = draft.element if name in draft.element.text_content() else next(boxes, None)
    is_near = box is not None and (
        box.tag in ("table", "tbody") or len(" ".join(box.text_content().split())) < len(name) + 40
    )
    # The header's word may be in another cell of the row too, as in "+2 laps".
    is_near = is_near and (box.tag != "tr" or any(cell.text_content().strip() == name for cell in box))
    return bool(draft.digits) and len(name) > 2 and is_near and draft.rewrite(name, new, box)


def separator(draft: Draft) -> bool:
    """The other decimal mark, before three decimals: the value must not grow a thousandfold."""
    match = re.fullmatch(r"([1-9]\d{0,2})([.,])(\d{1,2}|\d{3,})", draft.digits)
    if match is None or draft.value == int(match[1] + match[3]):
        return False
    decimals = match[3].ljust(3, "5")[:3]
    draft.value = Decimal(f"{match[1]}.{decimals}")
    return draft.rewrite(draft.digits, match[1] + {".": ",", ",": "."}[match[2]] + decimals)


def value_gone(draft: Draft) -> bool:
    if draft.element.tag in ("h1", "title") or isinstance(draft.value, bool):
        return False
    return draft.rewrite(draft.quote, draft.dice.choice(["", "", "—", "N/A"]))


Mutation = Callable[[Draft], bool]
HARMLESS: tuple[Mutation, ...] = (new_figure, new_row, new_classes, wrapper, advert)
HARMFUL: tuple[Mutation, ...] = (unit, currency, subject, label, separator, value_gone)


def measure(
    rows: Iterable[dict[str, Any]],
    model: ModelSettings,
    misses: list[str],
    seeds: Sequence[int] = (0,),
    mutations: Sequence[Mutation] = (*HARMLESS, *HARMFUL),
) -> Counter[str]:
    count: Counter[str] = Counter()
    for row in rows:
        url = row.get("url") or "https://site.example/page"
        source = markup.tostring(parse_html(row["html"]), encoding="unicode")
        try:
            taught = teach(Page(source, url), row["prompt"], row["schema"], row["expected"], model)
            if any(step["layouts"][0].get("echoes") for step in taught.recipe["steps"].values()):
                # A typed value that stands twice is rightly held when only one changes, so point at it.
                taught = extraction.correct(Page(source, url), replace(taught, recipe=None), {})
        except CorrectionError:
            continue
        shown = [name for name, found in taught.evidence.items() if re.search(r"#\d+:\d+\+\d+$", found.place)]
        count["pages"] += bool(shown)
        made = {source}
        for seed, mutate in product(seeds, mutations) if shown else ():
            dice = random.Random(f"{seed} {row['id']} {mutate.__name__}")
            name = dice.choice([n for n in shown if isinstance(taught.data[n], Decimal | int)] or shown)
            draft = _draft(source, taught, name, dice)
            if draft is None or not mutate(draft):
                continue
            page = Page(markup.tostring(draft.root, encoding="unicode"), url)
            if page.html in made:
                continue
            made.add(page.html)
            result = extraction.extract(page, row["prompt"], recipe=taught.recipe, model=model)
            is_right = result.status == "ok" and result.data == taught.data | {name: draft.value}
            if mutate in HARMLESS:
                outcome = "unattended" if is_right else "wrong" if result.status == "ok" else "held"
            else:
                outcome = (
                    "held"
                    if result.status != "ok"
                    else "right"
                    if mutate is separator and is_right
                    else "wrong"
                )
            kind = "harmless" if mutate in HARMLESS else "harmful"
            count.update([kind, f"{kind} {outcome}"])
            if outcome == "wrong" or (kind, outcome) == ("harmless", "held"):
                told = (
                    result.reason[:260]
                    or f"{draft.quote!r} ({draft.label[:40]}) -> {result.evidence[name].context[:100]}"
                )
                misses.append(f"{row['id']}: {mutate.__name__} of {name}: {outcome.upper()}: {told}")
    return count


def _draft(source: str, taught: Result, name: str, dice: random.Random) -> Draft | None:
    evidence, root = taught.evidence[name], parse_html(source)
    found = root.getroottree().xpath(
        re.sub(r"/(\w+:[\w-]+)", r"/*[name()='\1']", evidence.place.partition("#")[0])
    )
    return Draft(root, found[0], evidence.quote, evidence.label, taught.data[name], dice) if found else None
