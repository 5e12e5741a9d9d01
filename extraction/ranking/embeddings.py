"""How alike two words are: by their letters, and by multilingual embeddings.

A word's vector is the mean of its pieces in a sentence model's input table. On translated labels that
matches as well as running the whole model, and it costs nothing. Training then shifts the words that it has
met towards the others of their sense, and away from the senses that are easily taken for it.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from anyascii import anyascii
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from extraction.ranking.vocabulary import Splitter, Table
from extraction.text.strings import unaccented

WIDTH = 384
_TABLE = "embeddings.word_embeddings.weight"
_GRAMS = 1 << 20
_SHIFT = 1.3
_MOST_PIECES = 128


class Embeddings:
    """With no folder a word has only its senses' shifts, and with neither only letters are compared."""

    def __init__(self, folder: Path | None, senses: Path | None = None) -> None:
        self.has_model = folder is not None
        if folder:
            self._splitter, self._table = Splitter(folder), Table(folder, _TABLE)
            self._centre = self._table.rows(range(0, self._table.size, 25)).mean(axis=0)
        self._senses: dict[int, list[int]] = {}
        if senses:
            tuned = load_file(senses)
            self._shifts = tuned["shifts"].astype(np.float32)
            for key, sense in zip(tuned["words"].tolist(), tuned["senses"].tolist(), strict=True):
                self._senses.setdefault(key, []).append(sense)
        self._vector = lru_cache(maxsize=1 << 16)(self._embed)

    def vectors(self, words: Sequence[str]) -> np.ndarray:
        """Of length one; zero for a number, which is like no other."""
        return np.array([self._vector(word) for word in words], np.float32).reshape(-1, WIDTH)

    def similarity(self, some: Sequence[str], others: Sequence[str]) -> np.ndarray:
        meaning = self.vectors(some) @ self.vectors(others).T
        return np.maximum(spelling_similarity(trigrams(some), trigrams(others)) ** 2, meaning)

    def senses(self, word: str) -> list[int]:
        """A long word that was not met in training has those of its stem."""
        stems = (word[: len(word) - cut] for cut in range(3) if not cut or len(word) - cut > 4)
        return next(filter(None, (self._senses.get(word_key(stem)) for stem in stems)), [])

    def _embed(self, word: str) -> np.ndarray:
        vector = np.zeros(WIDTH, np.float32)
        if word[0].isdigit():
            return vector
        if self.has_model:
            pieces = self._splitter.ids(word)[:_MOST_PIECES] or [0]
            vector = unit(self._table.rows(pieces).mean(axis=0) - self._centre)
        if senses := self.senses(word):
            vector = unit(vector + _SHIFT * unit(self._shifts[senses].sum(axis=0)))
        return vector


def word_key(word: str) -> int:
    return zlib.crc32(unaccented(word).encode(errors="replace"))


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6))


def trigrams(words: Sequence[str]) -> csr_array:
    rows = [_trigrams(word) for word in words]
    ends = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((gram for row in rows for gram in row), np.int32, ends[-1])
    return csr_array((np.ones(len(columns), np.float32), columns, ends), shape=(len(rows), _GRAMS))


def spelling_similarity(some: csr_array, others: csr_array) -> np.ndarray:
    """The share of trigrams in common, leaning to the shorter word so that a compound matches its part."""
    grams = np.unique(some.indices)
    with np.errstate(invalid="ignore"):  # OpenBLAS raises the flag on some processors, for no entry of ours.
        common = _among(some, grams) @ _among(others, grams).T
    one, other = np.diff(some.indptr)[:, None], np.diff(others.indptr)[None, :]
    return np.asarray(common / (np.minimum(one, other) ** 0.7 * np.maximum(one, other) ** 0.3), np.float32)


def _among(words: csr_array, grams: np.ndarray) -> np.ndarray:
    """Which of a few trigrams each word has. Sparse products would go by the million possible ones."""
    dense = np.zeros((words.shape[0], len(grams)), np.float32)
    held = np.isin(words.indices, grams)
    rows = np.repeat(np.arange(words.shape[0]), np.diff(words.indptr))
    dense[rows[held], np.searchsorted(grams, words.indices[held])] = 1
    return dense


@lru_cache(maxsize=1 << 16)
def _trigrams(word: str) -> tuple[int, ...]:
    """In Latin letters, so that a name meets itself in another script."""
    padded = f" {unaccented(anyascii(word) if word.isalpha() else word)} "
    grams = [padded] if word[0].isdigit() else [padded[at : at + 3] for at in range(max(len(padded) - 2, 1))]
    return tuple({zlib.crc32(gram.encode()) % _GRAMS for gram in grams})
