"""A base model's 250,000 word pieces: how a text splits into them, and their vectors.

As the libraries load them, the trie of the pieces takes 270 MB and their table 370 MB, for each model.
"""

import json
import os
import re
import weakref
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

_UNKNOWN_PENALTY = 10
_LONGEST_PIECE = 16


class Splitter:
    """Gives the ids that `tokenizers` gives for a folder's unigram model, from a dictionary of its pieces."""

    def __init__(self, folder: Path) -> None:
        described = json.loads((folder / "tokenizer.json").read_bytes())
        model = described["model"]
        self._unknown: int = model["unk_id"]
        self._ids = {piece: at for at, (piece, _) in enumerate(model["vocab"])}
        self._scores = np.array([score for _, score in model["vocab"]])
        self._unknown_score = self._scores.min() - _UNKNOWN_PENALTY
        self._special = re.compile(
            f"({'|'.join(re.escape(t['content']) for t in described['added_tokens'])})"
        )
        del model["vocab"][self._unknown + 1 :]
        self._stages = Tokenizer.from_str(json.dumps(described))
        self._pieces = lru_cache(maxsize=1 << 14)(self._likeliest)

    def ids(self, text: str) -> list[int]:
        ids = []
        for at, part in enumerate(self._special.split(text)):
            if at % 2:
                ids.append(self._ids[part])
                continue
            words = self._stages.pre_tokenizer.pre_tokenize_str(self._stages.normalizer.normalize_str(part))
            ids += [piece for word, _ in words for piece in self._pieces(word)]
        return ids

    def _likeliest(self, word: str) -> list[int]:
        """Viterbi's search. Of equal splits the one with the longest last piece wins."""
        best = [(0.0, 0, 0)]  # For each end: the score, minus the last piece's start, and that piece.
        for end in range(1, len(word) + 1):
            splits = [
                (best[start][0] + self._scores[piece], -start, piece)
                for start in range(max(0, end - _LONGEST_PIECE), end)
                if (piece := self._ids.get(word[start:end])) is not None
            ]
            if word[end - 1] not in self._ids:
                splits.append((best[end - 1][0] + self._unknown_score, 1 - end, self._unknown))
            best.append(max(splits))
        pieces, end = [], len(word)
        while end:
            pieces.append(best[end][2])
            end = -best[end][1]
        return [p for same, run in groupby(pieces[::-1]) for p in ([same] if same == self._unknown else run)]


class Table:
    """The pieces' vectors, read from the model's file as they are needed.

    safetensors either reads a whole tensor or maps it, and then each row makes its neighbours resident.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._file = os.open(folder / "model.safetensors", os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        length = int.from_bytes(os.pread(self._file, 8, 0), "little")
        entry = json.loads(os.pread(self._file, length, 8))[name]
        if entry["dtype"] != "F32":
            raise ValueError(f"The model in {folder} has {entry['dtype']} weights, not the published F32.")
        self._start = 8 + length + entry["data_offsets"][0]
        self.size, self._width = entry["shape"]

    def rows(self, ids: Iterable[int]) -> np.ndarray:
        size = 4 * self._width
        data = bytearray().join(os.pread(self._file, size, self._start + at * size) for at in ids)
        return np.frombuffer(data, np.float32).reshape(-1, self._width)
