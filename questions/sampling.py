"""Draw an ACTIVE question at random, evenly, in a time that does not grow with the bank.

Ids are random, so they lie scattered on a ring. Taking the first id after a random point favours those
that follow a wide gap. Taking one of the next WINDOW ids makes a question's chance the sum of WINDOW
gaps, which is nearly the same for all: about 3% apart, and under 1.5 times between the extremes of
a million. A filter has its own partial index, so the walk reads nothing but ids that match.
"""

import secrets
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import connection

from questions.models import Question

WINDOW = 1024

_FIRST_ID = "0" * 32
_UNSEEN = "NOT EXISTS (SELECT 1 FROM question_servings s WHERE s.audience = %s AND s.question_id = q.id)"


def draw(
    *, type: str = "", category: str = "", unseen_by: str = "", besides: Collection[UUID] = ()
) -> Question | None:
    """One question that matches, that the audience `unseen_by` was never served; None if there is none."""
    matching, parameters = _matching(type, category, unseen_by, besides)
    point, steps = secrets.token_hex(16), secrets.randbelow(WINDOW)

    def walk(point: str, steps: int) -> Question | None:
        sql = (
            f"SELECT * FROM questions WHERE id = ({matching} AND q.id >= %s ORDER BY q.id LIMIT 1 OFFSET %s)"
        )
        return next(iter(Question.objects.raw(sql, [*parameters, point, steps])), None)

    while (question := walk(point, steps)) is None:
        # The walk passed the last id: go on round the ring, several times if the ring is small.
        ahead = _count(f"{matching} AND q.id >= %s", [*parameters, point])
        size = ahead + _count(f"{matching} AND q.id < %s", [*parameters, point])
        if not size:
            return None
        steps %= size
        if steps >= ahead:
            point, steps = _FIRST_ID, steps - ahead
    return question


def _matching(type: str, category: str, unseen_by: str, besides: Collection[UUID]) -> tuple[str, list[Any]]:
    sql = "SELECT q.id FROM questions q WHERE q.status = 'ACTIVE'"
    parameters: list[Any] = []
    for condition, value in (
        ("q.category = %s", category),
        ("q.type = %s", type),
        (_UNSEEN, unseen_by),
        *(("q.id <> %s", pk.hex) for pk in besides),
    ):
        if value:
            sql += f" AND {condition}"
            parameters.append(value)
    return sql, parameters


def _count(ids: str, parameters: list[Any]) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({ids} ORDER BY q.id LIMIT {WINDOW}) AS ids", parameters)
        return int(cursor.fetchone()[0])
