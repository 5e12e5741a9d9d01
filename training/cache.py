"""Work that is kept in a folder, so that a run goes on from where the last one stopped."""

import multiprocessing
import pickle
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, TypeVar

import click

_T = TypeVar("_T")


@dataclass(frozen=True)
class Cache:
    folder: Path
    processes: int

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.pickle"

    def kept(self, name: str, work: Callable[[], _T]) -> _T:
        if not self.path(name).exists():
            start = time.process_time()
            self.keep(name, work())
            click.echo(f"{name}: done in {(time.process_time() - start) / 60:.1f} CPU minutes", err=True)
        result: _T = self.read(name)
        return result

    def all_kept(self, works: Mapping[str, Callable[[], _T]]) -> list[_T]:
        """Those that are missing are worked on side by side."""
        self.in_parallel(partial(self.kept, name, works[name]) for name in self.missing(works))
        return [self.read(name) for name in works]

    def missing(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.path(name).exists()]

    def keep(self, name: str, result: object) -> None:
        part = self.path(name).with_suffix(".part")
        part.parent.mkdir(parents=True, exist_ok=True)
        part.write_bytes(pickle.dumps(result))
        part.rename(self.path(name))

    def read(self, name: str) -> Any:
        return pickle.loads(self.path(name).read_bytes())

    def in_parallel(self, works: Iterable[Callable[[], object]]) -> None:
        """Each in a process of its own, as soon as a core is free."""
        children: list[BaseProcess] = []
        for work in works:
            while len(running := [child for child in children if child.is_alive()]) >= self.processes:
                wait([child.sentinel for child in running])
            children.append(multiprocessing.get_context("fork").Process(target=work))
            children[-1].start()
        for child in children:
            child.join()
        if any(child.exitcode for child in children):
            raise click.ClickException("A step failed; run again to go on from there.")
