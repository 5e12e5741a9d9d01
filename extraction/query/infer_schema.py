"""Work out the fields that a prompt asks for when no schema names them: one for each of its clauses."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from extraction.query import clause_kinds
from extraction.query.grammar import (
    ASIDE,
    COUNTS,
    WORDS,
    clauses,
    content_words,
    currencies_in,
    currency_codes,
    says,
)
from extraction.schema import MAX_FIELDS, Field, Kind, SchemaError
from extraction.text.strings import fold, plain_words

_CODE = re.compile(r"\(\s*([A-Z][A-Z0-9]{1,5})\s*\)")
_WITH = re.compile(r"\s(?:with|con|com|avec|mit|samt)\s|:", re.IGNORECASE)
_BEFORE_A_UNIT = frozenset(["in", "en", "em", "into", "per", "por", "par", "pro", "against"])
_COUNT = rf"(?:[2-9]|[1-9]\d|{'|'.join(COUNTS)})"
_SEVERAL = re.compile(
    rf"\b(?:top|first|primer[oa]s|primeir[oa]s|ersten) {_COUNT}\b"
    rf"|\b{_COUNT} (?:primer[oa]s|primeir[oa]s|premier)"
)
_CROSSED = {
    word: (family, member)
    for family, members in WORDS["crossed"].items()
    for member, words in members.items()
    for word in words.split()
}

Members = dict[tuple[str, str], str]
"""By family and member, the word that stands for it in a key."""


def infer_fields(prompt: str, weights: np.ndarray | None = None) -> tuple[Field, ...]:
    """Training gives `weights` for `clause_kinds`, in place of the shipped ones."""
    parts = clauses(prompt)
    if not parts:
        raise SchemaError("The prompt does not say what to extract. Name the values, or give a schema.")
    fields = (
        [_list_field(prompt, weights)] if _asks_for_all(parts[0]) else _plain_fields(prompt, parts, weights)
    )
    if len(fields) > MAX_FIELDS:
        raise SchemaError(
            f"The prompt asks for more than {MAX_FIELDS} values, the most that can be read at once."
        )
    return tuple(fields)


def _asks_for_all(clause: str) -> bool:
    return bool(says(clause, "every") or _SEVERAL.search(fold(clause))) and not says(clause, "not_a_list")


def _list_field(prompt: str, weights: np.ndarray | None) -> Field:
    subject, *rest = _WITH.split(prompt, maxsplit=1)
    head, *others = clauses(subject) or clauses(prompt)
    nouns = [w for w in _key_words(head) if not (says(w, "every") or w.isdigit() or w in (*COUNTS, "top"))]
    name = _slug(nouns[:1])
    columns = [_clause_field(part, _kind(part, weights), weights) for part in others + clauses("".join(rest))]
    if not columns:
        kind = Kind.NUMBER if says(name, "number") or says(name, "numbers") else Kind.TEXT
        return Field((name,), Kind.LIST, columns=(Field((), kind),))
    if not any(column.kind is Kind.TEXT for column in columns):
        columns.insert(0, Field((name.removesuffix("s"),), _kind(name, weights)))
    return Field((name,), Kind.LIST, columns=tuple(_distinct(columns)))


def _plain_fields(prompt: str, parts: list[str], weights: np.ndarray | None) -> list[Field]:
    asked = clause_kinds.kinds(prompt, parts, weights)
    pairs = [(part, kind) for part, kind in zip(parts, asked, strict=True) if kind]
    pairs = [pair for pair in pairs if not _only_a_unit(pair[0])] or pairs
    parts, kinds = [part for part, _ in pairs], dict(pairs)
    families = _varied_families(parts)
    crossed = [part for part in parts if any(_members(part).keys() & members for members in families)]
    if {kinds[part] for part in crossed} - {Kind.ANY, Kind.NUMBER}:
        crossed = []
    fields: list[Field] = []
    for part in parts:
        if part not in crossed:
            fields.append(_clause_field(part, kinds[part], weights))
        elif part is crossed[0]:
            fields += [Field(("_".join(words),), Kind.NUMBER) for words in _combinations(crossed, families)]
    return _distinct(fields)


def _only_a_unit(clause: str) -> bool:
    words = plain_words(clause)
    return words[0] in ("in", "en", "em") and len(words) < 4 and not re.search(r"\s[A-Z][a-z]", clause)


def _members(clause: str) -> Members:
    """The currencies and other crossed words that a clause names, but for the unit of "in pesos"."""
    words = plain_words(clause)
    coded = [(at, at + 1, w.upper()) for at, w in enumerate(words) if _is_code(w.upper(), clause)]
    found: Members = {
        ("currency", code): code.lower()
        for start, _, code in sorted(currencies_in(words) + coded)
        if not start or words[start - 1] not in _BEFORE_A_UNIT
    }
    for word in words:
        if member := _CROSSED.get(word) or _CROSSED.get(word.removesuffix("s")):
            found.setdefault(member, word)
    return found


def _is_code(word: str, clause: str) -> bool:
    return word in currency_codes() and word in clause


def _varied_families(parts: list[str]) -> list[Members]:
    """The families of which different clauses name different members."""
    named: dict[str, Members] = defaultdict(dict)
    mentioned: Counter[str] = Counter()
    for members in map(_members, parts):
        mentioned.update({family for family, _ in members})
        for key, word in members.items():
            named[key[0]].setdefault(key, word)
    order = ("currency", *WORDS["crossed"])
    return [named[family] for family in order if len(named[family]) > 1 and mentioned[family] > 1]


def _combinations(parts: list[str], families: list[Members]) -> list[tuple[str, ...]]:
    """All four of "buy and sell of the dollar and the euro", but only the pairs if each clause has one."""
    own = [
        [[word for key, word in members.items() if key in _members(part)] for members in families]
        for part in parts
    ]
    if all(len(words) == 1 for row in own for words in row):
        return list(dict.fromkeys(tuple(words[0] for words in row) for row in own))
    product = itertools.product(*(members.values() for members in families))
    return list(itertools.islice(product, MAX_FIELDS + 1))


def _clause_field(clause: str, kind: Kind, weights: np.ndarray | None) -> Field:
    bare = ASIDE.sub("", clause)
    if re.search(r"\b(?:list of|lista de|liste des|elenco de)", fold(bare)) and _asks_for_all(bare):
        return _list_field(bare, weights)
    words = _key_words(bare) or content_words(clause)
    if says(bare, "numbers") and not says(bare, "number"):
        return Field((_slug(words[:2]),), Kind.LIST, columns=(Field((), Kind.INTEGER),))
    if kind is Kind.BOOLEAN and len(words) == 1 and plain_words(bare)[-2:-1] in (["in"], ["en"], ["em"]):
        words = plain_words(bare)[-2:]  # in_stock
    code = _CODE.search(clause)
    return Field((code[1].lower() if code else _slug(words[:4]),), kind)


def _key_words(clause: str) -> list[str]:
    """A clause's subject, and whatever tells it from its neighbours."""
    words = plain_words(clause)
    units = {
        word
        for start, end, _ in currencies_in(words)
        if start and words[start - 1] in _BEFORE_A_UNIT
        for word in words[start:end]
    }
    content = [word for word in content_words(clause) if word not in units]
    return [word for word in content if not says(word, "qualifiers")] or content


def _kind(clause: str, weights: np.ndarray | None) -> Kind:
    [kind] = clause_kinds.kinds(clause, [clause], weights)
    return kind or Kind.ANY


def _slug(words: Sequence[str]) -> str:
    return re.sub(r"\W+", "_", "_".join(words).replace("%", "percent")).strip("_") or "value"


def _distinct(fields: list[Field]) -> list[Field]:
    seen: Counter[str] = Counter()
    renamed = []
    for field in fields:
        seen[field.name] += 1
        suffix = f"_{seen[field.name]}" if seen[field.name] > 1 else ""
        renamed.append(replace(field, path=(field.name + suffix,)))
    return renamed
