"""What players send and get. Until a question is answered, nothing that they get depends on its answer."""

import secrets
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from questions.api.inputs import AnyCaseChoice, Id, Text
from questions.links import site_of
from questions.models import Difficulty, QuestionType
from questions.sampling import Card
from questions.text import normalise
from questions.validation import MAX_TEXT

MAX_COUNT = 50
MAX_CATEGORIES = 30

_DICE = secrets.SystemRandom()
_PLAYER = "With a `game` key: the game's own name for its player, any text."


class ServedOption(serializers.Serializer):
    id = serializers.UUIDField()
    text = serializers.CharField()


@extend_schema_serializer(component_name="Question")
class ServedQuestion(serializers.Serializer):
    """Describes what `served` gives."""

    id = serializers.UUIDField()
    type = serializers.ChoiceField(QuestionType.values)
    text = serializers.CharField()
    category = serializers.CharField()
    difficulty = serializers.ChoiceField(Difficulty.values)
    source = serializers.CharField(  # type: ignore[assignment]
        allow_null=True, help_text="The site that it came from, to show beside it."
    )
    unit = serializers.CharField(allow_null=True)
    options = ServedOption(many=True, help_text="In a new random order each time.")
    scrapedAt = serializers.DateTimeField()


def served(cards: Sequence[Card]) -> list[dict[str, Any]]:
    """By hand: a serializer would take longer than the draw."""
    return [
        {
            "id": str(card.pk),
            "type": card.type,
            "text": card.text,
            "category": card.category,
            "difficulty": card.difficulty,
            "source": site_of(card.source_url),
            "unit": card.unit or None,
            "options": [
                {"id": str(pk), "text": text} for pk, text in _DICE.sample(card.options, len(card.options))
            ],
            # In whole seconds: the fraction follows the order of the source's rows, often a ranking.
            "scrapedAt": f"{card.scraped_at:%Y-%m-%dT%H:%M:%SZ}",
        }
        for card in cards
    ]


class Kinds(serializers.Serializer):
    type = AnyCaseChoice(QuestionType.values, required=False)
    difficulty = serializers.ListField(
        child=Text(), required=False, help_text="EASY, MEDIUM or HARD. Repeat it, or use commas, for several."
    )

    def validate_difficulty(self, given: list[str]) -> list[str]:
        levels = {level.strip().upper() for text in given for level in text.split(",")}
        if not levels <= set(Difficulty.values):
            raise ValidationError("It must be EASY, MEDIUM or HARD.")
        return sorted(levels)


class Wishes(Kinds):
    category = serializers.ListField(
        child=Text(max_length=MAX_TEXT),
        required=False,
        help_text="In any letter case. Repeat it, or use commas, for several.",
    )

    def validate_category(self, given: list[str]) -> list[str]:
        # Each also whole, since a category's own name may hold a comma.
        names = {normalise(name).upper() for text in given for name in (text, *text.split(","))} - {""}
        if not 0 < len(names) <= 2 * MAX_CATEGORIES:
            raise ValidationError(f"Give 1 to {MAX_CATEGORIES} categories.")
        return sorted(names)


class RandomQuery(Wishes):
    count = serializers.IntegerField(
        min_value=1, max_value=MAX_COUNT, required=False, help_text="With it, the reply is a list."
    )
    token = Text(max_length=128, required=False, help_text="Any text. One token never gets a question twice.")
    player = Text(max_length=200, required=False, help_text=_PLAYER)


class DuelQuery(Wishes):
    count = serializers.IntegerField(min_value=1, max_value=MAX_COUNT, default=10)
    token = Text(max_length=128, help_text="The duel's id. All who send it get the same questions.")


@extend_schema_field({"type": "number"})
class Guess(serializers.Field):
    def to_internal_value(self, data: Any) -> Decimal:
        if isinstance(data, bool) or not isinstance(data, int | Decimal):
            raise ValidationError("A JSON number is required.")
        guess = Decimal(data)
        if abs(guess.adjusted()) > 400 or len(guess.as_tuple().digits) > 400:
            raise ValidationError("The number has too many digits.")
        return guess


class Answer(serializers.Serializer):
    value = Guess(required=False, help_text="For a NUMERIC question.")
    optionId = Id(required=False, help_text="For a BINARY question.")
    token = Text(max_length=128, required=False, help_text="The token of the draw or duel, if it had one.")
    player = Text(max_length=200, required=False, help_text=_PLAYER)


class Figure(serializers.Serializer):
    subject = serializers.CharField()
    value = serializers.FloatField()
    unit = serializers.CharField()
    asOf = serializers.CharField(allow_null=True, help_text="A year, a month or a day, in ISO 8601.")
    sourceUrl = serializers.CharField(allow_null=True)


class Verdict(serializers.Serializer):
    correct = serializers.BooleanField(help_text="Of the first attempt: a repeat gets the same verdict.")
    attempt = serializers.IntegerField(help_text="1 for this player's first answer under this token.")
    correctValue = serializers.FloatField(allow_null=True)
    tolerancePercent = serializers.FloatField(allow_null=True)
    correctOptionIds = serializers.ListField(child=serializers.UUIDField())
    facts = Figure(many=True, help_text="One for each figure behind the question.")


class Complaint(serializers.Serializer):
    reason = Text(max_length=MAX_TEXT, allow_blank=True, default="")
    player = Text(max_length=200, required=False, help_text=_PLAYER)


class Receipt(serializers.Serializer):
    reported = serializers.BooleanField()
