"""Tune the word embeddings on `data/synonyms/`, by retrofitting: a shift for each sense that it lists."""

from functools import cache
from pathlib import Path

import numpy as np

from extraction.query.grammar import FILLERS
from extraction.ranking.embeddings import Embeddings, unit, word_key
from extraction.text.strings import unaccented

_APART = 0.6
"""How much of what a sense has in common with the others of its block is taken out of it."""


@cache
def blocks(name: str = "*") -> list[list[list[str]]]:
    """Blocks of senses that are easily confused, each sense being its words. A file opens with a comment."""
    paths = sorted((Path(__file__).parent / "data" / "synonyms").glob(f"{name}.txt"))
    texts = [block for path in paths for block in path.read_text(encoding="utf-8").split("\n\n")[1:]]
    return [[line.split() for line in block.splitlines()] for block in texts]


def fit(embeddings: Embeddings) -> dict[str, np.ndarray]:
    senses = [[word for word in sense if _is_one_word(word)] for block in blocks() for sense in block]
    centres = np.array([embeddings.vectors(words).sum(axis=0) for words in senses])
    centres = unit(unit(centres) - unit(centres).mean(axis=0))
    shifts = []
    for block in np.split(centres, np.cumsum([len(block) for block in blocks()])[:-1]):
        others = unit(block.sum(axis=0) - block)
        shared = np.maximum((block * others).sum(axis=1, keepdims=True), 0) * others
        shifts.append(unit(block - _APART * shared))
    pairs = dict.fromkeys((word_key(word), at) for at, words in enumerate(senses) for word in words)
    keys, numbers = zip(*pairs, strict=True)
    return {
        "words": np.array(keys, np.uint32),
        "senses": np.array(numbers, np.uint16),
        "shifts": np.concatenate(shifts).astype(np.float16),
    }


def _is_one_word(word: str) -> bool:
    """The shortest words of one language are too often something else in another."""
    return word.isalpha() and not (len(word) < 4 and unaccented(word) in FILLERS)
