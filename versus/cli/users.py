"""`versus user`: what an operator needs when the admin is out of reach."""

import sys
from typing import TYPE_CHECKING

import click

from versus.cli.common import BadInput, boot

if TYPE_CHECKING:
    from versus.core.models import User


@click.group()
def user() -> None:
    """Add users, set passwords and lift lock-outs. A password is asked for, or read from a pipe."""


@user.command()
@click.argument("name")
@click.option("--role", default="PLAYER", type=click.Choice(["ADMIN", "MODERATOR", "PLAYER"], False))
@click.option("--email", default="")
def add(name: str, role: str, email: str) -> None:
    """Make a user."""
    boot()
    from versus.core.models import User

    _save_with_password(User(username=name, email=email, role=role))
    click.echo(f"{name} is a new {role}.")


@user.command()
@click.argument("name")
def password(name: str) -> None:
    """Set a password. The user's tokens and sessions end, and so does a lock-out."""
    _save_with_password(_find(name))
    _unlock(name)
    click.echo(f"{name} has a new password.")


@user.command()
@click.argument("name")
def unlock(name: str) -> None:
    """Lift the lock-out that follows failed logins."""
    _unlock(_find(name).username)
    click.echo(f"{name} may log in.")


def _find(name: str) -> "User":
    boot()
    from versus.core.models import User

    if found := User.objects.filter(username=name).first():
        return found
    raise BadInput(f"There is no user {name!r}.")


def _unlock(name: str) -> None:
    from axes.utils import reset

    reset(username=name)


def _save_with_password(account: "User") -> None:
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    if sys.stdin.isatty():
        secret = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        secret = sys.stdin.readline().rstrip("\r\n")
    try:
        validate_password(secret, account)
        account.set_password(secret)
        account.full_clean()
    except ValidationError as error:
        raise BadInput(" ".join(error.messages)) from None
    account.save()
