import uuid
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

# SQLite gathers no statistics by itself, and without them it takes `status = ?` for as selective as a key.
# These describe a large bank: rows in the index, then rows for each value of each leading run of columns.
SQLITE_STATISTICS = [
    ("questions", "questions_queue", "1000000 400000 1 1 1"),
    ("questions", "questions_queue_category", "1000000 400000 50000 1 1 1"),
    ("questions", "questions_run", "1000000 1000 500"),
    ("questions", "questions_draw", "400000 1"),
    ("questions", "questions_draw_type", "400000 200000 1"),
    ("questions", "questions_draw_category", "400000 50000 1"),
    ("questions", "questions_draw_both", "400000 50000 25000 1"),
    ("question_revisions", "revisions_queue", "100000 30000 1 1"),
]


def tune(apps: Any, schema_editor: Any) -> None:
    # Deferred, so that it follows the indexes.
    later = schema_editor.deferred_sql
    if schema_editor.connection.vendor == "postgresql":
        # A hash has no language, and bytes compare faster.
        later.append('ALTER TABLE questions ALTER text_hash TYPE varchar(64) COLLATE "C"')
    else:
        later.append("ANALYZE sqlite_master")
        later.extend(f"INSERT INTO sqlite_stat1 VALUES {row!r}" for row in SQLITE_STATISTICS)
        later.append("ANALYZE sqlite_master")


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("text", models.CharField(max_length=500, verbose_name="text")),
                ("text_hash", models.CharField(editable=False, max_length=64)),
                (
                    "type",
                    models.CharField(
                        choices=[("BINARY", "Binary"), ("NUMERIC", "Numeric")],
                        max_length=16,
                        verbose_name="type",
                    ),
                ),
                ("category", models.CharField(max_length=64, verbose_name="category")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING_REVIEW", "Pending review"),
                            ("ACTIVE", "Active"),
                            ("REJECTED", "Rejected"),
                        ],
                        default="PENDING_REVIEW",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("source_url", models.CharField(blank=True, max_length=2000, verbose_name="source")),
                ("correct_value", models.FloatField(blank=True, null=True, verbose_name="correct value")),
                ("unit", models.CharField(blank=True, max_length=64, verbose_name="unit")),
                ("tolerance_percent", models.FloatField(blank=True, null=True, verbose_name="tolerance (%)")),
                (
                    "scraped_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="first seen"),
                ),
                (
                    "last_seen_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="last seen"),
                ),
                ("run_id", models.UUIDField(blank=True, editable=False, null=True, verbose_name="run")),
            ],
            options={
                "verbose_name": "question",
                "verbose_name_plural": "questions",
                "db_table": "questions",
                "indexes": [
                    models.Index(fields=["status", "scraped_at", "id", "type"], name="questions_queue"),
                    models.Index(
                        fields=["status", "category", "scraped_at", "id", "type"],
                        name="questions_queue_category",
                    ),
                    models.Index(fields=["run_id", "status"], name="questions_run"),
                    models.Index(
                        condition=models.Q(("status", "ACTIVE")), fields=["id"], name="questions_draw"
                    ),
                    models.Index(
                        condition=models.Q(("status", "ACTIVE")),
                        fields=["type", "id"],
                        name="questions_draw_type",
                    ),
                    models.Index(
                        condition=models.Q(("status", "ACTIVE")),
                        fields=["category", "id"],
                        name="questions_draw_category",
                    ),
                    models.Index(
                        condition=models.Q(("status", "ACTIVE")),
                        fields=["category", "type", "id"],
                        name="questions_draw_both",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("text_hash",), name="questions_text_hash_key")
                ],
            },
        ),
        migrations.CreateModel(
            name="FormerText",
            fields=[
                ("text_hash", models.CharField(max_length=64, primary_key=True, serialize=False)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_texts",
                        to="questions.question",
                    ),
                ),
            ],
            options={
                "db_table": "question_former_texts",
            },
        ),
        migrations.CreateModel(
            name="QuestionOption",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                ("text", models.CharField(max_length=200, verbose_name="text")),
                ("is_correct", models.BooleanField(default=False, verbose_name="correct")),
                ("position", models.SmallIntegerField(default=0)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="options",
                        to="questions.question",
                    ),
                ),
            ],
            options={
                "verbose_name": "option",
                "verbose_name_plural": "options",
                "db_table": "question_options",
                "ordering": ("position",),
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("PENDING", "Pending"),
                            ("ACCEPTED", "Accepted"),
                            ("DISMISSED", "Dismissed"),
                            ("SUPERSEDED", "Superseded"),
                        ],
                        default="PENDING",
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("item", models.JSONField()),
                ("fingerprint", models.CharField(max_length=64)),
                (
                    "proposed_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="proposed"),
                ),
                ("run_id", models.UUIDField(blank=True, db_index=True, null=True, verbose_name="run")),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="questions.question",
                        verbose_name="question",
                    ),
                ),
            ],
            options={
                "verbose_name": "revision",
                "verbose_name_plural": "revisions",
                "db_table": "question_revisions",
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("batch", models.UUIDField(db_index=True, verbose_name="batch")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("ACTIVATE", "Activated"),
                            ("REJECT", "Rejected"),
                            ("REOPEN", "Sent back to review"),
                            ("EDIT", "Edited"),
                            ("ACCEPT", "Revision accepted"),
                            ("DISMISS", "Revision dismissed"),
                            ("REPORTED", "Sent back by players' reports"),
                        ],
                        max_length=16,
                        verbose_name="action",
                    ),
                ),
                ("actor", models.CharField(blank=True, max_length=150, verbose_name="who")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                (
                    "previous_status",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("PENDING_REVIEW", "Pending review"),
                            ("ACTIVE", "Active"),
                            ("REJECTED", "Rejected"),
                        ],
                        max_length=16,
                    ),
                ),
                ("before", models.JSONField(blank=True, null=True)),
                ("after", models.JSONField(blank=True, null=True)),
                ("undone_by", models.CharField(blank=True, max_length=150, verbose_name="undone by")),
                ("undone_at", models.DateTimeField(blank=True, null=True, verbose_name="undone")),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="questions.question",
                        verbose_name="question",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="questions.revision",
                    ),
                ),
            ],
            options={
                "verbose_name": "decision",
                "verbose_name_plural": "decisions",
                "db_table": "question_decisions",
            },
        ),
        migrations.CreateModel(
            name="Served",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("audience", models.CharField(max_length=80)),
                ("expires_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="questions.question"
                    ),
                ),
            ],
            options={
                "db_table": "question_servings",
            },
        ),
        migrations.CreateModel(
            name="Attempts",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("count", models.PositiveIntegerField(default=0)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="questions.question",
                    ),
                ),
            ],
            options={
                "db_table": "question_attempts",
                "constraints": [
                    models.UniqueConstraint(fields=("question", "player"), name="attempts_per_player")
                ],
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reason", models.CharField(blank=True, max_length=500, verbose_name="reason")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                ("settled_in", models.UUIDField(blank=True, null=True)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="questions.question",
                    ),
                ),
            ],
            options={
                "db_table": "question_reports",
                "constraints": [
                    models.UniqueConstraint(fields=("question", "player"), name="one_report_per_player")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(fields=["state", "proposed_at", "id"], name="revisions_queue"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "PENDING")), fields=("question",), name="one_open_revision"
            ),
        ),
        migrations.AddIndex(
            model_name="decision",
            index=models.Index(fields=["actor", "id"], name="decisions_actor"),
        ),
        migrations.AddConstraint(
            model_name="served",
            constraint=models.UniqueConstraint(fields=("audience", "question"), name="served_once"),
        ),
        migrations.RunPython(tune, migrations.RunPython.noop),
    ]
