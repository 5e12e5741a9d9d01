"""`python -m benchmarks.drill`: run the drill, print what happened, and exit 1 if a requirement broke."""

import contextlib
import json
import math
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click
from django.db import Error as DatabaseFault

from benchmarks.drill.cluster import Cluster
from benchmarks.drill.faults import Fault, Step
from benchmarks.report import tree_seconds
from tests.support import services
from tests.support.site import Site
from versus.cli.common import boot

_FLAT, _SOAK_DAYS = 1.1, 10


@click.command()
@click.option("--embedded", is_flag=True, help="SQLite and the file broker, not PostgreSQL and Redis.")
@click.option("--occurrences", default=200, show_default=True, type=click.IntRange(1))
@click.option(
    "--days",
    default=1,
    show_default=True,
    type=click.IntRange(1, 999),
    help=f"Spread them over so many simulated days. With {_SOAK_DAYS} or more, memory must stay flat.",
)
@click.option("--crawls", default=50, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True)
@click.option("--without-claim", is_flag=True, help="No claim, and messages delivered again. It must fail.")
@click.option(
    "--logs", type=click.Path(path_type=Path), help="A folder in which to keep the processes' logs."
)
def main(
    embedded: bool,
    occurrences: int,
    days: int,
    crawls: int,
    seed: int,
    without_claim: bool,
    logs: Path | None,
) -> None:
    began = time.monotonic()
    with contextlib.ExitStack() as scope:
        folder = Path(scope.enter_context(tempfile.TemporaryDirectory(prefix="versus-drill-")))
        site = scope.enter_context(Site())
        kinds = (services.Postgres, services.Redis)
        servers = [None if embedded else scope.enter_context(services.running(kind)) for kind in kinds]
        _set_environment(folder, site, [server for server in servers if server])
        os.environ["VERSUS_DRILL_WITHOUT_CLAIM"] = "1" if without_claim else ""
        # A short drill ends sooner so. A long one would be mostly ticks, and lose leases to a busy machine.
        tick, lease = ("2", "6") if days == 1 else ("20", "30")
        os.environ.update(VERSUS_TICK_SECONDS=tick, VERSUS_LEASE_SECONDS=lease)
        boot()
        from benchmarks.drill.audit import audit, audit_day
        from benchmarks.drill.director import Director

        cluster = Cluster(folder, *servers)
        jobs = math.ceil(occurrences / days)
        drill = Director(cluster, site, jobs, days, crawls, seed, harm=not without_claim)
        if without_claim:
            drill.planned = {(job, 0): (Fault.REDELIVER, Step.DURING_VISIT) for job in drill.jobs}
        drill.write_schedule()
        try:
            for _ in drill.run():
                progress = f"{drill.struck.total()} faults, {drill.memory[-1]:.0f} MB"
                click.echo(f"Day {drill.day} ended at {time.monotonic() - began:.0f} s: {progress}", err=True)
                with contextlib.suppress(DatabaseFault):  # It is all looked at again at the end.
                    for broken in audit_day(drill, drill.day):
                        click.echo(f"Broken: {broken}", err=True)
        finally:
            cluster.stop()
            if logs:
                logs.mkdir(parents=True, exist_ok=True)
                for log in folder.glob("*.log"):
                    shutil.copy(log, logs)
        report: dict[str, Any] = {
            "occurrences": jobs * (drill.day + 1),
            "crawls": crawls,
            "visits": sum(map(len, drill.shown.values())),
            "webhooks": sum(map(len, drill.webhooks.values())),
            "faults": drill.struck,
            "faults_whose_step_never_came": len(drill.planned),
            "died_unharmed": cluster.died,
            "seconds": round(time.monotonic() - began),
            "cpu_seconds": round(tree_seconds(os.getpid())),
            "broken": audit(drill),
        }
    if len(drill.memory) == days >= _SOAK_DAYS:
        calm = drill.memory[(days + 1) // 2 :]
        fifth = len(calm) // 5
        warm, last = statistics.median(calm[fifth : 2 * fifth]), statistics.median(calm[-fifth:])
        report["megabytes"] = {"second fifth": round(warm), "last fifth": round(last)}
        report["broken"] += ["memory grew"] if last > _FLAT * warm else []
    click.echo(json.dumps(report, indent=2))
    sys.exit(bool(report["broken"]))


def _set_environment(folder: Path, site: Site, servers: list[services.Server]) -> None:
    for name in [name for name in os.environ if name.startswith(("VERSUS_", "DB_", "REDIS_URL"))]:
        del os.environ[name]
    (folder / "tmp").mkdir()
    (folder / "schedule.json").touch()
    for server in servers:
        os.environ.update(server.env)
    os.environ.update(
        VERSUS_HOME=str(folder / "home"),
        VERSUS_SCHEDULE=str(folder / "schedule.json"),
        VERSUS_CRAWL_DELAY="0",
        VERSUS_DRILL_SITE=site.url(""),
        # The recipe always fits. If it did not, this would fail the reading rather than load a model.
        VERSUS_MODEL=str(folder / "no-model"),
        SCRAPER_DIR=str(Path(__file__).parent / "sources"),
    )


main()
