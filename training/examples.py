"""Cases as labelled pools of candidates, which hold nothing of the parsed page."""

import hashlib
import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import cases
from benchmarks.cases import Case, equal
from extraction.candidates.document import Document
from extraction.decision import notices
from extraction.decision.lists import assemble
from extraction.query.field_query import FieldQuery, make_queries
from extraction.query.infer_schema import infer_fields
from extraction.ranking.embeddings import Embeddings
from extraction.ranking.places import PageIndex, PageTexts
from extraction.ranking.pools import Pool, Slot, column_pools, value_pool
from extraction.schema import Field, SchemaError, fields_of
from extraction.text import Span
from training import generated, page_requests, written_pages

DATA = Path(__file__).parent / "data"
GENERATED_SITES = 2200
_WITHOUT_SCHEMA = 0.25
WATCHED = ("monitoring", "extraction")
"""The corpus's sets of the pages that users watch."""
REAL = ("public", *WATCHED, "more")
"""The sets of requests on real pages."""
CALIBRATED = (*REAL, "written", "plain", "prompt-only")
"""Generated pages are too like each other to say how far the reader can be trusted."""


@dataclass(frozen=True)
class Example:
    """One field, or one column of a list."""

    case: str
    set: str
    """Besides a case's own: `prompt-only` for it with no schema, and `page-requests`."""
    site: str
    field: str
    pool: Pool
    right: frozenset[int]
    """The numbers of the right values. Empty also when no candidate has the answer."""
    absent: bool
    answer: Any

    @property
    def id(self) -> str:
        return example_id(self.set, self.case, self.field, self.pool.query.field.name)

    @property
    def is_reachable(self) -> bool:
        return self.absent or bool(self.right)


@dataclass(frozen=True)
class PageExamples:
    texts: PageTexts
    examples: list[Example]
    is_notice: bool
    notice_features: np.ndarray | None


def example_id(name: str, case: str, field: str, column: str) -> str:
    return f"{name}/{case}/{field}/{column}"


def real_cases() -> list[Case]:
    real = [case for name in REAL[:-1] for case in cases.corpus(name)]
    real += cases.from_file(DATA / "more_requests.jsonl", "more", cases.CORPUS)
    set_aside = {case.site for case in real if case.is_set_aside}
    real = [case for case in real if case.site not in set_aside]
    written = cases.from_rows(written_pages.cases(DATA.glob("pages/*.txt"), furnished=True), "written")
    return real + written + cases.from_file(DATA / "small_pages.jsonl", "written")


def plain_cases() -> list[Case]:
    return cases.from_rows(written_pages.cases([DATA / "plain_pages.txt"], furnished=False), "plain")


def generated_cases(sites: int = GENERATED_SITES, seed: int = 0) -> list[Case]:
    return cases.from_rows(generated.cases(sites, seed), "generated")


def by_page(every: Sequence[Case]) -> list[list[Case]]:
    pages: dict[Path | str, list[Case]] = defaultdict(list)
    for case in every:
        pages[case.source].append(case)
    return list(pages.values())


def digest(asked: Sequence[Case]) -> str:
    source = asked[0].source
    said = [(case.id, case.prompt, case.schema, case.expected) for case in asked]
    return hashlib.sha256(ascii([source if isinstance(source, str) else "", said]).encode()).hexdigest()[:16]


