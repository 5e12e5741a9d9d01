"""Users. A role decides all that a user may do; Django's groups and permission rows are unused."""

import uuid
from typing import Any, ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    ADMIN = "ADMIN", _("Administrator")
    MODERATOR = "MODERATOR", _("Moderator")
    PLAYER = "PLAYER", _("Player")


class RoleManager(UserManager["User"]):
    def create_superuser(
        self, username: str, email: str | None = None, password: str | None = None, **fields: Any
    ) -> "User":
        return super().create_superuser(username, email, password, **{**fields, "role": Role.ADMIN})


class User(AbstractUser):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    role = models.CharField(_("role"), max_length=16, choices=Role, default=Role.PLAYER)
    #: Tokens carry the value that they were issued under, so raising it revokes them all.
    token_generation = models.PositiveIntegerField(default=0, editable=False)

    objects: ClassVar[RoleManager] = RoleManager()

    class Meta:
        db_table = "users"
        verbose_name = _("user")
        verbose_name_plural = _("users")
        constraints = [
            models.UniqueConstraint(
                Lower("email"),
                condition=~models.Q(email=""),
                name="users_unique_email",
                violation_error_message=_("Another user has this email address."),
            )
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.is_superuser = self.role == Role.ADMIN
        self.is_staff = self.role in (Role.ADMIN, Role.MODERATOR)
        if "role" in (kwargs.get("update_fields") or ()):
            kwargs["update_fields"] = {*kwargs["update_fields"], "is_superuser", "is_staff"}
        super().save(*args, **kwargs)

    def revoke_tokens(self) -> None:
        User.objects.filter(pk=self.pk).update(token_generation=models.F("token_generation") + 1)
        self.refresh_from_db(fields=["token_generation"])
