"""Hold a fresh reading against what a recipe knows. The reader proposes; only the old identity publishes."""

from collections.abc import Mapping
from dataclasses import replace

from extraction.candidates.candidate import Candidate
from extraction.candidates.coerce import same
from extraction.chosen import Chosen, ChosenList, FieldDecision
from extraction.recipes import rows
from extraction.recipes.absence import trace
from extraction.recipes.comparison import NAMES
from extraction.recipes.format import FieldRecipe, Layout, Locator
from extraction.recipes.lists import judge_list
from extraction.recipes.locators import TRAITS
from extraction.recipes.masking import YEAR, stems
from extraction.recipes.outcome import Outcome
from extraction.recipes.replay import Replay
from extraction.recipes.survey import Survey, paths
from extraction.recipes.values import judge
from extraction.recipes.wording import has_true_label, label_of
from extraction.schema import Field, Kind

_HELD = 0.5
_ALTERNATIVES = 5


def reconcile(
    fresh: Mapping[Field, FieldDecision], replayed: Replay, survey: Survey, *, edited: bool
) -> dict[Field, FieldDecision]:
    """`edited` says that the prompt has other words than the recipe was learned for."""
    decisions = {}
    for field, decision in fresh.items():
        if field not in replayed.outcomes:
            decisions[field] = decision
        elif edited:
            decisions[field] = _after_an_edit(field, decision, replayed, survey)
        else:
            decisions[field] = _reconciled(field, decision, replayed, survey)
    return decisions


def _after_an_edit(field: Field, fresh: FieldDecision, replayed: Replay, survey: Survey) -> FieldDecision:
    """New words may mean another value, and only a person's choice stands against the reader's."""
    outcome, step = replayed.outcomes[field], replayed.recipe.steps[field.name]
    known = replayed.decision(field)
    if outcome.change:
        return _reconciled(field, fresh, replayed, survey)
    if same(known.value, fresh.value):
        return _offering(known, fresh) if step.taught else fresh
    if step.taught:
        doubt = f"the prompt has changed, and a fresh reading goes against what was {step.taught}"
        return _held(_offering(known, fresh), doubt)
    return fresh


def _reconciled(field: Field, fresh: FieldDecision, replayed: Replay, survey: Survey) -> FieldDecision:
    outcome, step = replayed.outcomes[field], replayed.recipe.steps[field.name]
    known = _offering(replayed.decision(field), fresh)
    if outcome.layout and outcome.layout.unproven:
        if not outcome.change and same(known.value, fresh.value):
            return known
        doubt = outcome.change or "a fresh reading does not land on the place that the old recipe had"
        return _held(known if outcome.choice else fresh, doubt)
    if not outcome.change:
        return known
    if outcome.layout and outcome.layout.disputed:
        return _held(known if outcome.choice else fresh, outcome.change)
    absent = [layout for layout in step.layouts if layout.locator is None]
    if absent and outcome.choice is None:
        place = fresh.choice and trace(fresh.choice.candidate, survey)
        if place is None and fresh.doubt and outcome.has_come:
            return _held(known, outcome.change)
        if place is None or any(place in layout.dismissed for layout in absent):
            return known
        if len(absent) == len(step.layouts):
            against = step.taught == "corrected" and survey.is_same_page
            return _held(fresh, fresh.doubt or outcome.change) if against else fresh
    if fresh.choice is None:
        # A sibling never had the value, so a reader that is sure may say that it lacks one.
        is_lacking = not (survey.is_same_page or fresh.doubt or outcome.choice or replayed.is_foreign)
        return fresh if is_lacking else _held(known, outcome.change)
    trusted = (layout for layout in step.layouts if layout.locator and not layout.disputed)
    judged = [_judged(fresh, field, step, layout, survey) for layout in trusted]
    fitting = next((found for found in judged if not found.change), None)
    # While the old place is there and has changed, no other place can speak for it.
    if fitting and (not outcome.is_there or (not survey.is_same_page and same(known.value, fresh.value))):
        return replace(fresh, choice=fitting.choice, doubt="", units=tuple(step.units))
    if outcome.choice:
        return _held(known, outcome.change)
    change = next((found.change for found in judged if found.change), "")
    return _held(fresh, f"{outcome.change}; where it may now be, {change}" if change else outcome.change)


