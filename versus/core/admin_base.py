"""Bases for the admin's pages. Roles are enforced by Django's permissions (see `roles`)."""

from typing import Any

from django.http import HttpRequest
from unfold.admin import ModelAdmin

from versus.core.models import Role, RunStatus

#: For Unfold's `@display(label=...)`.
RUN_STATUS_LABELS = {
    RunStatus.QUEUED: "info",
    RunStatus.RUNNING: "info",
    RunStatus.SUCCEEDED: "success",
    RunStatus.FAILED: "danger",
    RunStatus.CANCELLED: "warning",
}


def is_admin(request: HttpRequest) -> bool:
    return getattr(request.user, "role", None) == Role.ADMIN


class RecordAdmin(ModelAdmin):
    """Rows that the system writes and people only read.

    An action with `permissions=["operate"]` is for administrators alone.
    """

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_admin(request)
