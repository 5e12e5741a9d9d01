"""The shared models."""

from versus.core.models.alerts import Alert, Condition, Pulse
from versus.core.models.runs import LeaseLost, Run, RunQuerySet, RunStatus
from versus.core.models.users import Role, User

__all__ = ["Alert", "Condition", "LeaseLost", "Pulse", "Role", "Run", "RunQuerySet", "RunStatus", "User"]
