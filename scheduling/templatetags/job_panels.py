"""The scheduler's panel on the admin's home page, and the small parts that its pages share."""

from typing import Any

from django import template
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from scheduling import health
from scheduling.display import overview
from scheduling.models import Job, JobState, Reading, ScheduleState
from versus.core.models import Role
from versus.core.reasons import translate

register = template.Library()
register.filter("translated", translate)

_JOBS_SHOWN = 8
_EVENTS = {
    **dict(JobState.choices),
    "published": pgettext_lazy("message", "Published"),
    "changed": pgettext_lazy("message", "Changed"),
    "corrected": pgettext_lazy("message", "Corrected"),
    "retracted": pgettext_lazy("message", "Retracted"),
    "recovered": pgettext_lazy("message", "Recovered"),
    "test": pgettext_lazy("message", "Test"),
}


@register.inclusion_tag("scheduling/panel.html", takes_context=True)
def jobs_panel(context: template.Context) -> dict[str, Any]:
    """The jobs, those in trouble first."""
    troubled_first = sorted(health.job_health(), key=lambda job: JobState.values.index(job.state))
    names = [job.name for job in troubled_first[:_JOBS_SHOWN]]
    jobs = sorted(
        Job.objects.filter(name__in=names).select_related("latest"), key=lambda job: names.index(job.name)
    )
    return {
        "summaries": overview.summaries(jobs, timezone.now()),
        "total": len(troubled_first),
        "may_add": getattr(context.get("user"), "role", None) == Role.ADMIN,
    }


@register.inclusion_tag("scheduling/problem.html")
def schedule_problem() -> dict[str, Any]:
    problem = ScheduleState.objects.values_list("problem", flat=True).first()
    return {"problem": translate(problem or "")}


@register.inclusion_tag("scheduling/values.html")
def reading_values(reading: Reading | None, with_url: bool = False) -> dict[str, Any]:
    return {"values": overview.values_of(reading, with_url) if reading else []}


@register.filter
def window_state(state: str) -> str:
    return str(overview.WINDOW_STATES[state])


@register.filter
def job_state(state: str) -> str:
    return str(JobState(state).label)


@register.filter
def message_event(state: str) -> str:
    return str(_EVENTS.get(state, state))
