"""A first reading: shortlist each field's values, rerank, compress, ask the model where unsure, decide."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from extraction.candidates.candidate import Candidate
from extraction.candidates.document import Document
from extraction.candidates.row_selection import Selection
from extraction.chosen import ChosenList, FieldDecision, FirstReading
from extraction.decision import notices, superlatives, voting, weights
from extraction.decision.asking import Standing, consult, excerpt_of
from extraction.decision.contradictions import contradiction, unnamed_side
from extraction.decision.decide import decide, value_odds
from extraction.decision.lists import column_doubt, list_doubt, list_odds
from extraction.decision.weighing import Weighed, side_by_side
from extraction.llm.base import Model
from extraction.query.field_query import FieldQuery, make_queries
from extraction.query.row_filter import rows_asked
from extraction.ranking.matching import PageWords
from extraction.ranking.places import PageIndex
from extraction.ranking.pools import column_pools, value_pool
from extraction.ranking.shortlist import rank
from extraction.schema import Field

_ROWS_SHOWN = 2
_REAL_RIVAL = 0.002


def read(
    document: Document, prompt: str, fields: Sequence[Field], open_model: Callable[[], Model | None]
) -> FirstReading:
    """Decide on every field. `open_model` is called only if there is something to ask."""
    start = time.perf_counter()
    reading = Reading(document, prompt, fields, weights.load())
    compressed = time.perf_counter()
    reading.rerank()
    if notice := reading.notice():
        return FirstReading({}, blocked=notice)
    model = open_model() if reading.unsure() else None
    shown = reading.ask(model) if model else reading.excerpt(None)
    decisions = {query.field: reading.decide(query) for query in reading.queries}
    for query in reading.queries:
        if asked := superlatives.superlative(query):
            compared = _by_superlative(asked, query, document)
            decisions[query.field] = superlatives.settle(asked, decisions[query.field], compared)
    seconds = {"compress": compressed - start, "extract": time.perf_counter() - compressed}
    return FirstReading(
        decisions, model.name if model else None, bool(model and model.fell_back), shown, seconds
    )


def _by_superlative(
    asked: superlatives.Superlative, query: FieldQuery, document: Document
) -> FieldDecision | None:
    column = Reading(document, query.prompt, [superlatives.as_list(query.field)], weights.load())
    column.rerank()
    return superlatives.pick(asked, query.field, column.decide(column.queries[0]), document)


def compressed_text(document: Document, prompt: str, fields: Sequence[Field], max_chars: int | None) -> str:
    """The text that the model would read, if it were asked about every field."""
    reading = Reading(document, prompt, fields, weights.load())
    reading.rerank()
    return reading.excerpt(max_chars)


class Reading:
    """A list's columns are weighed like fields of their own, and joined at the end."""

    def __init__(
        self, document: Document, prompt: str, fields: Sequence[Field], learned: weights.Weights
    ) -> None:
        self._document, self._weights = document, learned
        self._standings: dict[FieldQuery, Standing] = {}
        self._unaided: dict[FieldQuery, np.ndarray] = {}
        embeddings, index = learned.embeddings, PageIndex(document)
        self.queries = make_queries(prompt, fields, embeddings.similarity)
        values = [value_pool(query, index) for query in self.queries if not query.columns]
        columns = [pair for query in self.queries if query.columns for pair in column_pools(query, index)]
        self._candidates = {pool.query: candidates for pool, candidates in values}
        self._slots = {pool.query: slots for pool, slots in columns}
        words = PageWords(index.page, embeddings)
        self._ranked: list[Weighed] = []
        for pool in [pool for pool, _ in values] + [pool for pool, _ in columns]:
            matches = words.match(pool.query, pool.places)
            self._ranked.append(
                Weighed.of(pool, matches, rank(learned.networks, matches, pool.numbers), embeddings)
            )

    def excerpt(self, max_chars: int | None) -> str:
        return excerpt_of(self._document, list(self._standings.values()), max_chars).text

    def rerank(self) -> None:
        encoder, calibration = self._weights.encoder, self._weights.calibration
        fields = [weighed.reranked(encoder) if encoder else weighed for weighed in self._ranked]
        for weighed in side_by_side(fields, calibration):
            query = weighed.pool.query
            self._unaided[query] = calibration.chances(weighed.opinions)
            self._standings[query] = Standing(weighed, self._shown_by(query), self._unaided[query])

    def _shown_by(self, query: FieldQuery) -> list[list[Candidate]]:
        if query in self._candidates:
            return [[candidate] for candidate in self._candidates[query]]
        columns = (table.columns[query.field][slot] for table, slot in self._slots[query])
        return [list(islice(filter(None, column), _ROWS_SHOWN)) for column in columns]

    def notice(self) -> str:
        """Why this is a block, login or consent page. A page that surely has a value must be surely one."""
        learned = self._weights
        if learned.notice is None:
            return ""
        best = max((chances[:-1].max(initial=0) for chances in self._unaided.values()), default=0)
        has_a_value = best >= learned.calibration.bar
        return notices.recognise(self._document, learned.embeddings, learned.notice, strict=has_a_value)

    def unsure(self) -> list[Standing]:
        return [one for one in self._standings.values() if voting.is_unsure(one.chances)]

    def ask(self, model: Model) -> str:
        """Gives the excerpt that the model read."""
        return consult(model, self._weights.vote_weights(model), self._document, self.unsure())

    def _bar(self, query: FieldQuery) -> float:
        one, bar = self._standings[query], self._weights.calibration.bar
        return voting.bar_after(self._unaided[query], one.chances, bar) if one.votes else bar

    def _doubt(self, query: FieldQuery, decision: FieldDecision) -> str:
        if not decision.choice:
            return decision.doubt
        chosen = decision.choice.candidate
        rivals = [other.candidate for other, chance in decision.alternatives if chance > _REAL_RIVAL]
        doubt = contradiction(query, chosen, self._document) or decision.doubt
        return doubt or unnamed_side(query, chosen, rivals)

    def decide(self, query: FieldQuery) -> FieldDecision:
        parts = query.columns or (query,)
        bar = max(map(self._bar, parts))
        weighed = [self._standings[part].weighed for part in parts]
        chances = [self._standings[part].chances for part in parts]
        units = tuple(part.unit for part in parts)
        if not query.columns:
            odds = value_odds(weighed[0], chances[0], self._candidates[query])
            decision = decide(odds, bar)
            return replace(decision, doubt=self._doubt(query, decision), units=units)
        columns = list(zip(weighed, chances, (self._slots[part] for part in parts), strict=True))
        decision = decide(list_odds(query, columns, self._document), bar)
        if not isinstance(chosen := decision.choice, ChosenList):
            return replace(decision, units=units, selection=Selection(*rows_asked(query)))
        doubt = list_doubt(query, chosen, self._document) or decision.doubt or column_doubt(weighed, chances)
        return replace(decision, doubt=doubt, units=units, selection=chosen.selection)
