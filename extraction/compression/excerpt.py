"""The text that the language model reads: the likeliest values in their settings."""

from collections.abc import Sequence

import numpy as np

from extraction.ranking.passages import setting
from extraction.ranking.places import Zone
from extraction.ranking.pools import Pool
from extraction.ranking.signals import POSITION, row_tags

MAX_CHARS, CHARS_PER_FIELD = 1200, 150
_SUBJECT, _BESIDE = 90, 12
_MARKS = len("# \n\n#\n")


def excerpt(fields: Sequence[tuple[Pool, Sequence[int]]], max_chars: int | None = None) -> str:
    """Each field's places come likeliest first, and every field's best goes in before any second best.

    The lines keep the page's order, which tells the model nothing of the ranking.
    """
    room = (max_chars or max(MAX_CHARS, CHARS_PER_FIELD * len(fields))) + 1
    turns = [(turn, pool, place) for pool, places in fields for turn, place in enumerate(places)]
    lines: dict[tuple[str, str], np.float16] = {}
    for _, pool, place in sorted(turns, key=lambda turn: turn[0]):
        section, untagged = _line(pool, place)
        text = untagged + _row_tag(pool, place)
        if not lines and len(section + text) > room - _MARKS:
            section, text = "", untagged
        line = section, text
        is_shown = line in lines or _is_quoted(pool, place, "".join(text for _, text in lines))
        if not is_shown and (length := len(section + text) + (_MARKS if section else 1)) <= room:
            lines[line] = pool.places.signals[place, POSITION]
            room -= length
    subject = _subject(fields[0][0].places.page.subject) if fields else ""
    shown, last = [subject] if 0 < len(subject) < room else [], ""
    for section, text in sorted(lines, key=lambda line: (lines[line], line)):
        shown += [f"# {section}".strip()] * (section != last) + [text]
        last = section
    return "\n".join(shown)


def _line(pool: Pool, place: int) -> tuple[str, str]:
    """A value's section, and the rest of its setting."""
    text = setting(pool, place, wide=True).replace("[[", "").replace("]]", "")
    section, _, rest = text.partition(" > ")
    in_section = rest and pool.places.text(place, Zone.SECTION).startswith(section)
    return (section, rest) if in_section else ("", text)


def _row_tag(pool: Pool, place: int) -> str:
    tags = row_tags(pool.places.signals[place]) if pool.places.text(place, Zone.COLUMN) else []
    return f" ({tags[0]})" if tags else ""


def _is_quoted(pool: Pool, place: int, shown: str) -> bool:
    """Whether a neighbour's line has this value with the words round it, as happens in prose."""
    before, value, after = (pool.places.text(place, zone) for zone in (Zone.BEFORE, Zone.VALUE, Zone.AFTER))
    phrase = before[-_BESIDE:] + value + after[:_BESIDE]
    return len(before + after) > 3 * _BESIDE and phrase.replace(" ", "") in shown.replace(" ", "")


def _subject(heading_and_title: str) -> str:
    parts = dict.fromkeys(part.strip() for part in heading_and_title.split("|"))
    return " | ".join(part for part in parts if sum(part in other for other in parts) == 1 and part)[
        :_SUBJECT
    ]
