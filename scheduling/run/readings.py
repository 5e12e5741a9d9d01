"""From a result to a stored reading, and from there into history. Callers hold the job's lock."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from extraction.result import Result, dumps
from scheduling import history
from scheduling.config.spec import JobSpec
from scheduling.models import Job, JobRun, JobState, Reading, Snapshot, Target
from scheduling.rules import checks, windows
from scheduling.rules.checks import Action, Baseline, Verdict
from scheduling.run import messages, questions, status
from scheduling.run.subprocesses import Known
from versus.core.redaction import printable, redact

State = Reading.State

#: How many readings are a field's past, and how much text they may be together.
_PAST_READINGS, _PAST_CHARACTERS = 30, 1_000_000
_SIBLINGS = _RETRACTED = 5
_STATES = {Action.PUBLISH: State.ACCEPTED, Action.HOLD: State.HELD, Action.LOOK_AGAIN: State.UNCHANGED}


def baseline(target: Target) -> Baseline:
    visits = history.visits(target)
    last = visits.first()
    since = target.readings.filter(state=State.RETRACTED, pk__gt=last.pk if last else 0)
    retracted = [reading.result for reading in since[:_RETRACTED]]
    if last is None:
        return Baseline(retracted=retracted)
    earlier = visits[1 : max(1, min(_PAST_READINGS, _PAST_CHARACTERS // len(last.data_json)))]
    past = [reading.data for reading in (last, *earlier)]
    return Baseline(past, last.in_force_on if last.dated else None, last.in_force_on - last.day, retracted)


def lendable(job: Job) -> dict[int, dict[str, Any]]:
    """The recipes that a URL may borrow, by target, the most recently taught first."""
    taught = job.targets.exclude(taught_at=None).exclude(recipe_json="").order_by("-taught_at", "-id")
    return {target.pk: target.recipe or {} for target in taught[:_SIBLINGS]}


def known(target: Target, lent: dict[int, dict[str, Any]], past: Sequence[Any], visited: date) -> Known:
    siblings = [recipe for pk, recipe in lent.items() if pk != target.pk]
    if target.moved and target.recipe:
        return Known(None, [target.recipe, *siblings], past, visited)
    return Known(target.recipe, siblings, past, visited)


def record(
    spec: JobSpec,
    target: Target,
    run: JobRun,
    snapshot: Snapshot,
    day: date,
    result: Result,
    verdict: Verdict,
) -> Reading:
    reading = Reading(
        job_id=target.job_id,
        target=target,
        edition=target.edition,
        run=run,
        snapshot=snapshot,
        state=_STATES[verdict.action],
        reason=printable(redact(verdict.reason)),
        read_at=snapshot.taken_at,
        day=day,
    )
    fill(reading, spec, result)
    reading.save()
    if verdict.action is Action.PUBLISH:
        learn(target, result, reading.read_at)
    elif verdict.action is Action.HOLD:
        advice = f"Decide in the admin, or with `versus schedule review {reading.pk}`."
        message = f"The last good file stays. {verdict.reason.removesuffix('.')}. {advice}"
        message += f"\n{messages.admin_link('reading', reading.pk)}"
        status.trouble(Target.objects.filter(pk=target.pk), JobState.HELD, message)
    return reading


def fill(reading: Reading, spec: JobSpec, result: Result) -> None:
    dated = checks.date_of(spec, result)
    # A page that is asked for by its date is of that day, even in a window that has crossed midnight.
    visited = min(windows.local_day(spec, reading.read_at), reading.day if spec.dated_urls else date.max)
    reading.in_force_on, reading.dated = dated or visited, dated is not None
    reading.data_json, reading.result_json = dumps(result.data), result.to_json()
    vars(reading).pop("result", None)


def learn(target: Target, result: Result, now: datetime) -> None:
    """Only an accepted reading teaches, so a held or missing value never replaces a good recipe."""
    if result.recipe:
        target.recipe_json, target.moved = dumps(result.recipe), False
        if result.method != "recipe":
            target.taught_at = now
        target.save(update_fields=["recipe_json", "moved", "taught_at"])


def teach(target: Target, result: Result, now: datetime) -> None:
    """Learn from an operator. The job's other URLs that read a place which they turned down are held once."""
    from extraction.recipes import disputes, storage

    before, after = storage.load_or_none(target.recipe), storage.load_or_none(result.recipe)
    learn(target, result, now)
    if not (before and after and (found := disputes.disputes(before, after))):
        return
    others = Target.objects.filter(job=target.job_id).exclude(pk=target.pk).only("recipe_json")
    for other in others.iterator(100):
        own = storage.load_or_none(other.recipe)
        if own and own.task == after.task and (doubted := disputes.disputed(own, found)) is not own:
            Target.objects.filter(pk=other.pk).update(recipe_json=dumps(storage.to_plain(doubted)))


def publish(job: Job, reading: Reading, now: datetime) -> None:
    """Enter a reading in history. Whether it also reaches the file is for `output.update` to work out."""
    reading.state, reading.published_at = State.PUBLISHED, now
    reading.save()
    own, target = (
        Reading.objects.filter(target=reading.target_id),
        Target.objects.filter(pk=reading.target_id),
    )
    own.filter(pk__lt=reading.pk, state=State.HELD).update(state=State.SUPERSEDED)
    if not own.filter(pk__gt=reading.pk, state__in=[State.HELD, State.PUBLISHED]).exists():
        target.update(trouble="", reason="")
    status.changed(target)
    questions.add_questions(job.spec, reading)
    messages.published(job, reading, now)
