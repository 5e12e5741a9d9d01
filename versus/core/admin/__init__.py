"""The admin's pages for users, API keys, alerts and periodic tasks."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin as DjangoUserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_celery_beat import admin as beat_admin
from django_celery_beat import models as beat
from unfold.admin import ModelAdmin
from unfold.decorators import action, display
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from versus.core import alerts, outbox
from versus.core.admin.base import RecordAdmin
from versus.core.admin.keys import ApiKeyAdmin
from versus.core.models import Alert, ApiKey, User
from versus.core.processes.application import app
from versus.core.reasons import translate

# Roles replace groups; the rest come back below in Unfold's dress, or are of no use here.
admin.site.unregister(
    [
        Group,
        beat.PeriodicTask,
        beat.CrontabSchedule,
        beat.IntervalSchedule,
        beat.SolarSchedule,
        beat.ClockedSchedule,
    ]
)


@admin.register(User)
class UserAdmin(DjangoUserAdmin, ModelAdmin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ("username", "email", "role", "is_active", "last_login")
    list_filter = ("role", "is_active")
    filter_horizontal = ()
    readonly_fields = ("last_login", "date_joined")
    fieldsets = (
        (
            None,
            {"fields": ("username", "email", "password", "role", "is_active", "last_login", "date_joined")},
        ),
    )
    add_fieldsets = ((None, {"fields": ("username", "email", "role", "password1", "password2")}),)
    actions = ("revoke_tokens",)

    @action(description=_("Revoke their API tokens"), permissions=["change"])
    def revoke_tokens(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            user.revoke_tokens()
        self.message_user(request, _("Their tokens no longer work."))


@admin.register(Alert)
class AlertAdmin(RecordAdmin):
    list_display = ("created_at", "kind", "subject", "state_label", "text", "delivery")
    list_filter = ("kind", "state")
    search_fields = ("subject", "message")
    fields = (
        *("kind", "subject", "state", "text", "body"),
        *("created_at", "delivered_at", "attempts", "outcome", "next_attempt_at"),
    )
    readonly_fields = ("text",)
    actions = ("send_again", "give_up")

    @action(description=_("Send again now"), permissions=["operate"])
    def send_again(self, request: HttpRequest, queryset: QuerySet[Alert]) -> None:
        queryset.exclude(delivered_at=None).update(reached=[], delivered_at=None)
        queryset.update(next_attempt_at=timezone.now())
        outbox.wake_worker()

    @action(description=_("Stop trying"), permissions=["operate"])
    def give_up(self, request: HttpRequest, queryset: QuerySet[Alert]) -> None:
        queryset.update(next_attempt_at=None)

    @display(description=_("state"), label={"good": "success", "bad": "danger", "news": "info"})
    def state_label(self, alert: Alert) -> tuple[str, str]:
        label = translate(alert).rpartition(": ")[2]
        if alert.kind != Alert.Kind.ALERT:
            return "news", label
        return "good" if alert.state == alerts.RECOVERED else "bad", label

    @display(description=_("message"))
    def text(self, alert: Alert) -> str:
        return translate(alert.message)

    @display(description=_("delivery"))
    def delivery(self, alert: Alert) -> Any:
        return f"{alert.delivery} ({alert.outcome})" if alert.outcome else alert.delivery


class _TaskSelect(UnfoldAdminSelectWidget, beat_admin.TaskSelectWidget):
    celery_app = app


class _PeriodicTaskForm(beat_admin.PeriodicTaskForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["task"].widget = UnfoldAdminTextInputWidget()
        self.fields["regtask"].widget = _TaskSelect()


@admin.register(beat.PeriodicTask)
class PeriodicTaskAdmin(beat_admin.PeriodicTaskAdmin, ModelAdmin):
    form = _PeriodicTaskForm


@admin.register(beat.CrontabSchedule)
class CrontabScheduleAdmin(beat_admin.CrontabScheduleAdmin, ModelAdmin):
    pass


admin.site.register(ApiKey, ApiKeyAdmin)
admin.site.register([beat.IntervalSchedule, beat.ClockedSchedule], ModelAdmin)
