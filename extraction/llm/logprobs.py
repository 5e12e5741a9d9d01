"""The odds of each choice, from the tokens that a server wrote and those that it might have written."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from extraction.llm.base import MORE_DIGITS, Question

_CLOSING = re.compile(r'[\s.!?)]*(?:["}]|,\s|$)')


def odds_of(question: Question, tokens: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """Empty unless the server wrote one of the choices."""
    choices = question.choices
    values = {choice: choice.removesuffix('"') for choice in choices}
    text = "".join(token["token"] for token in tokens)
    key = question.lead.strip("{ ").rpartition(":")[0].rpartition('", ')[2]
    opening = re.match(rf'(?s)(?:.*</think>)?(?:.*?{re.escape(key) or "(?!)"}\s*:)?\s*"?', text)
    start = opening.end() if opening else 0
    written = [choice for choice in choices if _is_whole(text[start:], choice)]
    if not written:
        return {}
    odds, chance, at = dict.fromkeys(choices, 0.0), 1.0, 0
    for token in tokens:
        before, at = text[:at], at + len(token["token"])
        if at <= start or len(before) > start + len(values[written[0]]):
            continue
        for other in token.get("top_logprobs") or ():
            said = before + other["token"]
            if other["token"] != token["token"] and len(said) > start and said[:start] == text[:start]:
                # Where that would have led is not known, so the choices that it fits share it.
                said = said[start:]
                fitting = [c for c, value in values.items() if value.startswith(said) or _is_whole(said, c)]
                for choice in fitting:
                    odds[choice] += chance * math.exp(other["logprob"]) / len(fitting)
        chance *= math.exp(token["logprob"])
    odds[written[0]] += chance
    return {choice: share / total for choice, share in odds.items()} if (total := sum(odds.values())) else {}


def _is_whole(said: str, choice: str) -> bool:
    if not said.startswith(value := choice.removesuffix('"')):
        return False
    return (
        not MORE_DIGITS.match(said, len(value)) if value == choice else bool(_CLOSING.match(said, len(value)))
    )
