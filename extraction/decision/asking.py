"""Put the unsure fields to a language model: on an excerpt of the page, and then on its labelled values.

A small model's mistakes depend much on how a text is laid out, so two votes say more than one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from extraction.candidates.candidate import Candidate
from extraction.candidates.document import Document
from extraction.compression.excerpt import Excerpt, room_for
from extraction.compression.labelled_values import labelled_values
from extraction.decision import voting
from extraction.decision.weighing import Weighed
from extraction.llm.base import Model
from extraction.llm.vote import Ballot, ask, spellings
from extraction.query.grammar import content_words
from extraction.ranking.places import Zone
from extraction.ranking.shortlist import RankedValue

_FEWEST, _MOST, _UNLIKELY = 4, 6, 0.01
_OTHERS, _POINTED_AT = 80, 0.25


@dataclass
class Standing:
    """How a field, or a column of a list, stands so far."""

    weighed: Weighed
    shown_by: Sequence[Sequence[Candidate]]
    """For each place, its candidate; for a column, its first few."""
    chances: np.ndarray
    votes: list[np.ndarray | None] = field(default_factory=list)

    def likeliest(self) -> list[RankedValue]:
        """The time of a vote goes on reading, so choices that no vote could save are left out."""
        order = np.argsort(-self.chances[:-1], kind="stable")[:_MOST]
        kept = (at for turn, at in enumerate(order) if turn < _FEWEST or self.chances[at] > _UNLIKELY)
        return [self.weighed.choices[at] for at in kept]

    def ballot(self, others: Sequence[RankedValue] = ()) -> Ballot:
        pool = self.weighed.pool
        choices = [*self.weighed.choices, *others]
        spelled = [spellings(pool.values[c.value], pool.places.text(c.place, Zone.VALUE)) for c in choices]
        return Ballot(pool.query, spelled, len(others))

    def others_in(self, excerpt: Excerpt) -> list[RankedValue]:
        """The values that the excerpt shows, and the shortlist lacks."""
        pool, found = self.weighed.pool, {choice.value: choice for choice in self.weighed.choices}
        for place, value in enumerate(pool.numbers.tolist() if not pool.query.within else ()):
            if value not in found and excerpt.shows(self.shown_by[place][0]):
                found[value] = RankedValue(value, place, 0.0)
        return list(found.values())[len(self.weighed.choices) :][:_OTHERS]

    def count(self, votes: np.ndarray | None, others: Sequence[RankedValue], say: Sequence[float]) -> None:
        """Of `others`, the one with most votes joins the choices, if it has enough."""
        if votes is not None:
            listed = len(self.weighed.choices)
            outside, votes = votes[listed:-1], np.append(votes[:listed], votes[-1])
            if outside.max(initial=0) > _POINTED_AT and any(say):
                self.weighed = replace(
                    self.weighed, choices=[*self.weighed.choices, others[int(outside.argmax())]]
                )
                self.chances = voting.with_another_choice(self.chances)
                votes = np.insert(votes, -1, outside.max())
            self.chances = voting.after_votes(self.chances, votes, say)
        self.votes.append(votes)


def excerpt_of(document: Document, fields: Sequence[Standing], max_chars: int | None = None) -> Excerpt:
    """Every field's best value goes in before any second best. Those that K-Means brought come last."""
    asked = {word for one in fields for word in content_words(one.weighed.pool.query.prompt)}
    excerpt = Excerpt(document, asked, max_chars or room_for(len(fields)))
    turns = [
        (turn, one.shown_by[choice.place if choice.shown_at is None else choice.shown_at])
        for one in fields
        for turn, choice in enumerate([*one.likeliest(), *one.weighed.from_other_parts])
    ]
    for _, candidates in sorted(turns, key=lambda turn: turn[0]):
        for candidate in candidates:
            excerpt.add(candidate)
    return excerpt


def consult(model: Model, say: Sequence[Sequence[float]], document: Document, fields: list[Standing]) -> str:
    """Updates the fields by the model's votes, and gives the excerpt that it read."""
    excerpt = excerpt_of(document, fields)
    others = [one.others_in(excerpt) for one in fields]
    ballots = [one.ballot(own) for one, own in zip(fields, others, strict=True)]
    for one, votes, own in zip(fields, ask(model, excerpt.text, ballots, restated=True), others, strict=True):
        one.count(votes, own, say[0])
    if fields := [one for one in fields if voting.is_unsure(one.chances)]:
        text = labelled_values([(one.weighed.pool, [c.place for c in one.likeliest()]) for one in fields])
        for one, votes in zip(fields, ask(model, text, [one.ballot() for one in fields]), strict=True):
            one.count(votes, (), say[1])
    return excerpt.text
