from collections import Counter
from itertools import combinations

import pytest
from rest_framework.exceptions import Throttled

from questions import dealing, moderation, play
from questions.api import throttles
from questions.ingest import ingest
from questions.models import Question, Revision, Served, Status
from questions.players import Player
from tests.questions.samples import crawl, fact, many, numeric, only, pair, statuses, store

pytestmark = pytest.mark.django_db
BASE = "/api/questions"


def activate(items):
    ingest(items)
    moderation.set_status(Question.objects.all(), Status.ACTIVE, "eva")


@pytest.fixture
def answer():
    """`answer(client, value, **fields)` answers the one question, whose figure is 100."""
    (question,) = store(numeric(value=100), status="ACTIVE")

    def send(client, value, **fields):
        reply = client.post(f"{BASE}/{question.pk}/answer", {"value": value, **fields}).json()
        return (reply["correct"], reply["attempt"]) if "correct" in reply else reply["status"]

    return send


def test_a_repeat_gets_the_first_verdict_under_each_token_of_a_draw(api, answer):
    ana = api("PLAYER")
    for token in "ab":
        ana.get(f"{BASE}/random", {"token": token})
    assert [answer(ana, 1, token="a"), answer(ana, 100, token="a")] == [(False, 1), (False, 2)]
    assert [answer(ana, 100), answer(ana, 100, token="never drawn")] == [(False, 3), (False, 4)]
    assert answer(ana, 100, token="b") == (True, 1)


def test_leaving_the_token_out_is_no_way_to_peek(api, answer):
    ana = api("PLAYER")
    ana.get(f"{BASE}/random", {"token": "a"})
    assert [answer(ana, 1), answer(ana, 100, token="a")] == [(False, 1), (False, 2)]
    ana.get(f"{BASE}/random", {"token": "next match"})
    assert answer(ana, 100, token="next match") == (True, 1)


def test_of_simultaneous_answers_one_is_first(together):
    (question,) = store(numeric(value=3), status="ACTIVE")
    guest = Player(key_id=1, guest="x")
    grades = together(*[lambda n=n: play.grade(question, guest, value=n, option_id=None) for n in range(6)])
    assert sorted(grade.attempt for grade in grades) == [1, 2, 3, 4, 5, 6]
    assert len({grade.correct for grade in grades}) == 1


def test_a_limit_is_exact_under_threads_and_starts_again(together, monkeypatch):
    def passes():
        try:
            throttles.limit("answer", "ana", "60/hour")
        except Throttled:
            return False
        return True

    assert sum(together(*[lambda: sum(passes() for _ in range(12))] * 8)) == 60
    later = throttles.time.time() + 3601
    monkeypatch.setattr(throttles.time, "time", lambda: later)
    assert passes()


def test_a_games_guests_each_have_their_history(api, keyed, answer, setting):
    game, other = keyed("game"), keyed("game")
    assert [game.get(f"{BASE}/random", {"player": name}).status_code for name in "aab"] == [200, 404, 200]
    assert [answer(game, 1, player="a"), answer(game, 100, player="a")] == [(False, 1), (False, 2)]
    assert answer(game, 100, player="b") == answer(other, 100, player="a") == (True, 1)
    refused = [
        answer(game, 1),
        answer(api("PLAYER"), 1, player="a"),
        answer(keyed("readings"), 1, player="a"),
    ]
    assert refused == [400, 400, 403]
    setting("VERSUS_GAME_KEY_RATE", "1/hour")
    assert answer(other, 1, player="a new name") == 429


def test_guests_reports_reach_moderators_but_take_nothing_out_of_play(keyed):
    (question,) = store(numeric(), status="ACTIVE")
    game = keyed("game")
    for name in "aabcdef":
        game.post(f"{BASE}/{question.pk}/report", {"player": name})
    assert (len(question.open_reports), statuses()) == (6, ["ACTIVE"])


def test_figures_come_with_the_verdict_and_never_before(api):
    activate([fact("Ana", 7654, as_of="2024"), fact("Beto", 3210.5), pair("Ana", "Beto")])
    player = api("PLAYER")
    question = player.get(f"{BASE}/random").json()
    assert "facts" not in question
    assert "3210.5" not in str(question)
    reply = player.post(f"{BASE}/{question['id']}/answer", {"optionId": question["options"][0]["id"]})
    shared = {"unit": "goles", "sourceUrl": "http://127.0.0.1/a"}
    assert reply.json()["facts"] == [
        {"subject": "Ana", "value": 7654, "asOf": "2024", **shared},
        {"subject": "Beto", "value": 3210.5, "asOf": None, **shared},
    ]


