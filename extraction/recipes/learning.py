"""Make a recipe of an accepted reading, or add what that reading shows to the recipe that there is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from extraction.candidates.candidate import Candidate
from extraction.candidates.coerce import same
from extraction.checks import Request
from extraction.checks.values import is_placeholder
from extraction.chosen import ChosenList, FieldDecision
from extraction.recipes import locators
from extraction.recipes.absence import learn_absence
from extraction.recipes.comparison import merged
from extraction.recipes.format import FORMAT_VERSION, FieldRecipe, Layout, Recipe
from extraction.recipes.lists import learn_list, replay_list
from extraction.recipes.neighbours import carried, watch
from extraction.recipes.replay import Replay, places_of
from extraction.recipes.storage import answers, task_of
from extraction.recipes.subject import subject_of, with_subject
from extraction.recipes.survey import Survey
from extraction.recipes.values import learn_value, replay_value
from extraction.schema import Field, Kind, schema_of

MOST_LAYOUTS = 8
_NEVER_ACCEPTED = {"limits", "required"}
"""One confirmation does not lift the schema."""


@dataclass(frozen=True)
class Lesson:
    """What was accepted for one field."""

    decision: FieldDecision
    known: FieldRecipe | None = None
    """The field's recipe so far."""
    accepted: Sequence[str] = ()
    """The codes of its flaws."""
    taught: str = ""
    echoes: Sequence[Candidate] = ()
    refused: Sequence[Candidate] = ()
    """For a null, the places that a reader thought of."""


def learn(
    lessons: Mapping[Field, Lesson],
    prompt: str,
    survey: Survey,
    known: Recipe | None,
    *,
    borrowed: bool = False,
) -> Recipe:
    """A `borrowed` recipe is a sibling's: it lends what it knows of each field, and none of its layouts."""
    steps, edited = {}, known is not None and not answers(known, prompt)
    for item, lesson in lessons.items():
        others = places_of(other.decision.choice for other in lessons.values() if other is not lesson)
        steps[item.name] = _step(Request(item, prompt), lesson, others, survey, borrowed, edited)
    schema = schema_of(_settled(item, lesson.decision) for item, lesson in lessons.items())
    subjects = with_subject(known.subjects if known and not borrowed else [], subject_of(survey))
    return Recipe(FORMAT_VERSION, task_of(prompt), schema, steps, subjects)


def watched(replayed: Replay, survey: Survey) -> Recipe:
    """The recipe, knowing what the figures beside its values did in a replay that was accepted."""
    steps, outcomes = dict(replayed.recipe.steps), replayed.outcomes
    for item, outcome in outcomes.items():
        layout, choice = outcome.layout, outcome.choice
        if item.columns or not (layout and layout.locator and choice and survey.is_same_page):
            continue
        others = places_of(other.choice for other in outcomes.values() if other is not outcome)
        now = carried(layout.watch, watch(choice.candidate, layout.locator, others, survey))
        layouts = [replace(one, watch=now) if one is layout else one for one in steps[item.name].layouts]
        steps[item.name] = replace(steps[item.name], layouts=layouts)
    return replace(replayed.recipe, steps=steps)


def _settled(item: Field, decision: FieldDecision) -> Field:
    """A field of no stated type keeps the type of its first accepted value."""
    if item.kind is not Kind.ANY or decision.choice is None:
        return item
    return replace(item, kind=decision.choice.candidate.kind)


