import json
import uuid
from collections import Counter
from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.utils import timezone

from questions import dealing, moderation, sampling, storage
from questions.models import Decision, Question, Served, Status
from questions.players import Player
from tests.questions.samples import binary, many, numeric, only, statuses, store

pytestmark = pytest.mark.django_db
RANDOM = "/api/questions/random"


def ids(response):
    assert response.status_code == 200
    return [question["id"] for question in response.json()]


def test_no_field_holds_the_answer(api):
    number, pair = store(numeric(value=7654.5, source_url="http://127.0.0.1/rios"), binary(), status="ACTIVE")
    player = api("PLAYER")
    served = player.get(f"/api/questions/{number.pk}/").json()
    assert served == {
        "id": str(number.pk),
        "type": "NUMERIC",
        "text": number.text,
        "category": "GEO",
        "difficulty": "MEDIUM",
        "source": "127.0.0.1",
        "unit": "km",
        "options": [],
        "scrapedAt": f"{number.scraped_at:%Y-%m-%dT%H:%M:%SZ}",
    }
    assert player.get(RANDOM, {"type": "numeric"}).json() == served
    other = player.get(RANDOM).json()
    assert (set(other), other["unit"]) == (set(served), None)
    assert {tuple(option.items()) for option in other["options"]} == {
        (("id", str(option.pk)), ("text", option.text)) for option in pair.options.all()
    }


def test_neither_order_nor_ids_predict_the_answer(api):
    """The source always gives the right option first. Chance strays this far once in a billion runs."""
    store(*[binary(f"¿Par {n}?") for n in range(200)], status="ACTIVE")
    served = [one for _ in range(4) for one in api().get(RANDOM, {"count": 50, "token": "t"}).json()]
    first = sum(one["options"][0]["text"] == "Claro" for one in served)
    lowest = sum(min(one["options"], key=lambda option: option["id"])["text"] == "Claro" for one in served)
    assert 55 < first < 145
    assert 55 < lowest < 145


@pytest.mark.parametrize("status", ["PENDING_REVIEW", "SUSPENDED", "REJECTED"])
def test_only_active_questions_exist_for_players(api, status):
    (question,) = store(numeric(), status=status)
    player, url = api("PLAYER"), f"/api/questions/{question.pk}"
    for response in (
        player.get(RANDOM),
        player.get(url),
        player.post(f"{url}/answer"),
        player.post(f"{url}/report"),
    ):
        assert (response.status_code, response.json()["error"]) == (404, "NOT_FOUND")
    assert player.get("/api/questions/categories").json() == player.get(RANDOM, {"count": 3}).json() == []


def test_filters_and_categories(api):
    wanted, *_ = store(binary(category="MÚSICA"), numeric(category="MÚSICA"), *many(4), status="ACTIVE")
    assert api().get("/api/questions/categories").json() == ["GEO", "MÚSICA"]
    assert ids(api().get(RANDOM, {"category": "música", "type": "BINARY", "count": 9})) == [str(wanted.pk)]
    assert len(set(ids(api().get(RANDOM, {"count": 9})))) == 6
    assert not Served.objects.exists()


@pytest.mark.parametrize("query", ["count=0", "count=51", "count=x", "type=OTHER", "category=%00", "token="])
def test_a_wrong_query_is_named(api, query):
    response = api().get(f"{RANDOM}?{query}")
    assert response.status_code == 400
    assert response.json()["message"].startswith(query.split("=")[0])


def test_a_draw_refuses_a_bad_token_and_other_methods(api):
    store(numeric(), status="ACTIVE")
    refused = api().get(RANDOM, headers={"Authorization": "Bearer forged"})
    assert (refused.json()["error"], refused["WWW-Authenticate"]) == ("UNAUTHORIZED", 'Bearer realm="api"')
    assert api().post(RANDOM).status_code == 405


def test_no_repeats_for_one_player_or_token(api):
    store(*many(5), status="ACTIVE")
    ana = api("PLAYER", "ana")
    for client, token in (
        (ana, {}),
        (api("PLAYER", "leo"), {}),
        (api(), {"token": "a"}),
        (ana, {"token": "a"}),
    ):
        dealt = [one for _ in range(3) for one in ids(client.get(RANDOM, {"count": 2} | token))]
        assert len(dealt) == len(set(dealt)) == 5
        assert client.get(RANDOM, token).status_code == 404


def test_simultaneous_requests_do_not_repeat(together):
    store(*many(20), status="ACTIVE")
    hands = together(*[lambda: dealing.deal(10, token="match")] * 3)
    dealt = [question.pk for hand in hands for question in hand]
    assert len(dealt) == len(set(dealt)) == 20


def test_a_draw_is_committed_and_a_failed_one_keeps_nobody_waiting(transactional_db, api):
    store(*many(2), status="ACTIVE")
    with pytest.raises(DatabaseError), storage.playing():
        storage.query("SELECT * FROM no_such_table")
    assert api("PLAYER").get(RANDOM).json()["id"] == str(Served.objects.get().question_id)


