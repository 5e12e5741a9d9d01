"""The players' slowest request while `versus questions import` stores a large file, on SQLite."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.ingest import sample_item
from benchmarks.report import Ratio, scratch_database, seconds

_PLAYERS = 4


def measure(scale: float) -> list[Ratio]:
    size = max(20_000, round(300_000 * scale))
    for name in [name for name in os.environ if name.startswith("DB_")]:
        del os.environ[name]
    with scratch_database():
        from django.test import Client

        from questions.ingest import ingest
        from questions.models import Question, Status
        from versus.core.auth import tokens
        from versus.core.models import User

        ingest(sample_item(number) for number in range(size, size + 10_000, 2))
        Question.objects.update(status=Status.ACTIVE)
        os.environ["VERSUS_ANSWER_RATE"] = "100000/minute"
        issued = [tokens.issue(User.objects.create_user(f"player{number}")) for number in range(_PLAYERS)]
        clients = [
            Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token.access_token}"})
            for token in issued
        ]
        file = Path(os.environ["VERSUS_HOME"], "questions.jsonl")
        file.write_text("".join(json.dumps(sample_item(number)) + "\n" for number in range(size)))

        idle = [taken for _ in range(20) for taken in _play(clients[0])][2:]  # The first two load the routes.
        command = [sys.executable, "-m", "versus", "questions", "import", str(file)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as importing:

            def keep_playing(client: Any) -> list[float]:
                times: list[float] = []
                while importing.poll() is None:
                    times += _play(client)
                    time.sleep(0.05 * _PLAYERS)
                return times

            with ThreadPoolExecutor(_PLAYERS) as players:
                busy = [taken for times in players.map(keep_playing, clients) for taken in times]
        assert Question.objects.count() == size + 5000
    note = f"of {len(busy)} draws and answers by {_PLAYERS} players; with no import: {max(idle):.2f} s"
    return [
        Ratio(
            f"A player's slowest request during an import of {size:,}", max(busy), "s", at_most=1, note=note
        )
    ]


def _play(client: Any) -> list[float]:
    """The times of a draw and of its answer. Both write."""
    replies = []
    drawing = seconds(lambda: replies.append(client.get("/api/questions/random?token=match")))
    url, body = f"/api/questions/{replies[0].json()['id']}/answer", {"value": 1, "token": "match"}
    answering = seconds(lambda: replies.append(client.post(url, body, "application/json")))
    assert replies[1].status_code == 200
    return [drawing, answering]
