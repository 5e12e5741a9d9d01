"""Work out the fields that a prompt asks for when no schema names them."""

import itertools
import re
from collections import defaultdict

from extraction.schema import MAX_FIELDS, Field, Kind, SchemaError
from extraction.words import Term, fold, mentions, terms

_BREAK = re.compile(r"[,;:?!¿¡\n](?!\d)|\.(?:\s|\.|$)|…|\s(?:and|y|e|ed|et|und|sowie|&)\s|\s/\s")
_ASIDE = re.compile(r"\([^()]*\)")
_CODE = re.compile(r"\(\s*([A-Z][A-Z0-9]{1,5})\s*\)")
_WITH = re.compile(r"\s(?:with|con|com|avec|mit|samt)\s|:", re.IGNORECASE)
_UNIT = re.compile(
    r"\b(?:in|en|em|into|per|por|par|pro|par_rapport_a|against|frente al|contra el)\s+(?:\w+ de |\w+ of )?$"
)
_EVERY = """
    every each list_the list_all list_of all_the get_all extract_all todas todos cada lista_de lista_las lista_los liste
    listar enumera elenca elenco tutte tutti ogni toutes tous chaque alle jede jeder
"""
_HOW_MANY = "how_many how_much cuanto cuanta quanto quanta quanti quante combien wie_viel wie_viele wieviel"
_WHO = "who quien quem chi wer"
_WHETHER = "whether si_esta si_hay si_es si_tiene se_esta se_ha se_tem se_e s_il si_le si_la ob if_it if_the if_there"
_YES_OR_NO = re.compile(r"^(?:is|are|does|has|can|esta|hay|est ce|est il|est elle|ist|gibt es)\b")
_TEXT = (
    "name code barcode brand model author publisher artist category colour language place address nationality phone "
    "condition difficulty"
).split()
_THINGS = ["item", "work", "team", "player", "city", "country", "currency"]
_QUALIFIERS = (
    "first",
    "second",
    "third",
    "last",
    "latest",
    "current",
    "next",
    "previous",
    "official",
    "new",
    "day",
)
_FAMILIES = ("currency", "country", "metal", "fuel", "weekday", "month", "when", "means", "side", "extreme")


def clauses(prompt: str) -> list[str]:
    """The prompt cut at commas and conjunctions, but not inside brackets."""
    masked = _ASIDE.sub(lambda aside: "_" * len(aside[0]), prompt)
    cuts = [0, *(edge for cut in _BREAK.finditer(masked) for edge in cut.span()), len(prompt)]
    parts = (prompt[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True))
    return [part for part in parts if terms(part)]


def is_unit(term: Term, text: str) -> bool:
    """In "the rate in pesos" the currency is a unit, which pages seldom repeat beside the value."""
    folded = fold(text)
    at = folded.find(term.word.split()[0])
    return (
        (term.of_family("currency") or term.means("unit"))
        and at > 0
        and _UNIT.search(folded[:at]) is not None
    )


def infer_fields(prompt: str) -> tuple[Field, ...]:
    if not clauses(prompt):
        raise SchemaError("The prompt does not say what to extract. Name the values, or give a schema.")
    fields = [_list_field(prompt)] if mentions(prompt, _EVERY) else _plain_fields(prompt)
    if len(fields) > MAX_FIELDS:
        raise SchemaError(
            f"The prompt asks for {len(fields)} values; at most {MAX_FIELDS} can be read at once."
        )
    return tuple(fields)


def _list_field(prompt: str) -> Field:
    subject, *rest = _WITH.split(prompt, maxsplit=1)
    head, *others = clauses(subject) or clauses(prompt)
    words = terms(head)
    noun = next((term for term in words if not mentions(term.word, _EVERY)), words[0])
    columns = [Field((_slug([noun]).removesuffix("s"),), _kind(noun.word))]
    columns += [_clause_field(clause) for clause in others + clauses("".join(rest))]
    if len(columns) == 1:
        return Field((_slug([noun]),), Kind.LIST, columns=(Field((), columns[0].kind),))
    if any(
        column.kind is Kind.TEXT and mentions(column.name, "name nombre nome nom title")
        for column in columns[1:]
    ):
        del columns[0]
    return Field((_slug([noun]),), Kind.LIST, columns=tuple(_distinct(columns)))