def test_a_figure_that_a_moderator_overruled_is_not_shown():
    activate(crawl({"Ana": 100}))
    assert [one.value for _, one in play.figures(Question.objects.get())] == [100]
    ingest([fact("Ana", 900)])
    moderation.dismiss(Revision.objects.all(), "eva")
    assert play.figures(Question.objects.get(status="ACTIVE")) == []


def test_filters_and_counts(api):
    kinds = [("GEO", "easy"), ("GEO", 0.9), ("CINE", 0.1), ("ARTE, MODA", None)]
    activate([numeric(f"¿{n}?", category=name, difficulty=level) for n, (name, level) in enumerate(kinds)])

    def drawn(query):
        return "".join(sorted(one["text"][1] for one in api().get(f"{BASE}/random?count=9&{query}").json()))

    assert drawn("category=geo&category=cine") == drawn("category=geo,cine") == "012"
    assert (drawn("category=arte, moda"), drawn("difficulty=easy"), drawn("difficulty=hard,MEDIUM")) == (
        "3",
        "02",
        "13",
    )
    assert api().get(f"{BASE}/random?difficulty=impossible").status_code == 400
    assert api().get(f"{BASE}/counts").json() == {"ARTE, MODA": 1, "CINE": 1, "GEO": 2}
    assert api().get(f"{BASE}/counts?difficulty=hard&type=numeric").json() == {"GEO": 1}


def test_categories_take_turns():
    activate([*many(40), *many(6, 40, category="CINE"), *many(6, 50, category="ARTE")])
    assert set(Counter(card.category for card in dealing.deal(9)).values()) == {3}
    singly = [dealing.deal(1, token="match")[0].category for _ in range(21)]
    assert Counter(singly) == {"GEO": 9, "CINE": 6, "ARTE": 6}
    # Even chances give 100; by size it would be 23. Chance strays this far once in a billion runs.
    assert sum(dealing.deal(1)[0].category != "GEO" for _ in range(150)) > 60


def test_turns_follow_a_history_that_another_process_changed():
    activate([*many(40), *many(40, 40, category="CINE")])
    ana = Player(7)

    def next_three():
        return [dealing.deal(1, player=ana)[0].category for _ in range(3)]

    def serve_elsewhere(category, count):
        unseen = Question.objects.filter(category=category).exclude(pk__in=Served.objects.values("question"))
        Served.objects.bulk_create(Served(audience=ana.who, question=one) for one in unseen[:count])

    next_three()
    serve_elsewhere("GEO", 6)
    assert next_three() == ["CINE"] * 3
    serve_elsewhere("CINE", dealing.RECENT + 1)
    assert next_three() == ["GEO"] * 3
    Served.objects.all().delete()
    serve_elsewhere("GEO", 3)
    assert next_three() == ["CINE"] * 3


def test_no_subject_comes_again_while_there_are_others():
    activate([pair(a, b) for a, b in combinations("ABCDEFGH", 2)])

    def subjects(cards):
        return [name for card in cards for name in Question.objects.get(pk=card.pk).tie.subjects]

    assert len(set(subjects(dealing.deal(4)))) == 8
    assert len(set(subjects(dealing.deal(1, token="match")[0] for _ in range(4)))) == 8
    assert len(dealing.deal(50)) == 28


def test_a_duel_deals_everyone_one_hand(api, keyed):
    store(*[numeric(f"¿{n}?", 100) for n in range(30)], status="ACTIVE")
    ana, game = api("PLAYER"), keyed("game")
    hand = ana.get(f"{BASE}/duel", {"token": "d", "count": 5}).json()
    url = f"{BASE}/{hand[0]['id']}/answer"
    only(Question(pk=hand[4]["id"])).update(status="REJECTED")
    assert game.get(f"{BASE}/duel", {"token": "d"}).json() == hand[:4]
    assert ana.post(url, {"value": 1, "token": "d"}).json()["correct"] is False
    assert game.post(url, {"value": 100, "token": "d", "player": "leo"}).json()["correct"] is True
    assert api().get(f"{BASE}/duel").status_code == 400


def test_rivals_who_ask_at_once_get_one_hand(together):
    store(*many(30), status="ACTIVE")
    one, other = together(*[lambda: dealing.duel("d", 5)] * 2)
    assert (len(one), one) == (5, other)


def test_first_answers_correct_the_difficulty_and_outlast_a_crawl():
    activate(crawl({"Ana": 100}, difficulty="EASY"))
    question = Question.objects.get()

    def level_after(names):
        for name in names:
            play.grade(question, Player(key_id=1, guest=name), value=1, option_id=None)
        return only(question).get().difficulty

    assert [level_after("a" * 20), level_after("bcd"), level_after("efghijklmnopqrst")] == [
        "EASY",
        "MEDIUM",
        "HARD",
    ]
    ingest(crawl({"Ana": 100}, difficulty=0.1))
    assert only(question).values_list("hardness", "difficulty").get() == (0.1, "HARD")
