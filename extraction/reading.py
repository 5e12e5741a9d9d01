"""A first reading: shortlist each field's values, rerank, compress, ask the model where unsure, decide."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from extraction.candidates.document import Document
from extraction.candidates.row_selection import Selection
from extraction.chosen import ChosenList, FieldDecision, FirstReading
from extraction.decision import notices, superlatives, voting, weights
from extraction.decision.contradictions import contradiction
from extraction.decision.decide import decide, value_odds
from extraction.decision.lists import column_doubt, list_doubt, list_odds
from extraction.decision.weighing import Weighed, side_by_side
from extraction.llm.base import Model
from extraction.llm.vote import ask
from extraction.query.field_query import FieldQuery, make_queries
from extraction.query.row_filter import rows_asked
from extraction.ranking.matching import PageWords
from extraction.ranking.places import PageIndex
from extraction.ranking.pools import column_pools, value_pool
from extraction.ranking.shortlist import rank
from extraction.schema import Field


def read(
    document: Document, prompt: str, fields: Sequence[Field], open_model: Callable[[], Model | None]
) -> FirstReading:
    """Decide on every field. `open_model` is called only if there is something to ask."""
    start = time.perf_counter()
    reading = _Reading(document, prompt, fields)
    compressed = time.perf_counter()
    reading.rerank()
    if notice := reading.notice():
        return FirstReading({}, blocked=notice)
    unsure = reading.unsure()
    model = open_model() if unsure else None
    shown = reading.ask(model, unsure) if model else reading.excerpt(None)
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
    column = _Reading(document, query.prompt, [superlatives.as_list(query.field)])
    column.rerank()
    return superlatives.pick(asked, query.field, column.decide(column.queries[0]), document)


def compressed_text(document: Document, prompt: str, fields: Sequence[Field], max_chars: int | None) -> str:
    """The text that the model would read, if it were asked about every field."""
    reading = _Reading(document, prompt, fields)
    reading.rerank()
    return reading.excerpt(max_chars)


class _Reading:
    """A list's columns are weighed like fields of their own, and joined at the end."""

    def __init__(self, document: Document, prompt: str, fields: Sequence[Field]) -> None:
        self._document, self._prompt, self._weights = document, prompt, weights.load()
        self._chances: dict[FieldQuery, np.ndarray] = {}
        self._bars: dict[FieldQuery, float] = {}
        embeddings, index = self._weights.embeddings, PageIndex(document)
        self.queries = make_queries(prompt, fields, embeddings.similarity)
        values = [value_pool(query, index) for query in self.queries if not query.columns]
        columns = [pair for query in self.queries if query.columns for pair in column_pools(query, index)]
        self._candidates = {pool.query: candidates for pool, candidates in values}
        self._slots = {pool.query: slots for pool, slots in columns}
        words = PageWords(index.page, embeddings)
        self._weighed: dict[FieldQuery, Weighed] = {}
        for pool in [pool for pool, _ in values] + [pool for pool, _ in columns]:
            matches = words.match(pool.query, pool.places)
            ranking = rank(self._weights.networks, matches, pool.numbers)
            self._weighed[pool.query] = Weighed.of(pool, matches, ranking, embeddings)

    def excerpt(self, max_chars: int | None, queries: Sequence[FieldQuery] = ()) -> str:
        fields = [(self._weighed[query], self._chances[query]) for query in queries or self._weighed]
        return voting.shown(fields, max_chars)

    def rerank(self) -> None:
        encoder, calibration = self._weights.encoder, self._weights.calibration
        fields = [weighed.reranked(encoder) if encoder else weighed for weighed in self._weighed.values()]
        for weighed in side_by_side(fields, calibration):
            self._weighed[weighed.pool.query] = weighed
            self._chances[weighed.pool.query] = calibration.chances(weighed.opinions)
            self._bars[weighed.pool.query] = calibration.bar

    def notice(self) -> str:
        """Why this is a block, login or consent page. A page that surely has a value must be surely one."""
        learned = self._weights
        if learned.notice is None:
            return ""
        best = max((chances[:-1].max(initial=0) for chances in self._chances.values()), default=0)
        has_a_value = best >= learned.calibration.bar
        return notices.recognise(self._document, learned.embeddings, learned.notice, strict=has_a_value)

    def unsure(self) -> list[FieldQuery]:
        return [query for query, chances in self._chances.items() if voting.is_unsure(chances)]

    def ask(self, model: Model, queries: Sequence[FieldQuery]) -> str:
        """Gives the text that the model read."""
        shown, say = self.excerpt(None, queries), self._weights.vote_weights(model)
        ballots = [self._weighed[query].ballot for query in queries]
        for query, votes in zip(queries, ask(model, self._prompt, shown, ballots), strict=True):
            if votes is not None:
                before = self._chances[query]
                self._chances[query] = after = voting.after_votes(before, votes, say)
                self._bars[query] = voting.bar_after(before, after, self._bars[query])
        return shown

    def decide(self, query: FieldQuery) -> FieldDecision:
        parts = query.columns or (query,)
        bar = max(self._bars[part] for part in parts)
        weighed = [self._weighed[part] for part in parts]
        chances = [self._chances[part] for part in parts]
        units = tuple(part.unit for part in parts)
        if not query.columns:
            odds = value_odds(weighed[0], chances[0], self._candidates[query])
            decision = decide(odds, bar)
            doubt = contradiction(query, decision.choice.candidate, self._document) if decision.choice else ""
            return replace(decision, doubt=doubt or decision.doubt, units=units)
        columns = list(zip(weighed, chances, (self._slots[part] for part in parts), strict=True))
        decision = decide(list_odds(query, columns, self._document), bar)
        if not isinstance(chosen := decision.choice, ChosenList):
            return replace(decision, units=units, selection=Selection(*rows_asked(query)))
        doubt = list_doubt(query, chosen, self._document) or decision.doubt or column_doubt(weighed, chances)
        return replace(decision, doubt=doubt, units=units, selection=chosen.selection)
