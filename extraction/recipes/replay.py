"""Read a page by a recipe, and say for each field how the page differs from what was accepted."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from extraction.candidates.candidate import Candidate
from extraction.candidates.coerce import same
from extraction.checks import Request
from extraction.checks.values import is_placeholder
from extraction.chosen import Chosen, FieldDecision
from extraction.recipes import disputes
from extraction.recipes.absence import replay_absence
from extraction.recipes.format import FieldRecipe, Recipe
from extraction.recipes.lists import replay_list
from extraction.recipes.outcome import Outcome
from extraction.recipes.subject import change_of_subject, subject_of
from extraction.recipes.survey import Survey
from extraction.recipes.values import replay_value
from extraction.schema import Field, fields_of, same_shape

CONFIDENCE, CONFIDENCE_OF_NULL = 0.99, 0.9
_ORDINARY_MOVE = 0.25


@dataclass(frozen=True)
class Replay:
    recipe: Recipe
    outcomes: Mapping[Field, Outcome]
    subject: str
    """How the page's subject has changed, if it has."""
    is_same_page: bool

    @property
    def misfit(self) -> str:
        """Why the recipe alone cannot read the page. Empty if it can."""
        changes = [f"{field.name}: {found.change}" for field, found in self.outcomes.items() if found.change]
        unproven = [f.name for f, found in self.outcomes.items() if found.layout and found.layout.unproven]
        notes = [f"{name}: the recipe is of format 1, which left it to the ranker" for name in unproven]
        return self.subject or "; ".join(changes or notes)

    @property
    def is_lost(self) -> bool:
        """Whether it is the same page, and all that is wrong is that places are gone, as after a redesign."""
        changed = [outcome for outcome in self.outcomes.values() if outcome.change]
        return bool(changed) and not self.subject and not any(outcome.is_there for outcome in changed)

    @property
    def is_foreign(self) -> bool:
        """Whether it is another page, with none of the recipe's places."""
        return not self.is_same_page and all(outcome.choice is None for outcome in self.outcomes.values())

    def keeps_the_units_of(self, own: "Replay") -> bool:
        """Whether a sibling's places give what the page's own recipe read, in the same units and row."""
        for field, outcome in own.outcomes.items():
            lent = self.outcomes.get(field, Outcome())
            if not outcome.change and not same(self.decision(field).value, own.decision(field).value):
                return False
            if outcome.change and not (lent.choice and lent.layout and outcome.layout):
                return False
            then, now = (o.layout.identity.aspects if o.layout else {} for o in (outcome, lent))
            if any(then.get(name) != now.get(name) for name in ("sign", "units", "scale", "row")):
                return False
        return True

    def accepted(self, field: Field) -> list[str]:
        """The codes of the flaws that a person has accepted at the field's place, or that its past clears."""
        outcome = self.outcomes.get(field)
        if outcome is None or outcome.layout is None:
            return []
        # A count that grows must pass through 99,999.
        number, size = outcome.choice and outcome.choice.candidate.number, outcome.layout.size
        is_near = number and not field.columns and abs(float(number.value) - size) < _ORDINARY_MOVE * size
        return [*outcome.layout.accepted, *["sentinel"] * bool(is_near)]

    def decision(self, field: Field) -> FieldDecision:
        choice, step = self.outcomes[field].choice, self.recipe.steps[field.name]
        confidence = CONFIDENCE if choice else CONFIDENCE_OF_NULL
        return FieldDecision(choice, confidence, units=tuple(step.units), selection=step.selection)


def replay(
    recipe: Recipe, fields: Sequence[Field], prompt: str, survey: Survey, *, same_subject: bool
) -> Replay:
    """`same_subject` says that the page must be about the same thing, whatever URL it was requested at."""
    change = settle_subject(recipe, survey, same_subject=same_subject)
    steps = {field: recipe.steps[field.name] for field in fields}
    outcomes = {field: _present(field, step, survey) for field, step in steps.items()}
    others = places_of(outcome.choice for outcome in outcomes.values())
    for field, step in steps.items():
        absent = [layout for layout in step.layouts if layout.locator is None]
        choice = outcomes[field].choice
        is_blank = choice and not field.columns and is_placeholder(choice.candidate)
        if absent and (is_blank or not outcomes[field].is_there):
            request = Request(field, prompt)
            tried = [
                Outcome(layout=layout)
                if layout.unproven
                else replay_absence(request, step.units[0], layout, others, survey)
                for layout in absent
            ]
            outcomes[field] = next((outcome for outcome in tried if not outcome.change), tried[0])
    return Replay(recipe, outcomes, change, survey.is_same_page)


def settle_subject(recipe: Recipe, survey: Survey, *, same_subject: bool) -> str:
    """Decide whether this is the recipe's own page or a sibling; for its own, say how the subject changed."""
    now = subject_of(survey)
    own = [s for s in recipe.subjects if same_subject or (now.requested and s.requested == now.requested)]
    if own:
        survey.is_same_page = True
        return change_of_subject(own, now)
    # Where a URL is missing, the page itself must show that it is the same.
    unplaced = [subject for subject in recipe.subjects if not (subject.requested and now.requested)]
    survey.is_same_page = (bool(unplaced) and not change_of_subject(unplaced, now)) or (
        same_subject and not recipe.subjects
    )
    return ""


def _present(field: Field, step: FieldRecipe, survey: Survey) -> Outcome:
    """The first layout that fits; else the first whose place is there."""
    tried = []
    for layout in (layout for layout in step.layouts if layout.locator):
        if field.columns:
            tried.append(replay_list(field, step, layout, survey))
        else:
            tried.append(replay_value(field, step.units[0], layout, survey))
        if layout.disputed:
            tried[-1] = replace(tried[-1], change=disputes.REASON, is_guess=False)
        if not tried[-1].change:
            return tried[-1]
    lost = tried[0] if tried else Outcome(change="the recipe has no way to find it")
    return next((outcome for outcome in tried if outcome.choice), replace(lost, choice=None))


def unchanged(fields: Sequence[Field], recipe: Recipe) -> list[Field]:
    """The fields that the recipe has too, with the same definition."""
    known = {field.name: field for field in fields_of(recipe.schema)}
    return [field for field in fields if field.name in known and same_shape([field], [known[field.name]])]


def places_of(choices: Iterable[Chosen | None]) -> list[Candidate]:
    return [choice.candidate for choice in choices if choice]
