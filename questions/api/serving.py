"""The players' routes. Until a question is answered, nothing that they return depends on its answer."""

import secrets
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from drf_spectacular.utils import (
    PolymorphicProxySerializer,
    extend_schema,
    extend_schema_field,
    extend_schema_serializer,
)
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import AnonRateThrottle, UserRateThrottle
from rest_framework.views import APIView

from questions import play, selection
from questions.api.inputs import Filters, Id, Text, read
from questions.conf import conf
from questions.models import Question, QuestionType, Status
from questions.text import normalise
from questions.validation import MAX_TEXT, plain_number

MAX_COUNT = 50


class ServedOption(serializers.Serializer):
    id = serializers.UUIDField()
    text = serializers.CharField()


@extend_schema_serializer(component_name="Question")
class ServedQuestion(serializers.Serializer):
    id = serializers.UUIDField()
    type = serializers.ChoiceField(QuestionType.values)
    text = serializers.CharField()
    category = serializers.CharField()
    unit = serializers.SerializerMethodField()
    options = serializers.SerializerMethodField(help_text="In a new random order each time.")
    # In whole seconds: the fraction follows the order of the source's rows, which is often a ranking.
    scrapedAt = serializers.DateTimeField(source="scraped_at", format="%Y-%m-%dT%H:%M:%SZ")

    def get_unit(self, question: Question) -> str | None:
        return question.unit or None

    @extend_schema_field(ServedOption(many=True))
    def get_options(self, question: Question) -> list[dict[str, str]]:
        stored = question.options.all() if question.type == QuestionType.BINARY else ()
        options = [{"id": str(option.pk), "text": option.text} for option in stored]
        secrets.SystemRandom().shuffle(options)
        return options


class RandomQuery(Filters):
    count = serializers.IntegerField(
        min_value=1, max_value=MAX_COUNT, required=False, help_text="With it, the reply is a list."
    )
    token = Text(max_length=128, required=False, help_text="Any text. One token never gets a question twice.")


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


class Verdict(serializers.Serializer):
    correct = serializers.BooleanField()
    attempt = serializers.IntegerField(help_text="1 for this player's first answer, the only blind one.")
    correctValue = serializers.FloatField(allow_null=True)
    tolerancePercent = serializers.FloatField(allow_null=True)
    correctOptionIds = serializers.ListField(child=serializers.UUIDField())


class Complaint(serializers.Serializer):
    reason = Text(max_length=MAX_TEXT, allow_blank=True, default="")


class Receipt(serializers.Serializer):
    reported = serializers.BooleanField()


class AnswerThrottle(UserRateThrottle):
    scope = "answer"

    def get_rate(self) -> str:
        return conf().answer_rate


class ReportThrottle(UserRateThrottle):
    scope = "report"

    def get_rate(self) -> str:
        return conf().report_rate


class TokenThrottle(AnonRateThrottle):
    """A token makes a read write, so strangers are limited."""

    scope = "question_token"

    def get_rate(self) -> str:
        return conf().anonymous_token_rate

    def get_cache_key(self, request: Request, view: APIView) -> str | None:
        return super().get_cache_key(request, view) if request.query_params.get("token") else None


@extend_schema(tags=["questions"])
class Random(APIView):
    permission_classes = (AllowAny,)
    throttle_classes = (TokenThrottle,)

    @extend_schema(
        operation_id="random_question",
        summary="Draw questions, with no repeats for one player or token",
        parameters=[RandomQuery],
        responses=PolymorphicProxySerializer(
            "OneOrMoreQuestions", [ServedQuestion, ServedQuestion(many=True)], None, many=False
        ),
    )
    def get(self, request: Request) -> Response:
        query = read(RandomQuery, request.query_params)
        count = query.pop("count", None)
        hand = play.deal(count or 1, player_id=request.user.pk, **query)
        if not hand and not count:
            raise NotFound("No active question matches that was not already served to this player or token.")
        prefetch_related_objects([one for one in hand if one.type == QuestionType.BINARY], "options")
        body = ServedQuestion(hand, many=True).data
        return Response(body if count else body[0], headers={"Cache-Control": "no-store"})


@extend_schema(tags=["questions"])
class Categories(APIView):
    permission_classes = (AllowAny,)

    @extend_schema(
        operation_id="list_categories",
        summary="The categories that have an active question",
        responses={200: {"type": "array", "items": {"type": "string"}}},
    )
    def get(self, request: Request) -> Response:
        return Response(selection.categories(Status.ACTIVE))


@extend_schema(tags=["questions"])
class One(APIView):
    permission_classes = (AllowAny,)

    @extend_schema(operation_id="get_question", summary="One active question", responses=ServedQuestion)
    def get(self, request: Request, id: UUID) -> Response:
        return Response(ServedQuestion(_active(id)).data)


@extend_schema(tags=["questions"])
class Answering(APIView):
    permission_classes = (IsAuthenticated,)
    throttle_classes = (AnswerThrottle,)

    @extend_schema(
        operation_id="answer_question", summary="Grade an answer", request=Answer, responses=Verdict
    )
    def post(self, request: Any, id: UUID) -> Response:
        question, answer = _active(id), read(Answer, request.data)
        prefetch_related_objects([question], "options")
        try:
            grade = play.grade(
                question, request.user.pk, value=answer.get("value"), option_id=answer.get("optionId")
            )
        except play.UnfitAnswer as fault:
            raise ValidationError(str(fault)) from None
        return Response(
            {
                **grade._asdict(),
                "correctValue": plain_number(question.correct_value),
                "tolerancePercent": plain_number(question.tolerance_percent),
                "correctOptionIds": [option.pk for option in question.options.all() if option.is_correct],
            }
        )


@extend_schema(tags=["questions"])
class Reporting(APIView):
    permission_classes = (IsAuthenticated,)
    throttle_classes = (ReportThrottle,)

    @extend_schema(
        operation_id="report_question",
        summary="Report a wrong question; a player counts once",
        request=Complaint,
        responses=Receipt,
    )
    def post(self, request: Any, id: UUID) -> Response:
        play.report(_active(id), request.user.pk, normalise(read(Complaint, request.data)["reason"]))
        return Response({"reported": True})


def _active(id: UUID) -> Question:
    try:
        return Question.objects.get(pk=id, status=Status.ACTIVE)
    except Question.DoesNotExist:
        raise NotFound("There is no active question with this id.") from None
