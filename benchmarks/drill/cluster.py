"""Two beats and three workers, and the means to hurt them. Linux only."""

import contextlib
import functools
import os
import random
import resource
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import psutil

from benchmarks.drill.faults import Fault
from tests.support.services import Server
from versus.core.config import config
from versus.core.files import write_atomically
from versus.core.processes.warden import die_with_parent

_OUTAGE_SECONDS = 3
#: More than the scheduler takes for the difference between two machines.
_CLOCK_SECONDS = 10 * 60
_WORKER = ["--app", "benchmarks.drill.worker", "worker", "--pool", "solo"]
_BEAT = ["--app", "benchmarks.drill.worker", "beat"]


class Cluster:
    def __init__(self, folder: Path, database: Server | None, broker: Server | None) -> None:
        self.folder, self._database, self._broker = folder, database, broker
        self._commands = {"beat1": _BEAT, "beat2": _BEAT} | {f"worker{n}": _WORKER for n in (1, 2, 3)}
        # On SQLite the home is the database, so there is only one.
        self.homes = {name: folder / (name if database else "home") for name in self._commands}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        #: The processes that ended with no fault aimed at them.
        self.died: list[str] = []
        self.receiver_down_until = 0.0
        self._killed: set[int] = set()
        self._outage = threading.Lock()
        self._mending: list[threading.Thread] = []
        self.outputs, self._clock = folder / "outputs", folder / "clock"

    def revive(self) -> None:
        """What an init system would do."""
        for name, command in self._commands.items():
            if process := self.processes.get(name):
                if process.poll() is None:
                    continue
                if process.pid not in self._killed:
                    self.died.append(name)
            env = {"VERSUS_HOME": str(self.homes[name]), "TMPDIR": str(self.folder / "tmp")}
            env["VERSUS_DRILL_CLOCK"] = str(self._clock)
            with (self.folder / f"{name}.log").open("ab") as log:
                self.processes[name] = subprocess.Popen(
                    [sys.executable, "-m", "celery", "--quiet", *command],
                    env=os.environ | env,
                    stdout=log,
                    stderr=log,
                    preexec_fn=lambda: die_with_parent(signal.SIGKILL),
                )

    def set_clock(self, moment: datetime) -> None:
        write_atomically(self._clock, str(round(moment.timestamp() - time.time())))

    def strike(self, fault: Fault, worker: int, job: str, chance: random.Random) -> None:
        """Returns once the fault is in place. Whatever can be undone is, a little later."""
        match fault:
            case Fault.KILL_WORKER:
                self._kill(worker)
            case Fault.KILL_BEAT:
                self._kill(self.processes[chance.choice(["beat1", "beat2"])].pid)
            case Fault.KILL_CHILD:
                # Stopped first, so that one which waits dies with the next request in hand.
                self._later(0.5, functools.partial(_kill_children, _stop_children(worker)))
            case Fault.KILL_WAITING_CHILD:
                _kill_children(_stop_children(worker))
            case Fault.CLOCK_BACK | Fault.CLOCK_FORWARD:
                step = -2 * _CLOCK_SECONDS if fault is Fault.CLOCK_BACK else _CLOCK_SECONDS
                write_atomically(self._clock, str(int(self._clock.read_text()) + step))
            case Fault.STOP_RECEIVER:
                self.receiver_down_until = time.monotonic() + 2 * _OUTAGE_SECONDS
            case Fault.BLOCK_OUTPUT:
                # A folder in its place, since root can write to one that is read-only.
                (path := self.outputs / f"{job}.json").unlink(missing_ok=True)
                path.mkdir(parents=True)
                self._later(_OUTAGE_SECONDS, path.rmdir)
            case Fault.DELETE_OUTPUTS:
                for path in sorted(self.outputs.glob("job*[0-9].json"))[:5]:
                    with contextlib.suppress(OSError):
                        path.unlink()
            case Fault.FREEZE:
                _signal(worker, signal.SIGSTOP)
                self._later(config().lease_seconds + 4, lambda: _signal(worker, signal.SIGCONT))
            case Fault.STOP_DATABASE | Fault.STOP_BROKER:
                server = self._database if fault is Fault.STOP_DATABASE else self._broker
                assert server
                self._interrupt(server.stop, server.start)
            case Fault.FULL_DISK:
                self._interrupt(
                    lambda: self._limit_files(0), lambda: self._limit_files(resource.RLIM_INFINITY)
                )
            case Fault.DAMAGE_MARKERS:
                for path in {home / "markers.redb" for home in self.homes.values()}:
                    with contextlib.suppress(FileNotFoundError), path.open("r+b") as file:
                        file.seek(chance.choice([0, 4096]))
                        file.write(chance.randbytes(8192))

    @property
    def is_whole(self) -> bool:
        return not any(thread.is_alive() for thread in self._mending)

    def memory(self) -> float:
        """Megabytes that the beats and workers hold as their own, children apart."""
        living = [process for process in self.processes.values() if process.poll() is None]
        return sum(psutil.Process(process.pid).memory_full_info().uss for process in living) / 2**20

    def stop(self) -> None:
        for thread in self._mending:
            thread.join()
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def survivors(self) -> list[psutil.Process]:
        """Every process that descends from the cluster, even as an orphan."""
        found = []
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get("TMPDIR", "").startswith(str(self.folder / "tmp")):
                found.append(process)
        return found

    def _kill(self, pid: int) -> None:
        self._killed.add(pid)
        _signal(pid, signal.SIGKILL)

    def _limit_files(self, size: int) -> None:
        """A limit of no bytes fails every write, as a full disk does, and needs no mount."""
        for process in self.survivors():
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def _interrupt(self, begin: Callable[[], None], end: Callable[[], None]) -> None:
        def mend() -> None:
            try:
                end()
            finally:
                self._outage.release()

        self._outage.acquire()
        begin()
        self._later(_OUTAGE_SECONDS, mend)

    def _later(self, seconds: float, work: Callable[[], object]) -> None:
        timer = threading.Timer(seconds, work)
        timer.start()
        self._mending.append(timer)


def _stop_children(worker: int) -> list[tuple[psutil.Process, psutil.Process]]:
    """Each with its warden."""
    found = []
    with contextlib.suppress(psutil.NoSuchProcess):
        for warden in psutil.Process(worker).children():
            for child in warden.children():
                child.suspend()
                found.append((warden, child))
    return found


def _kill_children(children: list[tuple[psutil.Process, psutil.Process]]) -> None:
    for warden, child in children:
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()
            while warden.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.02)


def _signal(pid: int, number: signal.Signals) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)
