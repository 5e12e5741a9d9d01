from types import SimpleNamespace

import pytest
from django.utils import timezone

from questions.ingest import ingest
from questions.models import Question
from spiders.models import Spider, SpiderRun
from tests.scheduling.world import World, entry
from versus.core.models import RunStatus

HOSTILE = '<img src=x onerror="alert(1)">'


@pytest.fixture
def populated(shared_db, home):
    """One of everything, with markup wherever text may come from a page."""
    world = World(home)
    world.schedule(entry())
    world.tick("10:15")
    spider = Spider.objects.create(name="rivers", target_url="http://127.0.0.1/rivers")
    run = SpiderRun.objects.create(spider=spider)
    run.claim()
    numeric = {"text": f"¿Cuánto mide {HOSTILE}?", "type": "NUMERIC", "category": "GEO", "unit": "km"}
    options = [{"text": "Sí", "is_correct": True}, {"text": HOSTILE, "is_correct": False}]
    binary = {"text": "¿Es el Ebro un río?", "type": "BINARY", "category": "GEO", "options": options}
    ingest([numeric | {"correct_value": 930.5}, binary], run_id=run.pk)
    ingest([numeric | {"correct_value": 2000}])
    Question.objects.update(status="ACTIVE", last_seen_at=timezone.now())
    run.finish(RunStatus.FAILED, HOSTILE, log=HOSTILE)
    return SimpleNamespace(world=world, spider=spider, run=run, question=Question.objects.get(type="NUMERIC"))