def _step(
    request: Request,
    lesson: Lesson,
    others: Sequence[Candidate],
    survey: Survey,
    borrowed: bool,
    edited: bool,
) -> FieldRecipe:
    decision, known = lesson.decision, lesson.known
    choice = decision.choice
    trusted = [layout for layout in known.layouts if not layout.disputed] if known else []
    old = [layout for layout in trusted if not _gainsays(layout, request.field, lesson, survey)]
    if edited and len(old) < len(trusted):
        old = []  # The new prompt means something else, so the other layouts are wrong too.
    if choice is None:
        new = learn_absence(request, decision.units[0], others, lesson.refused, survey)
    elif isinstance(choice, ChosenList):
        new = learn_list(choice, request.field, decision.units, survey)
    else:
        earlier = next((layout.locator for layout in old if layout.locator), None)
        new = learn_value(choice, request, decision.units[0], others, survey, earlier)
        echoes = [
            locators.describe(echo, request, decision.units[0], others, survey) for echo in lesson.echoes
        ]
        new = replace(new, echoes=echoes)
    new = replace(new, accepted=sorted(set(lesson.accepted) - _NEVER_ACCEPTED))
    layouts = [new] if borrowed else with_layout(old, new, survey, keep_echoes=not lesson.taught)
    taught = max(lesson.taught, known.taught if known else "")  # "corrected" outlasts "confirmed".
    selection = choice.selection if isinstance(choice, ChosenList) else decision.selection
    return FieldRecipe(list(decision.units), layouts, selection, taught)


def _gainsays(layout: Layout, item: Field, lesson: Lesson, survey: Survey) -> bool:
    """Whether a layout would publish something else from this very page, and so was wrong."""
    step = lesson.known
    if layout.locator is None or step is None:
        return False
    layout = replace(layout, echoes=[])
    found = (
        replay_list(item, step, layout, survey)
        if item.columns
        else replay_value(item, step.units[0], layout, survey)
    )
    if found.choice is None or found.change or same(found.choice.value, lesson.decision.value):
        return False
    # A placeholder that was answered with a null leaves the place as good as it was.
    return lesson.decision.choice is not None or not is_placeholder(found.choice.candidate)


def with_layout(
    old: Sequence[Layout], new: Layout, survey: Survey, *, keep_echoes: bool = False
) -> list[Layout]:
    """The new layout first, with what the old ones of the same place knew."""
    if new.locator is None:
        dismissed = {place for layout in old for place in layout.dismissed}
        is_small = len(dismissed) + len(new.dismissed) <= 6000
        new = replace(new, dismissed=sorted({*dismissed, *new.dismissed})) if is_small else new
        return [new, *(layout for layout in old if layout.locator)][:MOST_LAYOUTS]
    twin = next((layout for layout in old if _is_one_place(layout, new)), None)
    if twin:
        identity = merged(twin.identity, new.identity) if survey.is_same_page else new.identity
        if all(identity.notation.get(name, role) == role for name, role in twin.identity.notation.items()):
            identity = replace(identity, notation=twin.identity.notation | identity.notation)
        new = replace(new, watch=carried(twin.watch, new.watch)) if survey.is_same_page else new
        echoes = twin.echoes if keep_echoes else new.echoes
        new = replace(new, identity=identity, accepted=sorted({*twin.accepted, *new.accepted}), echoes=echoes)
    is_date = new.identity.partial
    kept = [
        layout
        for layout in old
        if (is_date or not layout.identity.partial) and not layout.unproven and not _repeats(layout, new)
    ]
    return [new, *kept][:MOST_LAYOUTS]


def _is_one_place(one: Layout, other: Layout) -> bool:
    if one.locator is None or other.locator is None or one.slots != other.slots:
        return False
    ours, theirs = ((at.key, at.row, at.standing, at.old) for at in (one.locator, other.locator))
    is_named = one.locator.is_named and other.locator.is_named
    return ours == theirs and (
        is_named or one.locator.traits.get("classes") == other.locator.traits.get("classes")
    )


def _repeats(old: Layout, new: Layout) -> bool:
    """Whether the new layout accepts all that the old one does."""
    then, now = old.identity, new.identity
    is_like = (then.notes, then.rivals) == (
        now.notes,
        now.rivals,
    ) and then.notation.items() <= now.notation.items()
    said = (
        {name: text for name, text in i.aspects.items() if name not in ("line", "beside")}
        for i in (then, now)
    )
    return _is_one_place(old, new) and is_like and next(said) == next(said)
