"""The likeliest values, each on a line with the labels that lead to it."""

from collections.abc import Sequence

import numpy as np

from extraction.compression.excerpt import room_for, subject
from extraction.ranking.passages import setting
from extraction.ranking.places import Zone
from extraction.ranking.pools import Pool
from extraction.ranking.signals import POSITION, row_tags

_BESIDE = 12
_MARKS = len("# \n\n#\n")


def labelled_values(fields: Sequence[tuple[Pool, Sequence[int]]]) -> str:
    """Each field's places come likeliest first, and every field's best goes in before any second best.

    The lines keep the page's order, which tells the model nothing of the ranking.
    """
    room = room_for(len(fields))
    turns = [(turn, pool, place) for pool, places in fields for turn, place in enumerate(places)]
    lines: dict[tuple[str, str], np.float16] = {}
    for _, pool, place in sorted(turns, key=lambda turn: turn[0]):
        section, text = line = _line(pool, place)
        is_shown = line in lines or _is_quoted(pool, place, "".join(text for _, text in lines))
        if not is_shown and (length := len(section + text) + (_MARKS if section else 1)) <= room:
            lines[line] = pool.places.signals[place, POSITION]
            room -= length
    shown, last = [subject(fields[0][0].places.page.subject)], ""
    for section, text in sorted(lines, key=lambda line: (lines[line], line)):
        shown += [f"# {section}".strip()] * (section != last) + [text]
        last = section
    return "\n".join(shown).strip()


def _line(pool: Pool, place: int) -> tuple[str, str]:
    """A value's section, and the rest of its setting."""
    text = setting(pool, place, wide=True).replace("[[", "").replace("]]", "") + _row_tag(pool, place)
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
