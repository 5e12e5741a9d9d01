"""Find the words that belong to a value: on its line, on a neighbouring line, or in the markup round it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lxml.html import HtmlElement

from extraction.dates import find_dates
from extraction.groups import is_figure
from extraction.outline import Line, Outline, Span, has_words
from extraction.words import split_identifier

_PAUSE = re.compile(r"[,;|·•!?]\s|(?<=\w{5})\.\s|\s[-–—/]\s|\s(?:and|y|e|et|und)\s")
_PARALLEL = re.compile(r"\s*[/+=|]\s*|\s[-–]\s|\s(?:and|y|e|et|und)\s")
_LABELLED_VALUE = re.compile(r".*:\s*\S.*|.*(?:\d[.,]\d+|[$€£]\s?\d+|\d\s?[$€£%])\W*")
_LABELLED_FIGURE = re.compile(r".{0,30}(?::\s*\W{0,4}\d.*|(?:[$€£]\s?[\d.,]+|\d\s?[$€£%])\W*)")
_LAYOUT_CLASS = re.compile(
    r"(?:col|row|d|[mp][trblxyse]?|text|font|flex|grid|[wh]|min-[wh]|max-[wh]|bg|border|align|justify|items|gap|float|"
    r"pull|top|clearfix|container|jsx|css|sc|no|has|views-row|first|last|odd|even|list|table|order)(?:[-_].*)?|.*[:\[].*"
)
_NAMING = (
    "id",
    "itemprop",
    "data-testid",
    "data-test",
    "data-field",
    "data-stat",
    "name",
    "aria-label",
    "title",
)
_TRIM = " :=-–—|·•,;/(+"


def inline_labels(text: str, spans: Sequence[Span]) -> list[tuple[str, str]]:
    """For each value of a line, the words before it and the words after it."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    values_lead = not has_words(gaps[0])
    found: list[tuple[str, str]] = []
    for index in range(len(spans)):
        before, after = _PAUSE.split(gaps[index]), _PAUSE.split(gaps[index + 1])
        label = (
            before[-1] if has_words(before[-1]) or index else next(filter(has_words, reversed(before)), "")
        )
        suffix = (
            after[0] if has_words(after[0]) or len(spans) > 1 else next(filter(has_words, after), after[0])
        )
        # Words between two values belong to only one of them.
        if index and len(before) == 1 and values_lead and not label.rstrip().endswith(":"):
            label = ""
        if index + 1 < len(spans) and len(after) == 1 and (not values_lead or suffix.rstrip().endswith(":")):
            suffix = suffix.split()[0] if len(suffix.split()) > 1 and suffix.split()[0].islower() else ""
        # A small whole number is often part of a label: "Euribor 12 months: 3.6".
        if (
            index
            and found[-1][0]
            and len(before) == 1
            and re.fullmatch(r"\d{1,4}", text[slice(*spans[index - 1])])
        ):
            if ":" not in gaps[index - 1] and (label.rstrip().endswith(":") or not has_words(label)):
                label = f"{found[-1][0]} {text[slice(*spans[index - 1])]}{label}"
        label = " ".join(label.split()[-10:]).strip(_TRIM)
        found.append(
            (
                label if has_words(label) or label == "#" else "",
                " ".join(suffix.split()[:4]).strip(_TRIM + ".)"),
            )
        )
    return found


def can_label(line: Line) -> bool:
    """Whether a line is words alone, and not a value with its own label or unit."""
    text = line.text
    return (
        len(text) <= 100 and has_words(text) and not is_figure(text) and not _LABELLED_VALUE.fullmatch(text)
    )


def names_a_record(text: str) -> bool:
    """Whether a line of a card may say what the card is about: its name or its date, but not one of its figures."""
    return bool(find_dates(text)) or (
        has_words(text) and not is_figure(text) and not _LABELLED_FIGURE.fullmatch(text)
    )


def neighbouring_label(line: Line, outline: Outline, within: Span | None) -> tuple[str, str]:
    """The label of a figure that stands alone on its line, and the caption under it."""
    above = outline.lines[max(0, line.index - 3) : line.index]
    below = outline.lines[line.index + 1 : line.index + 2]
    for start, end in outline.widening(line.element):
        if within and (start < within[0] or end > within[1]):
            break
        before = None
        for other in reversed(above):
            if other.start < start or not is_figure(other.text) or has_words(other.text):
                before = other if other.start >= start and can_label(other) else None
                break
        after = next((other for other in below if other.end <= end and can_label(other)), None)
        if after and after.text.endswith(":"):
            after = None
        if before and after:
            first, last = outline.line_at(start), outline.line_at(end - 1)
            if before.text.endswith(":") or last.index - first.index > 2:
                # In a flat run of labels and figures, the two ends show which comes first.
                second = outline.lines[first.index + 1] if first.level else first
                figures_lead = is_figure(second.text) and can_label(last) and not before.text.endswith(":")
                before, after = (None, after) if figures_lead else (before, None)
        if before:
            return before.text.strip(_TRIM), after.text if after else ""
        if after:
            return after.text if is_figure(line.text) else "", ""
        if outline.line_at(end - 1).index - outline.line_at(start).index > 3:
            break
    return "", ""


def text_label(line: Line, outline: Outline) -> str:
    """The label of a line of words: the line above, if it ends in a colon or the two make a pair."""
    if not line.index or not can_label(above := outline.lines[line.index - 1]) or len(above.text) > 50:
        return ""
    tags = {
        node.tag
        for node in (above.element, *list(above.element.iterancestors())[:2])
        if outline.spans[node][1] == above.end
    }
    pair = outline.spans[outline.holder(above.start, line.end)] == (above.start, line.end)
    if above.text.endswith(":") or tags & {"dt", "th", "label"} or (pair and len(above.text.split()) <= 4):
        return above.text.strip(_TRIM)
    return ""


def parallel_labels(header: str, count: int) -> list[str]:
    """`Low / High` over `5 / 20` gives each figure its own half."""
    parts = _PARALLEL.split(re.sub(r"\([^()]*\)", "", header).strip())
    return parts if len(parts) == count and all(map(has_words, parts)) else []


def markup_hints(element: HtmlElement, span: Span, outline: Outline) -> str:
    """Names that the markup gives to the elements that hold this value and little else, and their icons."""
    names = []
    for depth, node in enumerate((element, *element.iterancestors())):
        start, end = outline.spans[node]
        rest = outline.text[start : span[0]] + outline.text[span[1] : end] if end - start < 400 else "0"
        if depth > 5 or len(rest) > 45 or (depth and any(map(str.isdigit, rest))):
            break
        names.append(_class_words(node.get("class", "")))
        names += [
            split_identifier(value) for name in _NAMING if (value := node.get(name)) and len(value) < 50
        ]
        if not has_words(rest):
            for icon in node[:3]:
                if isinstance(icon.tag, str) and icon not in outline.spans:
                    names += [icon.get("alt") or icon.get("title") or icon.get("aria-label") or ""]
                    names += [_class_words(icon.get("class", "")) if icon.tag in ("i", "svg", "span") else ""]
    return " ".join(filter(None, names))


@lru_cache(maxsize=4096)
def _class_words(classes: str) -> str:
    return " ".join(
        split_identifier(name).lower() for name in classes.split() if not _LAYOUT_CLASS.fullmatch(name)
    )
