"""What each clause of a prompt asks for: a number, a date, a text, a yes or no, or nothing at all.

A linear model over hashed signals tells. It is fitted on prompts that came with a schema.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from extraction.query.grammar import ASIDE, content_words, currencies_in, says
from extraction.schema import Kind
from extraction.text.strings import plain_words

KINDS = (None, Kind.NUMBER, Kind.DATE, Kind.TEXT, Kind.BOOLEAN)
"""None is for a clause that only sets the scene, such as "From this article"."""
BUCKETS = 1 << 15
_WORD_LISTS = ("number", "minutes", "date", "text", "boolean", "boolean_opening")
_SCENE, _SURE = 0.75, 0.9


def kinds(prompt: str, parts: Sequence[str], weights: np.ndarray | None = None) -> list[Kind | None]:
    """`ANY` where the type is in doubt: the first accepted value then settles it. One clause always asks."""
    table = _shipped() if weights is None else weights
    odds = np.exp([table[numbers].sum(axis=0, dtype=float) for numbers in signals(prompt, parts)])
    scene = odds[:, 0] / odds.sum(axis=1)
    found: list[Kind | None] = []
    for own, chance in zip(odds[:, 1:], scene, strict=True):
        kind = KINDS[1 + own.argmax()] if own.max() > _SURE * own.sum() else Kind.ANY
        found.append(None if chance > max(_SCENE, scene.min()) else kind)
    return found


def signals(prompt: str, parts: Sequence[str]) -> list[list[int]]:
    edges = [0]
    for part in parts:
        edges += [start := prompt.index(part, edges[-1]), start + len(part)]
    gaps = [prompt[start:end] for start, end in zip(edges[::2], [*edges[1::2], len(prompt)], strict=True)]
    gaps = ["and" if any(map(str.isalpha, gap)) else gap.strip()[:1] for gap in gaps]
    own = [list(_wording(part)) for part in parts]
    rows = []
    for at in range(len(parts)):
        turn = f"turn {min(at, 2)} {min(len(parts) - 1 - at, 2)}"
        said = [turn, f"after {gaps[at]}", f"before {gaps[at + 1]}", f"{turn} {gaps[at]} {gaps[at + 1]}"]
        said += [
            f"colon to come {':' in gaps[at + 1 :]}",
            f"next {own[at + 1][0] if parts[at + 1 :] else ''}",
        ]
        said += [f"previous {signal}" for signal in own[at - 1] if at and signal.startswith("list")]
        said += [f"{bool(at)} {gaps[at + 1]} {signal}" for signal in own[at] if signal.startswith("shape")]
        rows.append(sorted({zlib.crc32(s.encode(errors="replace")) % BUCKETS for s in ["", *said, *own[at]]}))
    return rows


def _wording(clause: str) -> Iterator[str]:
    bare = ASIDE.sub("", clause)
    words = [re.sub(r"\d+", "9", word) for word in plain_words(bare)] or [""]
    content = content_words(bare)
    yield from (f"opens {words[0]}", f"opens {words[:2]}", f"ends {words[-1]}", f"head {content[:1]}")
    yield from (f"word {word}" for word in plain_words(clause))
    yield from (f"pair {pair}" for pair in pairwise(words))
    yield from (f"stem {word[:5]}" for word in content if word.isalpha())
    for name in _WORD_LISTS:
        places = (says(bare, name), says(bare, name, first=True), says(" ".join(content[:2]), name))
        yield from (f"list {name} {at}" for at, is_there in enumerate(places) if is_there)
    yield from ["list currency"] if currencies_in(words) else []
    capitals = sum(word[0].isupper() for word in bare.split()[1:])
    yield from (f"shape words {min(len(content), 5)}", f"shape capitals {min(capitals, 2)}")
    yield from (f"shape {mark}" for mark in (r"\d", '["«“]', "%") if re.search(mark, clause))


@cache
def _shipped() -> np.ndarray:
    return load_file(Path(__file__).parents[1] / "weights" / "clauses.safetensors")["weights"]