def describe(
    asked: Sequence[Case], embeddings: Embeddings, clauses: np.ndarray | None = None
) -> PageExamples:
    """The cases are of one page. With the weights of `clause_kinds`, some are also asked with no schema."""
    first = asked[0]
    document, chance = Document(first.page), random.Random(first.id)
    index = PageIndex(document)
    found: list[Example] = []

    def add(
        key: str, name: str, prompt: str, fields: Mapping[Field, list[Any]], removed: Span | None = None
    ) -> None:
        for query in make_queries(prompt, list(fields), embeddings.similarity):
            answers = fields[query.field]
            for pool, right in _labelled(query, answers, index, removed, lenient=name == "prompt-only"):
                absent = None in answers or (bool(query.columns) and not _column(answers[0], pool))
                found.append(
                    Example(key, name, first.site, query.field.name, pool, right, absent, answers[0])
                )

    for case in asked:
        fields = fields_of(case.schema)
        add(case.id, case.set, case.prompt, {field: answers_to(case, field) for field in fields})
        inferred = () if clauses is None else _inferred(case.prompt, clauses)
        alike = len(inferred) == len(fields) and not any(field.columns for field in (*fields, *inferred))
        if alike and case.set != "generated" and chance.random() < _WITHOUT_SCHEMA:
            answers = {new: answers_to(case, field) for new, field in zip(inferred, fields, strict=True)}
            add(case.id, "prompt-only", case.prompt, answers)
    for at, request in enumerate(page_requests.requests(document, chance) if first.set in REAL else ()):
        add(f"{first.id}-{at}", "page-requests", request.prompt, request.answers, request.removed)
    return PageExamples(
        index.page, found, first.expected == "blocked", notices.features(document, embeddings)
    )


def _inferred(prompt: str, clauses: np.ndarray) -> tuple[Field, ...]:
    try:
        return infer_fields(prompt, clauses)
    except SchemaError:
        return ()


def answers_to(case: Case, field: Field) -> list[Any]:
    return [_at(answer, field.path[1:]) for answer in case.answers(field.path[0])]


def _at(value: Any, path: Sequence[str]) -> Any:
    return _at(value.get(path[0]), path[1:]) if path and isinstance(value, dict) else value


def _labelled(
    query: FieldQuery, answers: list[Any], index: PageIndex, removed: Span | None, *, lenient: bool
) -> Iterator[tuple[Pool, frozenset[int]]]:
    if query.columns:
        pools = column_pools(query, index)
        right = _right_columns(query, pools, answers, index.document)
        yield from zip((pool for pool, _ in pools), right, strict=True)
        return
    pool, candidates = value_pool(query, index)
    if removed:
        kept = [at for at, c in enumerate(candidates) if not removed[0] <= c.start < removed[1] or not c.line]
        pool = replace(pool, places=pool.places.only(kept), numbers=pool.numbers[kept])
    # With no schema, 90028 is as good as "90028".
    spelled = {str(answer) for answer in answers if answer is not None} if lenient else ()
    numbered = enumerate(pool.values)
    yield pool, frozenset(at for at, v in numbered if str(v) in spelled or any(equal(v, a) for a in answers))


def _column(records: list[Any], pool: Pool) -> list[Any]:
    return [value for record in records if (value := _at(record, pool.query.field.path)) is not None]


def _right_columns(
    query: FieldQuery, pools: list[tuple[Pool, list[Slot]]], answers: list[Any], document: Document
) -> list[frozenset[int]]:
    """The columns that, put together, give a right list."""
    right: list[set[int]] = [set() for _ in pools]
    for answer in filter(None, answers):
        fitting = []
        for pool, slots in pools:
            wanted = _column(answer, pool)
            has = [all(any(equal(v, w) for v in column) for w in wanted[:4]) for column in pool.values]
            pairs = zip(slots, pool.numbers, strict=True)
            fitting.append([(slot, int(n)) for slot, n in pairs if wanted and has[n]])
        for table in dict.fromkeys(table for found in fitting for (table, _), _ in found):
            own: list[list[tuple[str | None, int]]] = [
                [(name, n) for (held, name), n in found if held is table] or [(None, -1)] for found in fitting
            ]
            for picks in itertools.islice(itertools.product(*own), 60):
                chosen = assemble(query, table, [name for name, _ in picks], document)
                if chosen and equal(chosen.value, answer):
                    for numbers, (_, number) in zip(right, picks, strict=True):
                        numbers.add(number)
    return [frozenset(numbers - {-1}) for numbers in right]
