"""What each role may do in the admin."""

from typing import Any

from django.contrib.auth.backends import ModelBackend

from versus.core.models import Role

_MODERATED_APP = "questions"
_WATCHED_APPS = ("spiders", "scheduling")


def may(role: str, permission: str) -> bool:
    """Administrators do everything. Moderators work on questions, delete nothing, and watch the rest."""
    app, _, action = permission.partition(".")
    if role == Role.MODERATOR:
        if app == _MODERATED_APP:
            return not action.startswith("delete_")
        return app in _WATCHED_APPS and action.startswith("view_")
    return role == Role.ADMIN


class RoleBackend(ModelBackend):
    """Django's password check, with permissions taken from the role."""

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        return user_obj.is_active and may(user_obj.role, perm)

    def has_module_perms(self, user_obj: Any, app_label: str) -> bool:
        return self.has_perm(user_obj, f"{app_label}.view_")
