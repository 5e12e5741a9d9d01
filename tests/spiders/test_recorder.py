"""Counts stay exact whatever happens between the crawl and the database."""

import logging
from collections import Counter
from types import SimpleNamespace

import pytest
from django.db import OperationalError

from questions.models import Question
from spiders import runs
from spiders.crawl import recorder
from tests.support.processes import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def record(spider, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", list(logging.root.handlers))
    run, stops = runs.start_here(spider, by="test"), []
    witness = SimpleNamespace(so_far=lambda: (1, Counter(), []))
    writer = recorder.Recorder(recorder.SpiderRun.objects.get(), witness, stops.append)
    yield SimpleNamespace(run=run, writer=writer, stops=stops)
    writer.close()


def item(number):
    return {"text": f"¿{number}?", "type": "NUMERIC", "category": "T", "correct_value": 1, "unit": "km"}


def test_a_small_batch_is_stored_by_the_timer(record):
    record.writer.add(item(1))
    wait_for(Question.objects.count)
    record.run.refresh_from_db()
    assert record.run.questions_inserted == 1


def test_nothing_is_stored_once_the_lease_is_lost(record, monkeypatch):
    real = recorder.ingest

    def cancel_first(*args, **kwargs):
        runs.cancel(record.run, by="test")
        return real(*args, **kwargs)

    monkeypatch.setattr(recorder, "ingest", cancel_first)
    record.writer.add(item(1))
    assert "cancelled" in wait_for(lambda: record.stops)[0]
    record.run.refresh_from_db()
    assert (Question.objects.count(), record.run.found) == (0, 0)


@pytest.mark.parametrize("committed", [False, True])
def test_a_connection_lost_at_commit_neither_loses_nor_recounts_the_batch(record, monkeypatch, committed):
    real, calls = recorder.ingest, []

    def break_once(batch, run_id, on_batch):
        calls.append(batch)
        if len(calls) > 1:
            return real(batch, run_id=run_id, on_batch=on_batch)

        def then_fail(counts):
            on_batch(counts)
            raise OperationalError("the server closed the connection")

        real(batch, run_id=run_id, on_batch=on_batch if committed else then_fail)
        raise OperationalError("the server closed the connection")

    monkeypatch.setattr(recorder, "ingest", break_once)
    for number in range(3):
        record.writer.add(item(number))
    record.writer.close()
    record.run.refresh_from_db()
    assert (Question.objects.count(), record.run.questions_inserted, record.run.found) == (3, 3, 3)
    assert record.stops == []
