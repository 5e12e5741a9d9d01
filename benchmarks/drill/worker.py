"""The real Celery application, with the changes that the drill needs.

It halts at the steps of an attempt until the drill lets it go on, which is how a fault lands on an exact
step. It sends every message twice. Its clock is where the drill sets it, and it retries webhooks sooner.
Its children last longer, or a long drill would be mostly their starts. And on request it leaves the claim
out, to show that the drill can fail.
"""

import dataclasses
import functools
import os
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

import django
import httpx
import time_machine
from celery import Task, signals

from benchmarks.drill.faults import Step
from celery_app import app

django.setup()

from scheduling.models import JobRun  # noqa: E402
from scheduling.rules import retries  # noqa: E402
from scheduling.run import markers, output, subprocesses  # noqa: E402
from scheduling.run.attempts import Attempt  # noqa: E402
from scheduling.run.subprocesses import Children  # noqa: E402
from versus.core import webhooks  # noqa: E402
from versus.core.processes import dispatch  # noqa: E402

__all__ = ["app"]

_drill = httpx.Client(base_url=os.environ["VERSUS_DRILL_SITE"], timeout=120, trust_env=False)
_attempt: Attempt | None = None
_task_began = 0.0


def _halt(step: Step | None) -> None:
    global _attempt
    if step and _attempt and threading.current_thread() is threading.main_thread():
        report = {"step": step, "job": _attempt.job.name, "pid": os.getpid()}
        if not _drill.post("/step", json=report).json():
            _attempt = None


@signals.task_prerun.connect
def _begins(**_: object) -> None:
    global _task_began
    _task_began = time.monotonic()


@signals.task_postrun.connect
def _handled(task: Task, **_: object) -> None:
    if task.name == "scheduling.run":
        _drill.post("/handled", json={"began": _task_began})


def _follow_clock() -> None:
    """The database's clock stays right, as that of another machine would."""
    setting = Path(os.environ["VERSUS_DRILL_CLOCK"])
    clock = time_machine.travel(time.time()).start()
    while True:
        # By the true time, or a process that was held up here would lag, and its messages expire unread.
        wanted = int(setting.read_text()) + time_machine.escape_hatch.time.time()
        if abs(time.time() - wanted) > 0.5:
            clock.move_to(wanted)
        time.sleep(0.1)


def _halting(work: Callable[..., Any], before: Step | None = None, after: Step | None = None) -> Any:
    @functools.wraps(work)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        _halt(before)
        result = work(*args, **kwargs)
        _halt(after)
        return result

    return wrapped


def _make(attempt: Attempt, make: Callable[[Attempt], None] = Attempt.make) -> None:
    global _attempt
    _attempt = attempt
    try:
        make(attempt)
    finally:
        _attempt = None


def _write(
    path: Path, *args: Any, write: Callable[..., None] = output.write_atomically, **kwargs: Any
) -> None:
    halting = (
        write if path.name.endswith(".status.json") else _halting(write, Step.BEFORE_FILE, Step.AFTER_FILE)
    )
    halting(path, *args, **kwargs)


def _send_twice(*message: Any, send: Callable[..., None] = dispatch._send) -> None:
    send(*message)
    send(*message)


Attempt.make = _make
Children.visit = _halting(Children.visit, Step.BEFORE_VISIT, Step.AFTER_VISIT)
Children.read = _halting(Children.read, Step.BEFORE_READING)
output.write_atomically = _write
markers.Markers.mark = _halting(markers.Markers.mark, Step.BEFORE_MARKER)
dispatch._send = _send_twice
webhooks._FIRST_RETRY = webhooks._LONGEST_RETRY = timedelta(seconds=2)
for stage, keep in subprocesses._KEEP.items():
    subprocesses._KEEP[stage] = dataclasses.replace(keep, requests=500, idle_seconds=120)
threading.Thread(target=_follow_clock, daemon=True).start()

if os.environ.get("VERSUS_DRILL_WITHOUT_CLAIM"):
    # Check, work, mark: a run stays there for the taking until its work is done.
    JobRun.claim = lambda run: True
    JobRun._row = lambda run, statuses: JobRun.objects.active().filter(pk=run.pk)
    retries.backoff = lambda *_: timedelta(
        0
    )  # Stamped with the claim, it too would turn a second worker away.
