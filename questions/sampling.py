"""Draw an ACTIVE question at random, evenly, in a time that does not grow with the bank.

Ids are random, so they lie scattered on a ring. Taking the first id after a random point favours those
that follow a wide gap. Taking one of the next WINDOW ids makes a question's chance the sum of WINDOW
gaps, which is nearly the same for all: about 3% apart, and under 1.5 times between the extremes of
a million. A filter has its own partial index, so the walk reads nothing but ids that match.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from questions import storage

WINDOW = 1024

_PLAIN_WALKS = 4
_FIRST_ID = "0" * 32
_SEEN = "EXISTS (SELECT 1 FROM question_servings s WHERE s.audience = %s AND s.question_id = q.id)"
# A row for each option. `{}` is one more column.
_CARD = (
    "SELECT q.id, q.type, q.text, q.category, q.unit, q.difficulty, q.source_url, q.scraped_at,"
    " t.subject, t.rival, o.id, o.text, {} FROM questions q"
    " LEFT JOIN question_ties t ON t.question_id = q.id LEFT JOIN question_options o ON o.question_id = q.id"
)

Condition = tuple[str, Sequence[Any]]


class Card(NamedTuple):
    """A question as players may see it: nothing here depends on its answer."""

    pk: UUID
    type: str
    text: str
    category: str
    unit: str
    difficulty: str
    source_url: str
    scraped_at: datetime  # In UTC.
    subjects: frozenset[str]
    options: list[tuple[UUID, str]]  # In the order of their ids.


def draw(
    *,
    type: str = "",
    category: str = "",
    difficulty: Sequence[str] = (),
    unseen_by: str = "",
    besides: Collection[UUID] = (),
    not_about: Collection[str] = (),
) -> Card | None:
    """One question that matches, that the audience `unseen_by` was never served; None if there is none."""
    indexed: list[Condition] = [
        ("q.category = %s", [category] if category else []),
        ("q.type = %s", [type] if type else []),
        (f"q.difficulty IN ({storage.marks(difficulty)})", difficulty),
    ]
    # The other conditions cost a look-up at each step of the walk, and most draws meet them anyway.
    for _ in range(_PLAIN_WALKS):
        if not (rows := _walk(indexed, unseen_by)):
            return None
        card = _card(rows)
        if not rows[0][-1] and card.pk not in besides and card.subjects.isdisjoint(not_about):
            return card
    keys = storage.marks(not_about)
    others: list[Condition] = [
        (f"NOT {_SEEN}", [unseen_by] if unseen_by else []),
        (f"q.id NOT IN ({storage.marks(besides)})", [pk.hex for pk in besides]),
        (
            "NOT EXISTS (SELECT 1 FROM question_ties t WHERE t.question_id = q.id"
            f" AND (t.subject IN ({keys}) OR t.rival IN ({keys})))",
            [*not_about] * 2,
        ),
    ]
    return _card(rows) if (rows := _walk(indexed + others, "")) else None


def cards(ids: Sequence[str]) -> list[Card]:
    """Those of these questions that are in play, in this order."""
    found = defaultdict(list)
    for row in storage.for_keys(f"{_CARD.format(0)} WHERE q.status = 'ACTIVE' AND q.id {{ids}}", ids):
        found[storage.hex_id(row[0])].append(row)
    return [_card(found[pk]) for pk in ids if pk in found]


def _walk(conditions: list[Condition], audience: str) -> list[tuple[Any, ...]]:
    """The rows of one question that meets the conditions. They end with whether `audience` has seen it."""
    matching = "SELECT q.id FROM questions q WHERE q.status = 'ACTIVE'"
    matching += "".join(f" AND {condition}" for condition, values in conditions if values)
    parameters = [value for _, values in conditions for value in values]
    point, steps = random.randbytes(16).hex(), random.randrange(WINDOW)

    select, first = (_CARD.format(_SEEN), [audience]) if audience else (_CARD.format(0), [])
    walk = f"{select} WHERE q.id = ({matching} AND q.id >= %s ORDER BY q.id LIMIT 1 OFFSET %s)"
    while not (rows := storage.query(walk, [*first, *parameters, point, steps])):
        # The walk passed the last id: go on round the ring, several times if the ring is small.
        count = f"SELECT count(*) FROM ({matching} AND q.id {{}} %s ORDER BY q.id LIMIT {WINDOW}) AS ids"
        ((ahead, behind),) = storage.query(
            f"SELECT ({count.format('>=')}), ({count.format('<')})", [*parameters, point] * 2
        )
        if not ahead + behind:
            break
        steps %= ahead + behind
        if steps >= ahead:
            point, steps = _FIRST_ID, steps - ahead
    return rows


def _card(rows: list[tuple[Any, ...]]) -> Card:
    pk, *fields, subject, rival = rows[0][:10]
    options = sorted((storage.uuid(row[10]), row[11]) for row in rows if row[10])
    return Card._make([storage.uuid(pk), *fields, frozenset(filter(None, (subject, rival))), options])
