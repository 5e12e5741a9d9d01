"""The thread that writes a crawl's questions, counts and log, so that downloads never wait for it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from django.db import InterfaceError, OperationalError, connection

from questions.ingest import BATCH_SIZE, Counts, ingest
from spiders import catalog, runs
from spiders.conf import crawl_config
from spiders.crawl.logs import LogTail
from spiders.crawl.witness import Witness
from spiders.models import SpiderRun
from versus.core import preparation
from versus.core.config import config
from versus.core.models import LeaseLost, RunStatus
from versus.core.redaction import printable, redact

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 0.5
_MOST_WAITING = 3 * BATCH_SIZE


def held_run(run_id: str) -> SpiderRun:
    try:
        return SpiderRun.objects.get(pk=run_id)
    finally:
        connection.close()


def own_run(name: str, target_url: str) -> SpiderRun:
    """The run of a bare `scrapy crawl`, which may be the first thing ever done in this home."""
    try:
        preparation.migrate()
        return runs.start_here(catalog.register(name, target_url), by="scrapy crawl")
    finally:
        connection.close()


class Recorder:
    """Writes when a batch is full, twice a second, and on closing.

    A batch commits together with the run's counts, and only while the lease is held. Whenever this
    process is killed, the counts are those of the questions that were stored.
    """

    def __init__(self, run: SpiderRun, witness: Witness, stop_crawl: Callable[[str], None]) -> None:
        self._run = run
        self._witness = witness
        self._stop_crawl = stop_crawl
        self._total = Counts()
        self._waiting: deque[Mapping[str, Any]] = deque()
        self._due = threading.Event()
        self._closing = False
        self._log = LogTail()
        self._deadline = time.monotonic() + crawl_config().timeout
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        return len(self._waiting) > _MOST_WAITING and self._thread.is_alive()

    def add(self, item: Mapping[str, Any]) -> None:
        self._waiting.append(item)
        if len(self._waiting) == BATCH_SIZE:
            self._due.set()

    def close(self) -> None:
        self._closing = True
        self._due.set()
        self._thread.join()
        log.info(
            "Found %(found)d: %(questions_inserted)d inserted, %(duplicate)d duplicate, "
            "%(changed)d changed, %(rejected)d rejected",
            self._fields(self._total),
        )

    def conclude(self, status: str, reason: str) -> None:
        """End a run that has no supervisor to do it."""
        log.log(logging.ERROR if status == RunStatus.FAILED else logging.INFO, "Run %s. %s", status, reason)
        try:
            runs.conclude(self._run, RunStatus(status), reason, self._log.text())
        finally:
            connection.close()

    def _work(self) -> None:
        try:
            while True:
                last = self._closing
                self._store([self._waiting.popleft() for _ in range(min(len(self._waiting), BATCH_SIZE))])
                if last and not self._waiting:
                    return None
                if time.monotonic() > self._deadline:  # A bare crawl has no parent to keep the time.
                    why = f"it timed out after {crawl_config().timeout:g} s"
                    runs.conclude(self._run, RunStatus.FAILED, why, self._log.text())
                    return self._stop_crawl(why)
                if len(self._waiting) < BATCH_SIZE and not self._closing:
                    self._due.wait(_FLUSH_SECONDS)
                    self._due.clear()
        except LeaseLost:
            self._stop_crawl("the run was cancelled, or its lease expired")
        except Exception as error:
            log.exception("Could not store the questions")
            self._stop_crawl(f"the questions could not be stored: {error}")
        finally:
            connection.close()

    def _store(self, batch: list[Mapping[str, Any]]) -> None:
        """Bear a restart of the database for as long as the lease lasts."""
        give_up = time.monotonic() + config().lease_seconds
        after = self._total

        def write_counts(counts: Counts) -> None:
            nonlocal after
            after = deepcopy(self._total)
            after.add(counts)
            if not self._run.heartbeat(**self._fields(after), **self._log.news()):
                raise LeaseLost

        while True:
            try:
                if not batch:
                    write_counts(Counts())
                elif after is self._total or not self._committed(after):
                    ingest(batch, run_id=self._run.pk, on_batch=write_counts)
                self._total = after
                return
            except (OperationalError, InterfaceError) as error:
                if time.monotonic() > give_up:
                    raise
                log.warning("The database failed; trying again: %s", error)
                connection.close()
                time.sleep(1)

    def _committed(self, counts: Counts) -> bool:
        """A connection that broke during COMMIT may have stored the batch all the same."""
        return SpiderRun.objects.filter(pk=self._run.pk, found=counts.found).exists()

    def _fields(self, counts: Counts) -> dict[str, Any]:
        pages, page_reasons, page_samples = self._witness.so_far()
        samples = [*page_samples, *[(r.reason, r.message, r.sample) for r in counts.rejections]]
        return {
            "found": counts.found,
            "questions_inserted": counts.inserted,
            "duplicate": counts.duplicate,
            "changed": counts.changed,
            "rejected": counts.rejected,
            "pages": pages,
            "errors": counts.rejected + page_reasons.total(),
            "faults": {
                "version": 1,
                "reasons": {**page_reasons, **counts.reasons},
                "samples": [
                    {"reason": reason, "message": printable(redact(why)), "sample": printable(redact(sample))}
                    for reason, why, sample in samples
                ],
            },
        }
