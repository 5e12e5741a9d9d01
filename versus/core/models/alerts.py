"""What is known about the system's own health: conditions, the alerts about them, and pulses."""

from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Condition(models.Model):
    """The last state reported for a subject, such as a job or a spider."""

    subject = models.CharField(primary_key=True, max_length=255)
    state = models.CharField(max_length=32)

    class Meta:
        db_table = "conditions"

    def __str__(self) -> str:
        return f"{self.subject}: {self.state}"


class Alert(models.Model):
    """One change of a subject's state."""

    subject = models.CharField(_("subject"), max_length=255)
    state = models.CharField(_("state"), max_length=32)
    message = models.TextField(_("message"))
    created_at = models.DateTimeField(_("raised"), default=timezone.now)
    delivered_at = models.DateTimeField(_("delivered"), null=True, blank=True)
    #: None once it is delivered or given up, or where no address is set.
    next_attempt_at = models.DateTimeField(_("next attempt"), null=True, blank=True, db_index=True)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    #: Digests of the addresses that have it, so that a retry goes only to the others.
    reached = models.JSONField(default=list, editable=False)

    class Meta:
        db_table = "alerts"
        ordering = ["-id"]
        verbose_name = _("alert")
        verbose_name_plural = _("alerts")

    def __str__(self) -> str:
        return f"{self.subject}: {self.state}"


class Pulse(models.Model):
    """When something that should recur last happened, by the database's clock."""

    name = models.CharField(primary_key=True, max_length=32)
    at = models.DateTimeField()
    #: Whether the outside monitor has heard of this beat.
    pinged = models.BooleanField(default=False)

    class Meta:
        db_table = "pulses"

    def __str__(self) -> str:
        return self.name

    @classmethod
    def beat(cls, name: str) -> None:
        if not cls.objects.filter(name=name).update(at=Now(), pinged=False):
            Pulse.objects.bulk_create([Pulse(name=name, at=Now())], ignore_conflicts=True)

    @classmethod
    def age(cls, name: str) -> timedelta | None:
        """The time since the last beat; None if there was none."""
        row = cls.objects.filter(name=name).annotate(now=Now()).values_list("now", "at").first()
        return row[0] - row[1] if row else None
