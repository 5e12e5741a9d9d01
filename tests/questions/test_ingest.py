import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from questions import ingest as module
from questions import moderation
from questions.ingest import ingest
from questions.models import Question, QuestionOption, Revision, Status
from tests.questions.samples import binary, many, numeric, only, store, tally

pytestmark = pytest.mark.django_db


def pending():
    return [one.item["correct_value"] for one in Revision.objects.filter(state="PENDING")]


def test_items_are_stored_as_given():
    run = uuid.uuid4()
    odd = "¿Vale \\N, \\t, 100 % o '\"; en un texto?"
    before = timezone.now()
    first, second = store(numeric(odd, 5.97e24, source_url="http://127.0.0.1/a"), binary(), run_id=run)
    assert (first.text, first.correct_value, first.unit, first.tolerance_percent) == (odd, 5.97e24, "km", 5)
    assert (first.status, first.run_id, first.source_url) == ("PENDING_REVIEW", run, "http://127.0.0.1/a")
    assert (
        before <= first.scraped_at < second.scraped_at <= second.last_seen_at < before + timedelta(minutes=5)
    )
    assert second.as_draft().options == (("Claro", True), ("Turbio", False))
    assert {row.pk.version for row in (first, second, *second.options.all())} == {4}


def test_a_second_run_inserts_nothing_and_notes_when_each_was_seen():
    ingest(many(4))
    long_ago = timezone.now() - timedelta(days=9)
    Question.objects.update(last_seen_at=long_ago)
    assert tally(ingest(many(3))) == (0, 3, 0, 0)
    assert Question.objects.get(last_seen_at=long_ago).text == "¿Pregunta 3?"
    assert QuestionOption.objects.count() == 4


def test_escaped_and_spaced_spellings_are_one_question():
    counts = ingest([numeric("¿Cuándo nació Sal &amp; Limón?"), numeric("¿Cuándo nació Sal & Limón?  ")])
    assert tally(counts) == (1, 1, 0, 0)
    assert Question.objects.get().text == "¿Cuándo nació Sal & Limón?"


def test_the_same_option_twice_is_an_error():
    assert tally(ingest([binary(right="Aldeanueva", wrong="aldeanueva ")])) == (0, 0, 0, 1)


def test_bad_items_cost_no_other(monkeypatch):
    monkeypatch.setattr(module, "BATCH_SIZE", 7)
    bad = [
        numeric("x" * 900),
        numeric("\ud800"),
        None,
        *[numeric(f"¿Nada {n}?", float("nan")) for n in range(9)],
    ]
    counts = ingest(
        [item for pair in zip(many(12), bad, strict=True) for item in pair] + [numeric("¿N\x00UL?")]
    )
    assert (tally(counts), counts.found, Question.objects.count()) == ((13, 0, 0, 12), 25, 13)
    assert counts.reasons == {
        "text_too_long": 1,
        "invalid_text": 1,
        "not_an_item": 1,
        "correct_value_not_finite": 9,
    }
    assert len(counts.rejections) == 3 + module.SAMPLES_PER_REASON
    assert (counts.rejections[3].position, counts.rejections[3].sample) == (7, "¿Nada 0?")
    assert all(one.sample.isprintable() for one in counts.rejections)


def test_a_batch_and_its_counts_commit_together(monkeypatch):
    monkeypatch.setattr(module, "BATCH_SIZE", 3)
    recorded = []

    def record(counts):
        if recorded:
            raise TimeoutError("the lease is lost")
        recorded.append(counts.inserted)

    with pytest.raises(TimeoutError):
        ingest(many(6), on_batch=record)
    assert recorded == [Question.objects.count()] == [3]


def test_counts_are_exact_with_simultaneous_writers(together, monkeypatch):
    monkeypatch.setattr(module, "BATCH_SIZE", 100)
    items = many(1200)
    results = together(lambda: ingest(items), lambda: ingest(items[::-1]), lambda: ingest(items))
    assert sum(counts.inserted for counts in results) == Question.objects.count() == 1200
    assert sum(counts.duplicate for counts in results) == 2400
    assert QuestionOption.objects.count() == 1200


def test_a_large_batch_takes_few_queries(django_assert_max_num_queries):
    for expected in (2000, 0, 0, 0), (0, 2000, 0, 0):
        with django_assert_max_num_queries(20):
            assert tally(ingest(many(2000))) == expected


def test_a_new_answer_is_proposed_once_and_follows_the_source():
    (question,) = store(numeric(value=100))
    assert tally(ingest([numeric(value=120)])) == (0, 0, 1, 0)
    assert tally(ingest([numeric(value=120)])) == (0, 1, 0, 0)
    assert (only(question).get().correct_value, pending()) == (100, [120])
    assert tally(ingest([numeric(value=130), numeric(value=140)])) == (0, 0, 2, 0)
    assert pending() == [140]
    assert tally(ingest([numeric(value=100)])) == (0, 1, 0, 0)
    assert pending() == []


def test_two_answers_in_one_batch():
    assert tally(ingest([numeric(value=1), numeric(value=2)])) == (1, 0, 1, 0)
    assert (Question.objects.get().correct_value, pending()) == (1, [2])


def test_what_counts_as_another_answer():
    store(binary(), numeric())
    same = [
        binary(options=binary(right="CLARO")["options"][::-1]),
        numeric(tolerance_percent=9, category="X"),
    ]
    assert tally(ingest(same)) == (0, 2, 0, 0)
    assert tally(ingest([binary(right="Turbio", wrong="Claro"), numeric(unit="millas")])) == (0, 0, 2, 0)


def test_a_rejected_question_never_returns():
    (question,) = store(numeric())
    ingest([numeric(value=8)])
    moderation.set_status(only(question), Status.REJECTED, "eva")
    assert tally(ingest([numeric(), numeric(value=9)])) == (0, 2, 0, 0)
    assert (Question.objects.get().status, pending()) == ("REJECTED", [])
