"""PostgreSQL orders text by the rules of a language, which is slow, and pointless for a hash.

Django's `db_collation` cannot say this, since SQLite has no collation of that name.
"""

from typing import Any

from django.db import migrations


def _collate(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        for table in ("questions", "question_former_texts"):
            schema_editor.execute(f'ALTER TABLE {table} ALTER COLUMN text_hash TYPE varchar(64) COLLATE "C"')


class Migration(migrations.Migration):
    dependencies = (("questions", "0001_initial"),)
    operations = (migrations.RunPython(_collate, migrations.RunPython.noop),)
