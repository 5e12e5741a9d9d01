"""The players' routes."""

from typing import Any
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from questions import dealing, play, sampling, selection
from questions.api import game_shapes as shapes
from questions.api import throttles
from questions.api.game_shapes import ServedQuestion, served
from questions.conf import conf
from questions.models import Question, Status
from questions.players import Player
from questions.text import normalise
from questions.validation import plain_number
from versus.core.api.conventions import MayPlay, validated
from versus.core.api.exact_json import ExactJSONRenderer
from versus.core.models import ApiKey, Scope

_NOT_IN_PLAY = "There is no active question with this id."


@extend_schema(tags=["questions"])
class Random(APIView):
    permission_classes = (AllowAny,)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """A draw is open to all and has one format, so it needs only DRF's authentication and errors."""
        if request.method != "GET":
            return super().dispatch(request, *args, **kwargs)
        self.request = Request(request, authenticators=self.get_authenticators())
        try:
            self.perform_authentication(self.request)
            return self.get(self.request)
        except Exception as error:
            self.headers, self.format_kwarg = self.default_response_headers, None
            return self.finalize_response(self.request, self.handle_exception(error))

    @extend_schema(
        operation_id="random_question",
        summary="Draw questions, with no repeats for one player or token",
        parameters=[shapes.RandomQuery],
        responses=PolymorphicProxySerializer(
            "OneOrMoreQuestions", [ServedQuestion, ServedQuestion(many=True)], None, many=False
        ),
    )
    def get(self, request: Request) -> HttpResponse:
        query = _query(shapes.RandomQuery, request) if request.META.get("QUERY_STRING") else {}
        player, token, count = _player(request, query), query.get("token", ""), query.get("count")
        if player.audience(token):
            throttles.limit_address(request, player)
        body = served(dealing.deal(count or 1, _wish(query), player=player, token=token))
        if not body and not count:
            raise NotFound("No active question matches that was not already served to this player or token.")
        return _uncached(body if count else body[0])


@extend_schema(tags=["questions"])
class Duel(APIView):
    permission_classes = (AllowAny,)

    @extend_schema(
        operation_id="duel_hand",
        summary="The same questions, in the same order, for all who send one token",
        parameters=[shapes.DuelQuery],
        responses=ServedQuestion(many=True),
    )
    def get(self, request: Request) -> HttpResponse:
        query = _query(shapes.DuelQuery, request)
        throttles.limit_address(request, _player(request, query))
        return _uncached(served(dealing.duel(query["token"], query["count"], _wish(query))))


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
class CategoryCounts(APIView):
    permission_classes = (AllowAny,)

    @extend_schema(
        operation_id="count_questions",
        summary="How many active questions each category has",
        parameters=[shapes.Kinds],
        responses={200: {"type": "object", "additionalProperties": {"type": "integer"}}},
    )
    def get(self, request: Request) -> Response:
        wish = _wish(_query(shapes.Kinds, request))
        return Response(selection.active_counts(wish.type, wish.difficulty))


@extend_schema(tags=["questions"])
class One(APIView):
    permission_classes = (AllowAny,)

    @extend_schema(operation_id="get_question", summary="One active question", responses=ServedQuestion)
    def get(self, request: Request, id: UUID) -> Response:
        if not (found := sampling.cards([id.hex])):
            raise NotFound(_NOT_IN_PLAY)
        return Response(served(found)[0])


@extend_schema(tags=["questions"])
class Answering(APIView):
    permission_classes = (MayPlay,)

    @extend_schema(
        operation_id="answer_question",
        summary="Grade an answer",
        request=shapes.Answer,
        responses=shapes.Verdict,
    )
    def post(self, request: Request, id: UUID) -> Response:
        question, answer = _active(id), validated(shapes.Answer, request.data)
        player = _admitted(request, answer, "answer", conf().answer_rate)
        prefetch_related_objects([question], "options")
        try:
            grade = play.grade(
                question,
                player,
                value=answer.get("value"),
                option_id=answer.get("optionId"),
                token=answer.get("token", ""),
            )
        except play.UnfitAnswer as fault:
            raise ValidationError(str(fault)) from None
        facts = [
            {
                "subject": name,
                "value": plain_number(fact.value),
                "unit": fact.unit,
                "asOf": fact.as_of or None,
                "sourceUrl": fact.source_url or None,
            }
            for name, fact in play.figures(question)
        ]
        return Response(
            {
                **grade._asdict(),
                "correctValue": plain_number(question.correct_value),
                "tolerancePercent": plain_number(question.tolerance_percent),
                "correctOptionIds": [option.pk for option in question.options.all() if option.is_correct],
                "facts": facts,
            }
        )


@extend_schema(tags=["questions"])
class Reporting(APIView):
    permission_classes = (MayPlay,)

    @extend_schema(
        operation_id="report_question",
        summary="Report a wrong question; a player counts once",
        request=shapes.Complaint,
        responses=shapes.Receipt,
    )
    def post(self, request: Request, id: UUID) -> Response:
        question, complaint = _active(id), validated(shapes.Complaint, request.data)
        player = _admitted(request, complaint, "report", conf().report_rate)
        play.report(question, player, normalise(complaint["reason"]))
        return Response({"reported": True})


def _uncached(body: Any) -> HttpResponse:
    """Rendered at once: DRF's deferred response costs as much as a query."""
    return HttpResponse(
        ExactJSONRenderer().render(body), "application/json", headers={"Cache-Control": "no-store"}
    )


def _query(shape: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    lists = ("category", "difficulty")
    return validated(
        shape, {name: all if name in lists else all[-1] for name, all in request.query_params.lists()}
    )


def _wish(query: dict[str, Any]) -> dealing.Wish:
    return dealing.Wish(query.get("type", ""), query.get("category", ()), query.get("difficulty", ()))


def _player(request: Any, given: dict[str, Any]) -> Player:
    if isinstance(request.auth, ApiKey) and request.auth.scope == Scope.GAME:
        return Player(key_id=request.auth.pk, guest=given.get("player", ""))
    if "player" in given:
        raise ValidationError({"player": "It needs a `game` key."})
    return Player(request.user.pk)


def _admitted(request: Request, given: dict[str, Any], kind: str, rate: str) -> Player:
    if not (player := _player(request, given)).who:
        raise ValidationError({"player": "With a `game` key, this field is required."})
    throttles.limit_address(request, player)
    throttles.limit(kind, player.who, rate)
    return player


def _active(id: UUID) -> Question:
    try:
        return Question.objects.get(pk=id, status=Status.ACTIVE)
    except Question.DoesNotExist:
        raise NotFound(_NOT_IN_PLAY) from None
