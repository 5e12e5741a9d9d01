"""`versus up` as a whole: its memory at rest, and its API under a bounded load on loopback."""

import asyncio
import os
import re
import subprocess
import sys
import time
from statistics import mean, median

import httpx
import psutil

from benchmarks.report import Ratio, scratch_database, seconds, tree_seconds
from tests.support.processes import free_port, wait_for

_PLAYERS = 8
_QUESTIONS = 10_000
#: The routes take turns, so that other work on the machine slows all alike.
_ROUNDS, _REQUESTS_EACH = 20, 25
_PATHS = ("/healthz", "/api/questions/random", "/api/admin/spiders")
_TARGETS = {"/api/questions/random": 0.5}


def measure(scale: float) -> list[Ratio]:
    # What `versus up` is with no settings.
    for name in [name for name in os.environ if name.startswith(("DB_", "REDIS_URL"))]:
        del os.environ[name]
    with scratch_database():
        tokens, port = _fill(), free_port()
        command = [sys.executable, "-m", "versus", "up", "--port", str(port)]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as up:
            try:
                assert up.stderr
                next(line for line in up.stderr if line.startswith(b"API:"))
                wait_for(lambda: httpx.get(f"http://127.0.0.1:{port}/readyz", timeout=60).is_success)
                time.sleep(20)  # Until each periodic task has run once.
                family = [psutil.Process(up.pid), *psutil.Process(up.pid).children(recursive=True)]
                held = sum(process.memory_full_info().pss for process in family) / 2**20
                rounds = [
                    [_load(up.pid, port, path, tokens) for path in _PATHS]
                    for _ in range(max(2, round(_ROUNDS * scale)))
                ]
            finally:
                up.terminate()
    rates = [median(rate for rate, _ in turns) for turns in zip(*rounds, strict=True)]
    costs = [mean(cost for _, cost in turns) * 1000 for turns in zip(*rounds, strict=True)]
    ratios = [Ratio("`versus up` at rest (PSS)", held, "MB", at_most=350, note=f"{len(family)} processes.")]
    for path, rate, cost in list(zip(_PATHS, rates, costs, strict=True))[1:]:
        note, target = f"Server CPU: {cost:.2f} ms against {costs[0]:.2f}.", _TARGETS.get(path)
        ratios.append(Ratio(f"GET {path}", rate, "requests/s", "GET /healthz", rates[0], target, note=note))
    return ratios


def _fill() -> list[str]:
    """Gives each player's token."""
    from questions.ingest import ingest
    from questions.models import Question, Status
    from versus.core.auth import tokens
    from versus.core.models import User

    options = [{"text": "Sí", "is_correct": True}, {"text": "No", "is_correct": False}]
    item = {"type": "BINARY", "category": "GEO", "options": options}
    ingest(item | {"text": f"¿Pregunta {number}?"} for number in range(_QUESTIONS))
    Question.objects.update(status=Status.ACTIVE)
    players = [User.objects.create_superuser(f"player{number}") for number in range(_PLAYERS)]
    return [str(tokens.issue(player).access_token) for player in players]


def _load(server: int, port: int, path: str, tokens: list[str]) -> tuple[float, float]:
    """Requests a second, and the server's CPU seconds for each, with a connection for each token."""

    async def together() -> None:
        await asyncio.gather(*(_ask(port, path, token) for token in tokens))

    used, count = tree_seconds(server), len(tokens) * _REQUESTS_EACH
    elapsed = seconds(lambda: asyncio.run(together()))
    return count / elapsed, (tree_seconds(server) - used) / count


async def _ask(port: int, path: str, token: str) -> None:
    """The client is bare sockets, since it shares the cores with the server."""
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {token}\r\n\r\n".encode()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for _ in range(_REQUESTS_EACH):
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        length = re.search(rb"Content-Length: (\d+)", head)
        if not (length and head.startswith(b"HTTP/1.1 200")):
            raise RuntimeError(f"{path} answered {head!r}")
        await reader.readexactly(int(length[1]))
    writer.close()
