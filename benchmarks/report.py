"""What a benchmark returns, and the helpers that all of them use."""

import contextlib
import importlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "7b0fd13"


@dataclass(frozen=True)
class Ratio:
    """Two figures from one run. The ratio is `ours / beside`; a plain figure has no `beside`."""

    work: str
    ours: float
    unit: str
    beside_what: str = ""
    beside: float = 1.0
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.ours / self.beside

    @property
    def met(self) -> bool | None:
        """None where there is no target."""
        if self.at_least is None and self.at_most is None:
            return None
        return (self.at_least or 0) <= self.ratio <= (float("inf") if self.at_most is None else self.at_most)


class Unavailable(Exception):
    """The benchmark cannot run on this machine; the message says what it lacks."""


def measure_in_child(name: str, scale: float) -> list[Ratio]:
    """Run a benchmark's `measure`, in a process whose standard output is not the report's."""
    os.dup2(2, 1)
    return importlib.import_module(f"benchmarks.{name}").measure(scale)


def seconds(work: Callable[[], object], repeat: int = 1) -> float:
    """The median time of `work`."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cpu_milliseconds(work: Callable[[], object], repeat: int) -> float:
    """The median CPU time of `work`, in this process and in the one of PostgreSQL that serves it."""
    from django.db import connection

    clocks = [time.CLOCK_PROCESS_CPUTIME_ID]
    if connection.vendor == "postgresql":
        clocks.append(~connection.connection.info.backend_pid << 3 | 2)  # Linux's `clock_getcpuclockid`.
    times = []
    for _ in range(repeat):
        start = sum(map(time.clock_gettime, clocks))
        work()
        times.append(sum(map(time.clock_gettime, clocks)) - start)
    return 1000 * statistics.median(times)


def tree_seconds(pid: int) -> float:
    """The CPU time so far of a process and all its descendants, the living and those that were waited for."""
    total = 0.0
    for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


@contextlib.contextmanager
def release() -> Iterator[Path]:
    """A checkout of the last release, with this one's redb binding."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        raise Unavailable(f"this clone lacks the commit {RELEASE}")
    with tempfile.TemporaryDirectory(prefix="versus-release-") as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        for binding in ROOT.glob("scheduling/redb/*.so"):
            shutil.copy(binding, Path(folder, "scheduling", "redb"))
        yield Path(folder)


@contextlib.contextmanager
def scratch_database() -> Iterator[None]:
    """Django on a new home and a new database, which children find too. Once in a process.

    `python -m benchmarks` runs each benchmark in its own process, with `DB_*` naming a PostgreSQL
    server that it started for them.
    """
    import django
    from django.db import connection

    with tempfile.TemporaryDirectory(prefix="versus-bench-") as home:
        Path(home, "schedule.json").write_text('{"jobs": []}')
        os.environ["VERSUS_HOME"] = home
        os.environ["VERSUS_SCHEDULE"] = f"{home}/schedule.json"
        os.environ["DJANGO_SETTINGS_MODULE"] = "versus.settings"
        django.setup()
        original = connection.settings_dict["NAME"]
        postgres = connection.vendor == "postgresql"
        name = f"versus_bench_{os.getpid()}" if postgres else str(original)
        connection.settings_dict["TEST"]["NAME"] = name
        connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
        if postgres:
            os.environ["DB_NAME"] = name
        try:
            yield
        finally:
            connection.creation.destroy_test_db(original, verbosity=0)
