"""Settle a reading's date in force, from its recipe or afresh, and keep the place in the recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from extraction.candidates.candidate import Candidate
from extraction.checks import Request
from extraction.chosen import Chosen, ChosenList, ChosenValue, FieldDecision
from extraction.recipes import rows
from extraction.recipes.format import FieldRecipe, Layout
from extraction.recipes.in_force import CLEARED, UNITS, dates_in, find_date, learn_date, replay_date
from extraction.recipes.learning import with_layout
from extraction.recipes.survey import Survey
from extraction.schema import Field

_NEAR, _ALTERNATIVES = 1500, 5


@dataclass(frozen=True)
class Dating:
    decision: FieldDecision
    step: FieldRecipe | None


def date_reading(
    decisions: Mapping[Field, FieldDecision],
    prompt: str,
    known: FieldRecipe | None,
    survey: Survey,
    *,
    search: bool,
) -> Dating:
    """Without `search`, a recipe that has no date stays without."""
    figures = _figures(decisions)

    def sought() -> ChosenValue | None:
        is_latest = _is_latest(decisions, survey) and _follows_the_series(decisions, prompt, survey)
        return find_date(figures, is_latest, survey)

    if known is None:
        found = sought() if search else None
        return (
            taught_date(found, decisions, None, survey, "")
            if found
            else _dating(None, "", None, figures, survey)
        )
    outcome = replay_date(known, survey)
    if not outcome.change:
        return _dating(outcome.choice, "", known, figures, survey)
    if found := None if known.taught else sought():
        return taught_date(found, decisions, known, survey, "")
    if not survey.is_same_page and outcome.choice is None:
        return _dating(None, "", None, figures, survey)
    return _dating(outcome.choice, outcome.change, known, figures, survey)


def taught_date(
    choice: ChosenValue | None,
    decisions: Mapping[Field, FieldDecision],
    known: FieldRecipe | None,
    survey: Survey,
    taught: str,
) -> Dating:
    """A correction forgets the places known so far; one with no date forgets them for good."""
    figures = _figures(decisions)
    if choice is None and taught == "corrected":
        return _dating(None, "", CLEARED, figures, survey)
    old = known.layouts if known and taught != "corrected" else []
    layout = learn_date(choice, _is_latest(decisions, survey), survey) if choice else Layout()
    layout = replace(layout, accepted=["ambiguous"]) if choice and choice.candidate.ambiguity else layout
    step = FieldRecipe(
        UNITS, with_layout(old, layout, survey), taught=taught if taught == "corrected" else ""
    )
    return _dating(choice, "", step, figures, survey)


def _figures(decisions: Mapping[Field, FieldDecision]) -> list[Candidate]:
    choices = (decision.choice for decision in decisions.values() if decision.choice)
    cells = (c.rows[0].cells if isinstance(c, ChosenList) else c.cells for c in choices)
    return [cell for found in cells for cell in found if cell.number and cell.line]


def _is_latest(decisions: Mapping[Field, FieldDecision], survey: Survey) -> bool:
    if any(isinstance(decision.choice, ChosenList) for decision in decisions.values()):
        return False
    records = [survey.listed_in(figure) for figure in _figures(decisions)]
    return all(r and {"latest", "timeline"} <= survey.row_order.of_record(r) for r in records)


def _follows_the_series(decisions: Mapping[Field, FieldDecision], prompt: str, survey: Survey) -> bool:
    """A row that was asked for by its name or its date is the newest only by chance, and only today."""
    chosen = {field: decision.choice.candidate for field, decision in decisions.items() if decision.choice}
    return all(
        rows.choose_row(own, Request(field, prompt), [c for c in chosen.values() if c is not own], survey)[1]
        for field, own in chosen.items()
        if own.number and own.line
    )


def _dating(
    choice: Chosen | None, doubt: str, step: FieldRecipe | None, figures: Sequence[Candidate], survey: Survey
) -> Dating:
    start = figures[0].start if figures else 0
    near = dates_in((max(0, start - _NEAR), start + _NEAR), survey) if figures else []
    near.sort(key=lambda day: abs(day.start - start))
    others = [
        ChosenValue(str(day.value), day) for day in near if not choice or day.start != choice.candidate.start
    ]
    alternatives = tuple((other, 0.0) for other in others[:_ALTERNATIVES])
    return Dating(FieldDecision(choice, 0.5 if doubt else 0.99, doubt, alternatives), step)
