"""A language model's opinions on a sample of unsure fields. Being slow, they are kept in `data/`."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from extraction.compression.kmeans import excerpt
from extraction.llm.base import Model
from extraction.llm.vote import ask
from extraction.reading import MAX_CHARS
from training.examples import DATA
from training.shortlist import Ranked

FOLDER = DATA / "votes"


def gather(model: Model, sample: Sequence[Ranked]) -> None:
    """Goes on from the fields that the model's file has."""
    path = FOLDER / f"{model.name.replace('/', '--')}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    for one in sample:
        if _digest(one.example.id) not in known:
            weighed = one.weighed
            shown = excerpt([(weighed.pool, weighed.choices)], MAX_CHARS)
            [votes] = ask(model, weighed.pool.query.prompt, shown, [weighed.ballot])
            odds = [] if votes is None else np.round(votes, 3).tolist()
            known[_digest(one.example.id)] = dict(zip(_choices(one), odds, strict=False))
            FOLDER.mkdir(exist_ok=True)
            lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(known.items()))
            path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def measured() -> Iterator[tuple[str, Path]]:
    return ((path.stem.replace("--", "/"), path) for path in sorted(FOLDER.glob("*.json")))


def with_votes(ranked: Sequence[Ranked], path: Path) -> list[Ranked]:
    """Those that the model was asked about, where it was offered all of their likely choices."""
    known, found = json.loads(path.read_text()), []
    for one in ranked:
        if odds := known.get(_digest(one.example.id)):
            offered = np.array([choice in odds for choice in _choices(one)])
            if one.weighed.opinions.shortlist[offered].sum() > 0.9:
                votes = np.array([odds.get(choice, 0.0) for choice in _choices(one)])
                found.append(replace(one, weighed=one.weighed.with_opinion(votes=votes)))
    return found


def _choices(one: Ranked) -> list[str]:
    return [*(_digest(str(value)) for value in one.weighed.pool.values), "absent"]


def _digest(text: str) -> str:
    """The pages are their publishers', so none of their text is kept."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
