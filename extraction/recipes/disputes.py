"""A correction on one page, carried to the recipes of its siblings that read the same wrong place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from extraction.recipes.format import FieldRecipe, Layout, Recipe

REASON = "a reading from this place was corrected on another of the job's pages"

Place = tuple[object, ...]


@dataclass(frozen=True)
class Dispute:
    """The places that a person has turned down for one field, and the recipe that they taught instead."""

    field: str | None
    """None for the date in force."""
    wrong: frozenset[Place]
    right: FieldRecipe


def disputes(before: Recipe, after: Recipe) -> list[Dispute]:
    """What a correction has shown to be wrong. A layout that is only out of use is still in `after`."""
    if before.task != after.task:
        return []
    steps = [(name, before.steps.get(name), step) for name, step in after.steps.items()]
    found = []
    for name, old, new in [*steps, (None, before.in_force, after.in_force)]:
        if old is None or new is None or new.taught != "corrected":
            continue
        # To answer a dispute starts no other, or two pages that truly differ would never settle.
        trusted = [layout for layout in old.layouts if not layout.disputed]
        wrong = _places(trusted) - _places(new.layouts)
        if _places(old.layouts) == {()} != _places(new.layouts):
            wrong = {()}
        found += [Dispute(name, frozenset(wrong), new)] if wrong else []
    return found


def disputed(recipe: Recipe, found: Sequence[Dispute]) -> Recipe:
    """A sibling's recipe, which now proposes the corrected place and publishes from neither until told."""
    for dispute in found:
        step = recipe.in_force if dispute.field is None else recipe.steps.get(dispute.field)
        if step is None or dispute.wrong.isdisjoint(_places(step.layouts)):
            continue
        if dispute.field is None:
            # A date's layout keeps only its own words, so it serves on any page of the template.
            recipe = replace(recipe, in_force=dispute.right)
            continue
        offered = [replace(layout, disputed=True) for layout in dispute.right.layouts[:1] if layout.locator]
        own = [
            replace(layout, disputed=True) if layout.locator and _place(layout) in dispute.wrong else layout
            for layout in step.layouts
        ]
        step = replace(step, units=dispute.right.units, layouts=[*offered, *own])
        recipe = replace(recipe, steps=recipe.steps | {dispute.field: step})
    return recipe


def _places(layouts: Sequence[Layout]) -> set[Place]:
    return set(map(_place, layouts))


def _place(layout: Layout) -> Place:
    """Where it reads, in terms that hold on each page of a template. Empty for an absent field."""
    if (at := layout.locator) is None:
        return ()
    names = (at.key, at.label, at.column, *at.row, at.standing, at.old, *at.cut, *layout.slots)
    return (*names, *at.among[:1], "" if at.is_named else at.traits.get("classes"))
