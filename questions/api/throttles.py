"""Limits on players' requests. One statement counts and checks, so threads cannot outrun them."""

import time
from typing import Any

from rest_framework.exceptions import Throttled
from rest_framework.throttling import BaseThrottle

from questions import storage
from questions.conf import conf
from questions.players import Player
from questions.text import text_hash

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
# A period that ends further off than its length began before the clock was set back.
_OVER = "question_allowances.ends <= %(now)s OR question_allowances.ends > %(now)s + 2 * %(length)s"
_COUNT = (
    "INSERT INTO question_allowances (key, ends, count) VALUES (%(key)s, %(now)s + %(length)s, 1)"
    " ON CONFLICT (key) DO UPDATE SET"
    f" count = CASE WHEN {_OVER} THEN 1 ELSE question_allowances.count + 1 END,"
    f" ends = CASE WHEN {_OVER} THEN excluded.ends ELSE question_allowances.ends END"
    " RETURNING count, ends"
)


def limit(kind: str, caller: str, rate: str) -> None:
    """Answer 429 past `rate`, in a period that begins with the caller's first request."""
    most, period = rate.split("/")
    now = time.time()
    values = {"key": text_hash(f"{kind}:{caller}"), "now": now, "length": _SECONDS[period]}
    with storage.playing():
        ((count, ends),) = storage.query(_COUNT, values)
        if count == 1:
            storage.query("DELETE FROM question_allowances WHERE ends < %s", [now - 3600])
    if count > int(most):
        raise Throttled(ends - now)


def limit_address(request: Any, player: Player) -> None:
    """For writes by callers who can invent their names: a game's guests, and strangers with tokens."""
    if player.user_id is None:
        rate = conf().anonymous_token_rate if player.key_id is None else conf().game_key_rate
        limit("address", f"{player.key_id}:{BaseThrottle().get_ident(request)}", rate)
