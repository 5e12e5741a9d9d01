"""What the commands share."""

import os

import click


class BadInput(click.ClickException):
    """A wrong call or a bad file."""

    exit_code = 2


def setup_django() -> None:
    import django

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "versus.settings")
    django.setup()


def boot() -> None:
    """Set Django up and bring the database to date. Models can be imported after this."""
    setup_django()
    from django.db import DatabaseError

    from versus.core import preparation
    from versus.core.redaction import redact

    try:
        preparation.migrate()
    except DatabaseError as error:
        cause = redact(str(error)).strip()
        raise click.ClickException(f"Cannot use the database: {cause}\nSee `versus doctor`.") from None
