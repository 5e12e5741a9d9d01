from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from questions.conf import conf


@pytest.fixture
def setting(monkeypatch):
    def change(name, value):
        monkeypatch.setenv(name, value)
        conf.cache_clear()

    yield change
    conf.cache_clear()


@pytest.fixture
def together(transactional_db):
    """Runs functions at the same moment, each on its own connection, and gives their results."""

    def run(*works):
        barrier = Barrier(len(works))

        def one(work):
            try:
                barrier.wait()
                return work()
            finally:
                connection.close()

        with ThreadPoolExecutor(len(works)) as pool:
            return list(pool.map(one, works))

    return run