def test_old_tokens_are_forgotten():
    store(*many(2), status="ACTIVE")
    dealing.deal(2, token="old")
    dealing.deal(2, player=Player(7))
    Served.objects.exclude(expires_at=None).update(expires_at=timezone.now() - timedelta(seconds=1))
    dealing.deal(1, token="new")
    assert (Served.objects.count(), dealing.deal(1, player=Player(7))) == (3, [])


@pytest.mark.parametrize("window", [8, 64])
def test_a_draw_is_even_wherever_the_ids_lie(monkeypatch, window):
    """Every start and step is tried, on ids so bunched that "the next id" would nearly always be one."""
    for n in range(8):
        Question.objects.create(id=uuid.UUID(int=2**127 + n), text=f"{n}", status="ACTIVE")
    monkeypatch.setattr(sampling, "WINDOW", window)
    drawn = Counter()
    for point in 0, 2**127 + 3, 2**128 - 1:
        for steps in range(window):
            monkeypatch.setattr(sampling.random, "randbytes", lambda _, point=point: point.to_bytes(16))
            monkeypatch.setattr(sampling.random, "randrange", lambda _, steps=steps: steps)
            drawn[sampling.draw().text] += 1
    assert list(drawn.values()) == [3 * window // 8] * 8


def test_numeric_answers_are_graded_with_the_tolerance(api):
    (question,) = store(numeric(value=200, tolerance_percent=10), status="ACTIVE")
    url = f"/api/questions/{question.pk}/answer"
    assert api().post(url, {"value": 200}).status_code == 401
    assert api("PLAYER").post(url, {"value": 220.01}).json() == {
        "correct": False,
        "attempt": 1,
        "correctValue": 200,
        "tolerancePercent": 10,
        "correctOptionIds": [],
        "facts": [],
    }
    again = api("PLAYER").post(url, {"value": 180}).json()
    assert (again["correct"], again["attempt"]) == (False, 2)


def test_binary_answers_are_graded_by_option(api):
    question, other = store(binary(), binary("¿Otra?"), status="ACTIVE")
    right, wrong = (str(option.pk) for option in question.options.all())
    player, url = api("PLAYER"), f"/api/questions/{question.pk}/answer"
    assert player.post(url, {"optionId": right}).json()["correct"] is True
    verdict = api("PLAYER", "leo").post(url, {"optionId": wrong}).json()
    assert (verdict["correct"], verdict["correctOptionIds"]) == (False, [right])
    assert player.post(url, {"optionId": str(other.options.first().pk)}).status_code == 400


@pytest.mark.parametrize(
    "body",
    [
        "",
        "null",
        "[]",
        "{}",
        '{"optionId": 1}',
        *[f'{{"value": {v}}}' for v in ("NaN", "1e999999999", "true", '"1"')],
    ],
)
def test_an_unfit_answer_is_refused_and_reveals_nothing(api, body):
    (question,) = store(numeric(), status="ACTIVE")
    response = api("PLAYER").post(
        f"/api/questions/{question.pk}/answer", body, content_type="application/json"
    )
    assert response.status_code == 400
    assert "4321" not in json.dumps(response.json())


def test_reports_from_five_players_send_a_question_back(api):
    (question,) = store(numeric(), status="ACTIVE")

    def report(*names):
        for name in names:
            response = api("PLAYER", name).post(f"/api/questions/{question.pk}/report", {"reason": "mal"})
            assert response.status_code == 200
        return statuses()

    assert api().post(f"/api/questions/{question.pk}/report").status_code == 401
    assert report(*"aaabcd") == ["ACTIVE"]
    assert report("e") == ["PENDING_REVIEW"]
    assert Decision.objects.get().action == "REPORTED"

    overruled = moderation.set_status(only(question), Status.ACTIVE, "eva")
    moderation.undo(Decision.objects.filter(batch=overruled.batch), "eva")
    assert question.open_reports == ["mal"] * 5
    moderation.set_status(only(question), Status.ACTIVE, "eva")
    assert report(*"abcdef") == ["ACTIVE"]
    moderation.edit(question.pk, {"correct_value": 1}, "eva")
    assert report(*"abcd") == ["PENDING_REVIEW"]


@pytest.mark.parametrize("route", ["answer", "report"])
def test_each_player_is_throttled(api, setting, route):
    setting(f"VERSUS_{route.upper()}_RATE", "2/hour")
    url = f"/api/questions/{store(numeric(), status='ACTIVE')[0].pk}/{route}"
    codes = [api("PLAYER", name).post(url, {"value": 1}).status_code for name in "aaab"]
    assert codes == [200, 200, 429, 200]


def test_strangers_with_tokens_are_throttled(api, setting):
    setting("VERSUS_ANONYMOUS_TOKEN_RATE", "1/hour")
    codes = [
        api().get(RANDOM, {"count": 1} | token).status_code for token in ({"token": "a"}, {"token": "b"}, {})
    ]
    assert codes == [200, 429, 200]