def _judged(fresh: FieldDecision, field: Field, step: FieldRecipe, layout: Layout, survey: Survey) -> Outcome:
    choice, old = fresh.choice, layout.locator
    assert choice is not None and old is not None
    unsure = Outcome(choice, "nothing shows that it is the same thing")
    has_its_markup = old.traits.get("classes") == paths(choice.candidate.element)[1]
    had_lookalikes = has_its_markup and old.among[1:] > [1]
    had_rivals = layout.identity.rivals or had_lookalikes or isinstance(choice, ChosenList)
    if survey.is_same_page and had_rivals and not _is_told_apart(choice.candidate, old, survey):
        return Outcome(choice, "it may be the other one that stood under the same names")
    if isinstance(choice, ChosenList):
        return unsure if fresh.doubt else Outcome(choice, judge_list(choice, field, step, layout, survey))
    candidate = choice.candidate
    is_placed = not old.standing or rows.stands(candidate, old.standing, survey)
    is_placed = is_placed and (not old.anchored or rows.is_anchored(candidate, old.standing, survey))
    is_placed = is_placed and set(old.years) <= set(YEAR.findall(f"{candidate.caption} {candidate.section}"))
    is_alike = (candidate.is_old, bool(candidate.key)) == (old.old, bool(old.key)) or not survey.is_same_page
    # With no names to compare, the reader's word is all there is.
    is_believed = not fresh.doubt and (old.is_named or step.taught != "corrected" or not survey.is_same_page)
    has_twins = old.twins and (survey.is_same_page or not old.key)
    if layout.identity.partial or has_twins or not (is_placed and is_alike and is_believed):
        return unsure
    names = rows.row_names(candidate) if survey.listed_in(candidate) and not old.standing else []
    own = replace(
        old,
        label=label_of(candidate) if has_true_label(candidate, survey) else "",
        column=old.column if old.column == "*" else candidate.column,
        row=old.row or [rows.unranked(name, candidate) for name in names[:1]],
    )
    then = layout.identity.aspects
    fewer = stems(own.label) <= stems(old.label) or not old.label or candidate.kind is not Kind.NUMBER
    # A reader that needed no help on the first page has found the same markup by itself.
    is_twice_read = not step.taught and has_its_markup
    has_only_a_label = not old.column and old.row in ([], [old.label])
    if (fewer or is_twice_read) and has_only_a_label and not survey.is_same_page:
        # A sibling may word a label otherwise. Its reader is sure, and the units must still agree.
        then = {name: text for name, text in then.items() if name not in (*NAMES, "text")}
    like = replace(layout, locator=own, identity=replace(layout.identity, aspects=then))
    return judge(candidate, field, step.units[0], like, [], survey)


def _is_told_apart(candidate: Candidate, old: Locator, survey: Survey) -> bool:
    """With the value gone, its namesake is the best that a reader can find."""
    if candidate.line is None:
        return True
    return not old.twins and all(TRAITS[name](candidate, survey) == old.traits[name] for name in old.needs)


def _offering(known: FieldDecision, fresh: FieldDecision) -> FieldDecision:
    """The recipe's decision, with the reader's choices as its alternatives."""
    offers: list[tuple[Chosen, float]] = [(fresh.choice, fresh.confidence)] if fresh.choice else []
    others = [(c, odds) for c, odds in (*offers, *fresh.alternatives) if not same(c.value, known.value)]
    return replace(known, alternatives=tuple(others[:_ALTERNATIVES]))


def _held(decision: FieldDecision, doubt: str) -> FieldDecision:
    return replace(decision, doubt=doubt, confidence=min(decision.confidence, _HELD))
