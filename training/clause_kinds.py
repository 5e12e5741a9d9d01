"""Fit what a prompt's clauses ask for. Each field of a schema labels the clause that it is aligned with."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from benchmarks.cases import Case
from extraction.query.clause_kinds import BUCKETS, KINDS, signals
from extraction.query.field_query import Similarity, align
from extraction.query.grammar import clauses
from extraction.schema import Kind, fields_of
from training import senses

_VAGUE = frozenset(["answer", "result", "value"])
_OPENED = 0.08
"""The share of prompts that are also learned after a clause that only sets the scene, which few have."""
_OPENINGS = (
    "From this {noun}, ", "On this {noun}, ", "In the {noun} table, ", "For the {name}, ",
    "Find the {name} and ", "Look up {name} and ", "De esta {noun}, ", "En este {noun}, ", "Para el {name}, ",
    "Busca {name} y ", "Procure {name} e ", "Pour le {name}, ", "Suche {name} und ",
)  # fmt: skip


def fit(cases: Sequence[Case], similarity: Similarity) -> np.ndarray:
    prompts = {case.prompt: case for case in cases}.values()
    rows, kinds = zip(*(pair for case in prompts for pair in _labelled(case, similarity)), strict=True)
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    table = csr_array((np.ones(ends[-1]), np.concatenate(rows, dtype=np.int32), ends), (len(rows), BUCKETS))
    model = LogisticRegression(C=3, fit_intercept=False, max_iter=300)
    return np.ascontiguousarray(model.fit(table, [*map(KINDS.index, kinds)]).coef_.T, np.float16)


def _labelled(case: Case, similarity: Similarity) -> Iterator[tuple[list[int], Kind | None]]:
    fields, parts = fields_of(case.schema), clauses(case.prompt)
    kinds = [Kind.NUMBER if field.kind is Kind.INTEGER else field.kind for field in fields]
    if not parts or not set(kinds) <= set(KINDS):
        return
    own = align(case.prompt, fields, parts, similarity)
    if len(parts) > 1 and (len(set(own)) < len(own) or fields[0].name in _VAGUE):
        # Such a key does not tell which clause is its own. A lone question mark does.
        own = [at for at, part in enumerate(parts) if f"{part}?" in case.prompt]
    if len(own) == len(fields) or len(parts) == 1:
        labels = dict(zip(own, kinds, strict=True))
        yield from ((row, labels.get(at)) for at, row in enumerate(signals(case.prompt, parts)))
        if (chance := random.Random(case.prompt)).random() < _OPENED and 0 in labels:
            prompt = _opening(chance) + case.prompt[0].lower() + case.prompt[1:]
            if len(opened := clauses(prompt)) == len(parts) + 1:
                yield from ((row, labels.get(at - 1)) for at, row in enumerate(signals(prompt, opened)))


def _opening(chance: random.Random) -> str:
    noun, other = (chance.choice(chance.choice(chance.choice(senses.blocks()))[:8]) for _ in range(2))
    name = f"{noun.title()} {chance.choice([other.title(), f'{other[0].upper()}{chance.randrange(99)}'])}"
    return chance.choice(_OPENINGS).format(noun=noun, name=name).replace("_", " ")
