"""A spider's schedule, kept as a periodic task of django-celery-beat."""

import json
from zoneinfo import ZoneInfo

from celery.schedules import ParseException, crontab
from django.db import transaction
from django.utils import timezone
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from spiders.models import Spider

_CRON_FIELDS = ("minute", "hour", "day_of_month", "month_of_year", "day_of_week")
_STALE_SECONDS = 3600  # A message that waited longer, while the workers were down, is dropped.


def parse(cron: str) -> dict[str, str]:
    """The five fields of a cron line. Raises `ValueError`, also for a day that never comes."""
    fields = dict(zip(_CRON_FIELDS, cron.lower().split(), strict=True))
    try:
        crontab(**fields).remaining_estimate(timezone.now())
    except (ParseException, RuntimeError, IndexError) as error:
        raise ValueError(str(error)) from None
    return fields


def get(spider: Spider) -> tuple[str, str] | None:
    """The cron line and the time zone, if the spider is scheduled."""
    tasks = PeriodicTask.objects.filter(name=_task_name(spider), enabled=True, crontab__isnull=False)
    task = tasks.select_related("crontab").first()
    if task is None:
        return None
    return " ".join(getattr(task.crontab, field) for field in _CRON_FIELDS), str(task.crontab.timezone)


@transaction.atomic
def put(spider: Spider, cron: str, zone: str) -> None:
    fields = {**parse(cron), "timezone": ZoneInfo(zone)}
    times = CrontabSchedule.objects.filter(**fields).first() or CrontabSchedule.objects.create(**fields)
    # A new row, so that beat counts from now and does not make up for a time that has just passed.
    remove(spider)
    PeriodicTask.objects.create(
        name=_task_name(spider),
        task="spiders.start",
        args=json.dumps([spider.name]),
        crontab=times,
        expire_seconds=_STALE_SECONDS,
    )


def remove(spider: Spider) -> None:
    for task in PeriodicTask.objects.filter(name=_task_name(spider)):
        task.delete()


def _task_name(spider: Spider) -> str:
    return f"spider {spider.name}"
