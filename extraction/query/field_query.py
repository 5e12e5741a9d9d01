"""What each field asks for: which of the prompt's clauses is its own, and what it counts in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from extraction.query.grammar import FILLERS, clauses, currency_codes, says
from extraction.query.words import spelled_out, words_of
from extraction.schema import Field, Kind, Unit
from extraction.text.strings import plain_words, split_identifier, unaccented, word_set

Similarity = Callable[[Sequence[str], Sequence[str]], np.ndarray]
"""From 0 to 1, how alike each of some words is to each of some others."""

POWERS = {9: "billions", 6: "millions", 3: "thousands"}
# Keys mostly follow the prompt's order. This is what that counts for, beside a word in common.
_ORDER = 0.3
# "From this article, ..." and "..., in millions" more often set the scene than ask for a field.
_SETTING = 0.3
_PREPOSITIONS = word_set("from in for under on at de del en para con em da do aus im dans pour")


@dataclass(frozen=True, eq=False)
class FieldQuery:
    field: Field
    prompt: str
    name: tuple[str, ...]
    """The words of its key."""
    clause: str
    """The part of the prompt that asks for this field."""
    shared: str
    """The parts that ask for no field, and so speak for all."""
    rivals: tuple[str, ...]
    """The words of the other fields' keys."""
    unit: Unit
    within: tuple[str, ...] = ()
    """For a column, the words of its list's key."""
    columns: tuple["FieldQuery", ...] = ()

    @property
    def text(self) -> str:
        """The request in one line, its own part first, since the encoder reads only so much."""
        key = split_identifier(self.field.name) or " ".join(self.name)
        own = " ".join(filter(None, [f"{key}:", self.field.description, self.clause]))
        return own if self.clause.strip(" .?¿") == self.prompt.strip(" .?¿") else f"{own} | {self.prompt}"


def make_queries(
    prompt: str, fields: Sequence[Field], similarity: Similarity, within: tuple[str, ...] = ()
) -> tuple[FieldQuery, ...]:
    parts = clauses(prompt) or [prompt]
    names = [_name_words(field, prompt) or within for field in fields]
    own = align(prompt, fields, parts, similarity) if len(fields) > 1 else []
    shared = ", ".join(part for at, part in enumerate(parts) if at not in own) if own else ""
    queries = []
    for at, (field, name) in enumerate(zip(fields, names, strict=True)):
        clause = parts[own[at]] if own else prompt
        rivals = dict.fromkeys(word for other in names for word in other if word not in name)
        columns = make_queries(prompt, field.columns, similarity, name) if field.columns else ()
        unit = _unit(field, clause, shared)
        queries.append(FieldQuery(field, prompt, name, clause, shared, tuple(rivals), unit, within, columns))
    return tuple(queries)


def _name_words(field: Field, prompt: str) -> tuple[str, ...]:
    words = words_of(split_identifier(" ".join(field.path)).lower())
    # A key such as `cad` is a currency's code, unless the prompt uses it as an ordinary word.
    ordinary = {word for word in plain_words(prompt) if word.upper() not in prompt} | {"top", "all"}
    codes = [word.upper() for word in words if word.upper() in currency_codes() and word not in ordinary]
    return tuple(dict.fromkeys([*words, *(word for code in codes for word in spelled_out(code))]))


def align(prompt: str, fields: Sequence[Field], parts: Sequence[str], similarity: Similarity) -> list[int]:
    """The clause that asks for each field: one each, as far as they go, by likeness and by order."""
    names = [(*_name_words(field, prompt), *words_of(field.description)) for field in fields]
    likeness = np.zeros((len(names), len(parts)))
    for column, part in enumerate(parts):
        words = [word for word in words_of(part) if unaccented(word) not in FILLERS]
        for row, name in enumerate(names):
            if name and words:
                best = similarity(name, words).max(axis=1)
                likeness[row, column] = (best.max() + best.mean()) / 2
    apart = np.subtract.outer(np.linspace(0, 1, len(names)), np.linspace(0, 1, len(parts)))
    scores = likeness - _ORDER * abs(apart) * (len(names) > 1)
    if len(parts) > len(names):
        scores -= [_SETTING * (plain_words(part)[0] in _PREPOSITIONS) for part in parts]
    own = scores.argmax(axis=1)
    for row, column in zip(*linear_sum_assignment(scores, maximize=True), strict=True):
        if scores[row, column] > scores[row].max() - 0.5:
            own[row] = column
    return [int(column) for column in own]


def _unit(field: Field, clause: str, shared: str) -> Unit:
    name = split_identifier(field.name)
    said = f"{name} {field.description} {clause}"
    timed = says(f"{said} {shared}", "minutes") or says(said, "duration")
    powers = (power for text in (said, shared) for power, entry in POWERS.items() if says(text, entry))
    return Unit(
        minutes=timed and not says(said, "other_durations"),
        power=next(powers, 0),
        dates=field.kind is Kind.TEXT and says(name, "date"),
        unsigned=says(name, "discount") and not says(name, "number"),
        signed=says(name, "change"),
    )
