"""Dealing questions: none twice, the categories in turns, and no subject again while there are others."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from questions import sampling, selection, storage
from questions.conf import conf
from questions.models import Status
from questions.players import Player, duel_audience
from questions.sampling import Card

# How many of an audience's earlier questions count, when subjects are avoided and categories take turns.
RECENT = 20


class Wish(NamedTuple):
    """Filters; an empty one lets everything through."""

    type: str = ""
    categories: Sequence[str] = ()
    difficulty: Sequence[str] = ()


_ANY = Wish()
_STRANGER = Player()


def deal(count: int, wish: Wish = _ANY, *, player: Player = _STRANGER, token: str = "") -> list[Card]:
    """Up to `count` different ACTIVE questions, none of which this player or token was dealt before.

    For a stranger with no token, nothing is recorded.
    """
    if not (audience := player.audience(token)):
        return _hand(count, wish, "")
    dealt: list[Card] = []
    with storage.playing():
        while hand := _hand(count - len(dealt), wish, audience):
            # A simultaneous request may have drawn some of the same: the unique key picks who keeps each.
            # Stored in the order of their ids, so that the two cannot deadlock.
            kept = _record(sorted(card.pk for card in hand), audience, expires=bool(token))
            dealt += [card for card in hand if card.pk in kept]
            if len(kept) == len(hand):
                break
    return dealt


def duel(token: str, count: int, wish: Wish = _ANY) -> list[Card]:
    """The first call with a token deals a hand. Every later one gives that hand, less what has left play."""
    audience = duel_audience(token)
    with storage.exclusive(audience):
        dealt = storage.query(
            "SELECT question_id FROM question_servings WHERE audience = %s ORDER BY id", [audience]
        )
        if dealt:
            return sampling.cards([storage.hex_id(pk) for (pk,) in dealt])
        if hand := _hand(count, wish, ""):
            _record([card.pk for card in hand], audience, expires=True)
        return hand


def _hand(count: int, wish: Wish, audience: str) -> list[Card]:
    categories = list(wish.categories or selection.categories_in_play(int(time.monotonic())))
    recent = _recent(audience) if audience else []
    turns = Counter(row[2] for row in recent)
    subjects = {key for row in recent for key in row[3:] if key}
    hand: list[Card] = []

    def draw(category: str, not_about: set[str]) -> Card | None:
        return sampling.draw(
            type=wish.type,
            category=category,
            difficulty=wish.difficulty,
            unseen_by=audience,
            besides=[card.pk for card in hand],
            not_about=not_about,
        )

    def choose() -> Card | None:
        in_turn = sorted(categories, key=lambda name: (turns[name], random.random()))
        for not_about in [subjects, set()] if subjects else [subjects]:
            for category in in_turn:
                if card := draw(category, not_about):
                    return card
                if not not_about:
                    categories.remove(category)
        return None

    while len(hand) < count and (card := choose()):
        hand.append(card)
        turns[card.category] += 1
        subjects |= card.subjects
    # Another process may just have opened a category.
    if not hand and not wish.categories and (every := selection.categories(Status.ACTIVE)):
        return _hand(count, wish._replace(categories=every), audience)
    return hand


def _recent(audience: str) -> list[tuple[Any, ...]]:
    """The latest servings, newest first. Those that this process has read before are not read again."""
    remembered = _remembered(audience)
    known = remembered.copy()
    rows = _servings(audience, known[0][0] if known else 0)
    if known and rows[-1:] == known[:1]:
        rows += known[1:]
    elif known and len(rows) < RECENT:  # The history was cleared meanwhile.
        rows = _servings(audience, 0)
    remembered[:] = rows = rows[:RECENT]
    return rows


@lru_cache(1024)
def _remembered(audience: str) -> list[tuple[Any, ...]]:
    return []


def _servings(audience: str, first: int) -> list[tuple[Any, ...]]:
    return storage.query(
        "SELECT s.id, q.id, q.category, t.subject, t.rival FROM question_servings s"
        " JOIN questions q ON q.id = s.question_id LEFT JOIN question_ties t ON t.question_id = q.id"
        " WHERE s.audience = %s AND s.id >= %s ORDER BY s.id DESC LIMIT %s",
        [audience, first, RECENT],
    )


def _record(ids: list[UUID], audience: str, expires: bool) -> set[UUID]:
    """Gives those that the audience had not been served."""
    stamp = storage.timestamp(now := timezone.now())
    expiry = storage.timestamp(now + timedelta(days=conf().question_token_days)) if expires else None
    rows = storage.query(
        "INSERT INTO question_servings (question_id, audience, expires_at, served_at)"
        f" VALUES {', '.join(['(%s, %s, %s, %s)'] * len(ids))} ON CONFLICT DO NOTHING RETURNING question_id",
        [value for pk in ids for value in (pk.hex, audience, expiry, stamp)],
    )
    if expires:  # Each deal clears more old rows than it adds, so the table needs no sweeper.
        storage.query(
            "DELETE FROM question_servings WHERE id IN"
            " (SELECT id FROM question_servings WHERE expires_at < %s ORDER BY expires_at LIMIT %s)",
            [stamp, 2 * len(ids)],
        )
    return {storage.uuid(pk) for (pk,) in rows}
