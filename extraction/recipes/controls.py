"""What is chosen in a page's tabs, menus and boxes. Another choice may change no word near a figure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from lxml.html import HtmlElement

from extraction.markup.page_text import PageText
from extraction.markup.visibility import is_visible
from extraction.recipes.format import Control
from extraction.recipes.masking import DATE, digest, fits, key, masked, timeless, without_amounts
from extraction.text.recipe_words import has
from extraction.text.strings import split_identifier

_MOST_CONTROLS, _MOST_OPTIONS, _LONGEST = 40, 12, 50
_OPTION_TAGS = frozenset(["a", "button", "li", "label", "span", "div"])
_CHOSEN = re.compile(r"(?i)(?<!in)(?<!un)(?<!de)(?:activ|select|selecci|current|checked|pressed)")
# These pass from one option to another while the choice stays.
_PASSING = re.compile(r"(?i)first|last|odd|even|disabl|availab|sold|stock|hover|focus|=false|[-_]\d+$")
_LOT = re.compile(r"10*")


def controls_of(page_text: PageText) -> list[Control]:
    found = chain(_form_controls(page_text), _tabs(page_text))
    # A calendar moves on by itself.
    steady = (control for control in found if control.chosen and DATE not in control.chosen)
    return list(islice(steady, _MOST_CONTROLS))


def _shown(text: str) -> str:
    return timeless(without_amounts(text[: 2 * _LONGEST])).replace("*", "")


def _form_controls(page_text: PageText) -> Iterator[Control]:
    for node in page_text.root.iter("select", "input"):
        name, value = node.get("name") or node.get("id") or "", node.get("value", "")
        kind, is_on = node.get("type", "text").lower(), node.get("checked") is not None
        if not name or node.get("readonly") is not None:
            continue
        if node.tag == "select":
            options = list(node.iter("option"))
            chosen = [option for option in options if option.get("selected") is not None] or options
            text = _shown(chosen[0].text_content()) if chosen else ""
            # A long run of numbers is one of days, rounds or draws.
            yield Control(f"select {name}", masked(text) if len(options) > _MOST_OPTIONS else text)
        elif kind == "radio" and is_on:
            yield Control(f"radio {name}", _shown(_label_of(node)) or _shown(value))
        elif kind == "checkbox" and (label := _shown(_label_of(node))):
            yield Control(f"checkbox {digest(key(label))}", f"{label}: {'yes' if is_on else 'no'}")
        elif kind in ("text", "number", "search") and len(value) <= _LONGEST and is_visible(node):
            # A converter's result is in such a box too, so of figures only a round quantity counts.
            yield Control(f"input {name}", value if _LOT.fullmatch(value) else masked(_shown(value)))


def _label_of(box: HtmlElement) -> str:
    labels = chain(box.iterancestors("label"), islice(box.itersiblings("label"), 1))
    return next((label.text_content() for label in labels), box.tail or "")


def _tabs(page_text: PageText) -> Iterator[Control]:
    """Rows of short, like elements, of which one has a class or an attribute that the others lack."""
    spans = page_text.spans
    for row, (start, end) in spans.items():
        if len(row) < 2 or end - start > _MOST_OPTIONS * _LONGEST:
            continue
        options = [child for child in row if child in spans]
        tags = {option.tag for option in options}
        if not (1 < len(options) <= _MOST_OPTIONS and tags <= _OPTION_TAGS):
            continue
        if all(spans[option][1] - spans[option][0] <= _LONGEST for option in options) and (
            marked := _marked(options)
        ):
            boxes = (options[marked[1]], row, *islice(row.iterancestors(), 2))
            if not has(split_identifier(" ".join(box.get("class", "") for box in boxes)), "rotating"):
                texts = [_shown(page_text.text_of(spans[option])) for option in options]
                yield Control(marked[0], texts[marked[1]], [_digest(text) for text in texts])


def _marked(options: Sequence[HtmlElement]) -> tuple[str, int] | None:
    """The mark that sets one option apart, and that option's turn."""
    marks = [_marks(option) for option in options]
    count = Counter(chain.from_iterable(marks))
    own = sorted((mark, at) for at, some in enumerate(marks) for mark in some if count[mark] == 1)
    if plain := [pair for pair in own if _CHOSEN.search(pair[0])]:
        return plain[0]
    # Whatever a build step has called it, it is the odd one out among things to click.
    is_odd = len({at for _, at in own}) == 1 or len(options) == 2
    are_clicked = all(next(option.iter("a", "button", "label"), None) is not None for option in options)
    return own[0] if own and is_odd and are_clicked else None


def _marks(option: HtmlElement) -> set[str]:
    found: set[str] = set()
    for node in islice(option.iter("*"), 3):
        found.update(node.get("class", "").split())
        states = ("aria-selected", "aria-current", "aria-pressed", "aria-checked", "data-state")
        found.update(f"{name}={state}" for name in states if (state := node.get(name)))
    return {mark[:_LONGEST] for mark in found if not _PASSING.search(mark)}


def _digest(text: str) -> str:
    return digest(key(text), 4)


def moved(then: Sequence[Control], now: Sequence[Control]) -> list[tuple[Control, Control]]:
    """The controls that are on both pages, with another choice. One that comes or goes says nothing."""
    found = []
    for old in then:
        alike = [new for new in now if _is_one_control(old, new)]
        if alike and not any(fits(new.chosen, old.chosen) for new in alike):
            found += [(old, new) for new in alike if _is_another_choice(old, new)][:1]
    return found


def _is_one_control(old: Control, new: Control) -> bool:
    return old.mark == new.mark and not (old.options and set(old.options).isdisjoint(new.options))


def _is_another_choice(old: Control, new: Control) -> bool:
    """A tab that was only renamed is the same choice, and a class may belong to the top of a list."""
    if not old.options:
        return True
    was, is_now = _digest(old.chosen), _digest(new.chosen)
    is_in_its_turn = (was in old.options and old.options.index(was)) == new.options.index(is_now)
    if is_in_its_turn and not _CHOSEN.search(old.mark):
        return False
    return is_now in old.options or was in new.options


def with_varying(accepted: Sequence[Sequence[Control]], now: Sequence[Control]) -> list[Control]:
    """A choice varies once a person has accepted another figure in it, or a third choice."""
    last, *earlier = accepted
    varying = [new for old in last for new in now if old.chosen == "*" and _is_one_control(old, new)]
    for old, new in moved(last, now):
        is_third = bool(earlier) and all(moved(then, [new]) for then in earlier)
        if is_third or key(masked(old.chosen)) == key(masked(new.chosen)):
            varying.append(new)
    return [replace(control, chosen="*") if control in varying else control for control in now]