def _plain_fields(prompt: str) -> list[Field]:
    parts = clauses(prompt)
    while len(parts) > 1 and _only_sets_the_scene(parts[0], parts[1]):
        del parts[0]
    members = _members(parts)
    if max(map(len, members.values()), default=0) < 2:
        members = {}
    varied = [found for found in members.values() if len(found) > 1]
    in_grid = [part for part in parts if any(_named(part) & set(found) for found in varied)]
    kinds = {_kind(part) for part in in_grid} - {Kind.ANY}
    if len(kinds) > 1:
        in_grid = []
    fields: list[Field] = []
    for part in parts:
        if part not in in_grid:
            fields.append(_clause_field(part))
        elif part is in_grid[0]:
            # "Buying and selling rates of the dollar and the euro" asks for every combination.
            combinations = itertools.product(*(found.values() for found in varied))
            kind = next(iter(kinds), Kind.NUMBER)
            fields += [
                Field(("_".join(words),), kind) for words in itertools.islice(combinations, MAX_FIELDS + 1)
            ]
    return _distinct(fields)


def _only_sets_the_scene(clause: str, following: str) -> bool:
    """True of "Find the Acme X2 mouse" before "give me its price"."""
    names = any(
        term.capitalised or term.word.isdigit() for term in terms(clause[1:])[1:] or terms(clause[1:])
    )
    asks = _kind(clause) is not Kind.ANY and not all(term.of_family(*_FAMILIES) for term in terms(clause))
    return (
        names
        and not asks
        and not _CODE.search(clause)
        and _kind(following) is not Kind.ANY
        and not _named(following)
    )


def _named(clause: str) -> set[str]:
    found = (term for term in terms(clause) if not is_unit(term, clause))
    return {
        key for term in found for key in term.keys if key[1:].partition(":")[0] in _FAMILIES and ":" in key
    }


def _members(parts: list[str]) -> dict[str, dict[str, str]]:
    """For each family, the members that the prompt names, with the word that stands for each in a key."""
    members: dict[str, dict[str, str]] = defaultdict(dict)
    for part in parts:
        for term in terms(part):
            for key in sorted(term.keys & _named(part))[:1]:
                family, _, member = key[1:].partition(":")
                members[family].setdefault(key, member.lower() if family == "currency" else _slug([term]))
    return {family: members[family] for family in _FAMILIES if family in members}


def _clause_field(clause: str) -> Field:
    kind = _kind(clause)
    if code := _CODE.search(clause):
        return Field((code[1].lower(),), kind)
    bare = _ASIDE.sub("", clause)
    words = [term for term in terms(bare) or terms(clause) if not is_unit(term, clause)] or list(
        terms(clause)
    )
    telling = [term for term in words if not term.means(*_QUALIFIERS) and not term.word.isdigit()]
    return Field((_slug((telling or words)[:2]),), kind)


def _kind(clause: str) -> Kind:
    words = terms(_ASIDE.sub("", clause))
    concepts = [term for term in words if any(key.startswith("@") for key in term.keys)]
    measures = [
        term
        for term in concepts
        if not term.means(*_THINGS, *_QUALIFIERS, "updated", "published", "birth")
        and not term.of_family("country", "month", "weekday", "when", "period", "span")
    ]
    if mentions(clause, _HOW_MANY):
        return Kind.NUMBER
    if mentions(clause, _WHETHER) or _YES_OR_NO.match(fold(clause)):
        return Kind.BOOLEAN
    if any(term.means("date") and term.word != "data" for term in words) or (
        words and words[0].means("date")
    ):
        return Kind.DATE
    if mentions(clause, _WHO) or any(
        term.means(*_TEXT) and not term.means("reference") for term in words[:2]
    ):
        return Kind.TEXT
    if any(term.means("stock") for term in measures[:1]):
        return Kind.ANY
    if (
        concepts
        and concepts[0].means(*_THINGS)
        and mentions(clause, "which what que cual qual quale quel quelle welche")
    ):
        return Kind.TEXT if not any(term.means("price", "rate") for term in measures) else Kind.NUMBER
    if measures:
        return Kind.NUMBER
    return Kind.TEXT if any(term.means(*_THINGS) for term in concepts) else Kind.ANY


def _slug(words: list[Term]) -> str:
    return (
        re.sub(r"\W+", "_", "_".join(term.word.replace("%", "percent") for term in words)).strip("_")
        or "value"
    )


def _distinct(fields: list[Field]) -> list[Field]:
    seen: dict[str, int] = defaultdict(int)
    renamed = []
    for field in fields:
        seen[field.name] += 1
        suffix = f"_{seen[field.name]}" if seen[field.name] > 1 else ""
        renamed.append(Field((field.name + suffix,), field.kind))
    return renamed
