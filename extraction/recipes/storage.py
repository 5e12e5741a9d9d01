"""A recipe to and from plain JSON."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from extraction.recipes.format import FORMAT_VERSION, FieldRecipe, Recipe, RecipeMismatch
from extraction.recipes.masking import digest, key
from extraction.recipes.upgrade import upgrade
from extraction.schema import Field, fields_of

_PLAIN = TypeAdapter(Recipe)


def task_of(prompt: str) -> str:
    """The same for prompts that differ only in case, accents or punctuation."""
    return digest(key(prompt), 16)


def answers(recipe: Recipe, prompt: str) -> bool:
    """Format 1 took its digest of the prompt's exact text."""
    return recipe.task in (task_of(prompt), digest(" ".join(prompt.split()), 16))


def to_plain(recipe: Recipe) -> dict[str, Any]:
    plain: dict[str, Any] = json.loads(
        json.dumps(_PLAIN.dump_python(recipe, exclude_defaults=True), default=float)
    )
    return plain


def load(plain: Mapping[str, Any]) -> Recipe:
    version = plain.get("version")
    if version not in (1, FORMAT_VERSION):
        raise RecipeMismatch(
            f"the recipe has format {version}, and only formats up to {FORMAT_VERSION} can be read"
        )
    try:
        recipe = _PLAIN.validate_python(upgrade(plain) if version == 1 else plain)
        is_whole = all(_is_whole(recipe.steps[field.name], field) for field in fields_of(recipe.schema))
    except (ValidationError, ValueError, LookupError, TypeError, AttributeError):
        is_whole = False
    if not is_whole:
        raise RecipeMismatch("the recipe is damaged")
    return recipe


def load_or_none(plain: Mapping[str, Any] | None) -> Recipe | None:
    try:
        return load(plain) if plain else None
    except RecipeMismatch:
        return None


def _is_whole(step: FieldRecipe, field: Field) -> bool:
    width = len(field.columns)
    for layout in step.layouts:
        for locator in filter(None, [layout.locator, *layout.echoes]):
            turns = (pair for pair in (locator.twins, locator.among) if pair)
            if any(len(pair) != 2 or not 0 <= pair[0] < pair[1] for pair in turns) or len(
                locator.cut
            ) not in (0, 2):
                return False
        if layout.locator and (len(layout.slots) != width or len(layout.samples) not in (0, width)):
            return False
    return len(step.units) == max(1, width)
