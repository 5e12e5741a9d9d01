"""The one list of checks, for first readings, replays and relearned readings alike. None needs a ranker."""

from collections.abc import Mapping

from extraction.candidates.document import Document
from extraction.checks.flaw import Flaw, Request
from extraction.checks.lists import flaws_of_list
from extraction.checks.values import flaws_of_value
from extraction.chosen import ChosenList, ChosenValue, FieldDecision
from extraction.page import Page
from extraction.schema import Field
from extraction.text.recipe_words import has

__all__ = ["Flaw", "Request", "flaws_of"]


def flaws_of(
    decisions: Mapping[Field, FieldDecision], prompt: str, page: Page, document: Document
) -> dict[Field, list[Flaw]]:
    """What speaks against publishing each field."""
    if all(decision.choice is None for decision in decisions.values()):
        return {field: [Flaw("empty", "it is not on the page")] for field in decisions}
    flaws: dict[Field, list[Flaw]] = {}
    for field, decision in decisions.items():
        choice, request = decision.choice, Request(field, prompt)
        if choice is None:
            missing = Flaw("missing", "the schema requires it, but it is not on the page")
            flaws[field] = [missing] if field.required else []
        elif isinstance(choice, ChosenList):
            flaws[field] = list(flaws_of_list(choice, decision.units, request, page, document))
        else:
            flaws[field] = list(flaws_of_value(choice.candidate, decision.units[0], request, document))
            if page.incomplete and choice.candidate.records and has(request.text, "lowest", "highest"):
                flaws[field].append(Flaw("partial", f"the list may be incomplete: {page.incomplete}"))
            twins = (other for other in decisions if other is not field and _share(choice, decisions[other]))
            flaws[field] += [Flaw("shared", f"the same text was read as {twin.name} too") for twin in twins]
    return flaws


def _share(choice: ChosenValue, decision: FieldDecision) -> bool:
    if not isinstance(decision.choice, ChosenValue):
        return False
    one, other = choice.candidate, decision.choice.candidate
    return (one.kind, one.key, one.start, one.end) == (other.kind, other.key, other.start, other.end)
