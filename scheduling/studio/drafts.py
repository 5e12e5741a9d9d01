"""The editor's own visit, which a worker makes, and saving what came of it as a job."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from extraction.result import Result, Status
from extraction.schema import fields_of, same_shape
from scheduling.config import edit
from scheduling.config.spec import JobSpec, origin_of
from scheduling.models import Draft, Job, JobRun, Reading, Snapshot, Target
from scheduling.operations import Refused
from scheduling.rules import checks, windows
from scheduling.run import occurrences, output, politeness, readings
from scheduling.run.subprocesses import Chain, Children, Known
from versus.core.models import RunStatus
from versus.core.processes.dispatch import wake

TASK = "scheduling.draft"
_KEPT = timedelta(days=2)
_WHAT_IS_READ = ("url", "extract_prompt", "locale", "steps", "max_pages", "browser")


def start(entry: edit.Entry, prompt: str, job_name: str = "", version: str = "", url_name: str = "") -> Draft:
    """Queue a visit. With a `job_name` and no `version`, it is for a copy of that job."""
    # The visit is held to the same rules as the job, or it could send a secret where the job may not.
    entry, spec = edit.checked(entry, edit.entry_of(job_name) if job_name else None, over_http=True)
    draft = Draft.objects.create(
        entry_json=json.dumps(entry),
        prompt=prompt,
        job_name=job_name,
        version=version,
        url_name=url_name if url_name in spec.addresses else next(iter(spec.addresses)),
    )
    wake(TASK)
    return draft


def work_off() -> Iterator[None]:
    for draft in Draft.objects.claim_each():
        try:
            carry_out(draft, Children(trial=True, picture=True))
        except Exception as error:
            draft.finish(RunStatus.FAILED, f"An unexpected error: {type(error).__name__}: {error}")
            raise
        yield


def carry_out(draft: Draft, chain: Chain) -> None:
    now, spec = timezone.now(), JobSpec.model_validate(draft.entry)
    today = windows.local_day(spec, now)
    one = spec.for_visit(draft.url_name, today)
    if (origin := origin_of(one.url)) in occurrences.quiet_origins(now):
        draft.finish(RunStatus.FAILED, occurrences.KEPT_AWAY)
        return
    visit = chain.visit(one, politeness.known_robots(origin, now), draft.keep_alive)
    politeness.remember(origin, visit, timezone.now())
    if visit.problem or visit.page is None:
        draft.finish(RunStatus.FAILED, visit.problem)
        return
    snapshot = Snapshot.keep(None, visit.page, now, visit.seconds, visit.page.picture)
    draft.heartbeat(snapshot=snapshot)
    result, reason = Result(Status.UNSURE, locale=spec.locale), ""
    if draft.prompt:
        read = chain.read(one, snapshot.page(), _known(draft, spec), draft.keep_alive)[0]
        # If the reader fails, the operator can still point.
        result, reason = (read, "") if read.schema else (result, read.reason)
    result = replace(result, seconds={**result.seconds, "render": visit.seconds})
    draft.finish(RunStatus.SUCCEEDED, reason, result_json=result.to_json())


def save(draft: Draft, entry: edit.Entry, by: str, now: datetime) -> Job:
    """Write the job. The values that the operator saw become its recipe, and its next reading."""
    old = edit.entry_of(draft.job_name) if draft.version else {}
    asks_anew = any(entry.get(key) != old.get(key) for key in _WHAT_IS_READ)
    result = None
    if not old or draft.taught or not draft.prompt or (asks_anew and draft.result and draft.result.schema):
        result = _confirmed(draft, entry, is_new=not old)
        assert result.schema
        is_typed = entry.get("schema") and same_shape(fields_of(entry["schema"]), fields_of(result.schema))
        entry = entry | {"extract_prompt": result.prompt} | ({} if is_typed else {"schema": result.schema})
    if old:
        job = edit.replace(draft.job_name, entry, draft.version, over_http=True)
    else:
        job = edit.add(entry, over_http=True)
    if result and draft.snapshot:
        _enter(job, draft.url_name, draft.snapshot, result, by, now)
    draft.delete()
    return job


def sweep() -> None:
    Draft.objects.expire()
    if Draft.objects.limit_waiting():
        wake(TASK)


def prune(now: datetime) -> None:
    Draft.objects.filter(started_at__lt=now - _KEPT).delete()
    unused = Snapshot.objects.filter(target=None, picture__isnull=False, taken_at__lt=now - _KEPT)
    unused.only("pk").delete()


def _known(draft: Draft, spec: JobSpec) -> Known:
    today = windows.local_day(spec, timezone.now())
    target = Target.objects.filter(job__name=draft.job_name, name=draft.url_name).first()
    if target is None:
        return Known(visited=today)
    target.moved |= target.job.spec.addresses.get(target.name) != spec.addresses[target.name]
    return readings.known(target, readings.lendable(target.job), (), today)


def _confirmed(draft: Draft, entry: dict[str, Any], is_new: bool) -> Result:
    from extraction.correction import Choice, CorrectionError, correct

    result = draft.result
    if result is None or result.schema is None or draft.snapshot is None:
        raise Refused(_("Choose at least one value on the page first."))
    prompt = draft.prompt or ", ".join(field.name for field in fields_of(result.schema))
    visited = windows.local_day(JobSpec.model_validate(draft.entry), draft.snapshot.taken_at)
    # A job that was taught that its values have no date must not find one again.
    undated = Choice() if not (is_new or result.in_force_on or entry.get("date_field")) else None
    try:
        return correct(
            draft.snapshot.page(), replace(result, prompt=prompt), {}, in_force=undated, visited=visited
        )
    except CorrectionError as error:
        raise Refused(str(error)) from None


def _enter(job: Job, url_name: str, snapshot: Snapshot, result: Result, by: str, now: datetime) -> None:
    with Job.locked(job.pk) as job:
        target, spec = job.targets.get(name=url_name), job.spec
        readings.learn(target, result, now)
        if not job.watched or target.readings.filter(read_at__gt=snapshot.taken_at).exists():
            return
        day = windows.local_day(spec, snapshot.taken_at)
        # The operator has seen the values, so only the job's own limits can hold them.
        verdict = checks.judge(spec, result, checks.Baseline(), day)
        is_held = verdict.action is checks.Action.HOLD
        run = job.runs.create(
            status=RunStatus.SUCCEEDED,
            outcome=JobRun.Outcome.HELD if is_held else JobRun.Outcome.PUBLISHED,
            requested_by=by,
            started_at=snapshot.taken_at,
            visited_at=snapshot.taken_at,
            finished_at=now,
            snapshot=snapshot,
            model=(result.model or "")[:300],
        )
        Snapshot.objects.filter(pk=snapshot.pk).update(target=target)
        reading = readings.record(spec, target, run, snapshot, day, result, verdict)
        reading.pictured, reading.decided_by = snapshot if snapshot.picture else None, "" if is_held else by
        reading.save()
        if reading.state == Reading.State.ACCEPTED:
            readings.publish(job, reading, now)
        output.update(job, now, day=day)
