import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                ("definition", models.TextField(editable=False)),
                ("active", models.BooleanField(default=True, verbose_name="in the schedule")),
                ("since", models.DateTimeField(editable=False, null=True)),
                ("recipe_json", models.TextField(blank=True, editable=False)),
                ("blocks", models.PositiveIntegerField(default=0, editable=False)),
                ("quiet_until", models.DateTimeField(editable=False, null=True)),
            ],
            options={
                "verbose_name": "job",
                "verbose_name_plural": "jobs",
                "db_table": "jobs",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ScheduleState",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("problem", models.TextField(blank=True)),
                ("ticked_at", models.DateTimeField(null=True)),
                ("pruned_on", models.DateField(null=True)),
            ],
            options={
                "db_table": "schedule_state",
            },
        ),
        migrations.CreateModel(
            name="Site",
            fields=[
                ("origin", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("quiet_until", models.DateTimeField(null=True)),
                ("robots", models.TextField(blank=True)),
                ("robots_at", models.DateTimeField(null=True)),
            ],
            options={
                "db_table": "job_sites",
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("taken_at", models.DateTimeField(db_index=True)),
                ("url", models.TextField()),
                ("status", models.PositiveSmallIntegerField()),
                ("seconds", models.FloatField()),
                ("content", models.BinaryField()),
            ],
            options={
                "db_table": "job_snapshots",
            },
        ),
        migrations.CreateModel(
            name="Occurrence",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField(db_index=True)),
                ("window", models.CharField(max_length=100)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Open"),
                            ("done", "Done"),
                            ("held", "Held"),
                            ("failed", "Failed"),
                            ("missed", "Missed"),
                            ("holiday", "Holiday"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(null=True)),
                ("published", models.BooleanField(default=False)),
                ("forgotten", models.BooleanField(default=False)),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="occurrences",
                        to="scheduling.job",
                    ),
                ),
            ],
            options={
                "db_table": "job_occurrences",
            },
        ),
        migrations.CreateModel(
            name="JobRun",
            fields=[
                (
                    "id",
                    models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("QUEUED", "Queued"),
                            ("RUNNING", "Running"),
                            ("SUCCEEDED", "Succeeded"),
                            ("FAILED", "Failed"),
                            ("CANCELLED", "Cancelled"),
                        ],
                        default="QUEUED",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                (
                    "started_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="started"),
                ),
                ("finished_at", models.DateTimeField(blank=True, null=True, verbose_name="finished")),
                (
                    "sent_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(), editable=False, null=True
                    ),
                ),
                ("lease_until", models.DateTimeField(editable=False, null=True)),
                ("worker", models.CharField(blank=True, max_length=255, verbose_name="worker")),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("log", models.TextField(blank=True, verbose_name="log")),
                ("requested_by", models.CharField(blank=True, max_length=150, verbose_name="requested by")),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("published", "Published"),
                            ("held", "Held"),
                            ("unchanged", "Unchanged"),
                            ("superseded", "Superseded"),
                            ("blocked", "Blocked"),
                        ],
                        max_length=16,
                        verbose_name="outcome",
                    ),
                ),
                ("visiting", models.CharField(blank=True, editable=False, max_length=255)),
                ("visited_at", models.DateTimeField(null=True, verbose_name="visited")),
                ("model", models.CharField(blank=True, max_length=300, verbose_name="model")),
                ("fell_back", models.BooleanField(default=False, verbose_name="fallback model")),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="scheduling.job",
                        verbose_name="job",
                    ),
                ),
                (
                    "occurrence",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="scheduling.occurrence",
                        verbose_name="window",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="scheduling.snapshot",
                    ),
                ),
            ],
            options={
                "verbose_name": "job run",
                "verbose_name_plural": "job runs",
                "db_table": "job_runs",
                "ordering": ["-started_at"],
            },
        ),
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("accepted", "Not written"),
                            ("published", "Published"),
                            ("held", "Held"),
                            ("unchanged", "Unchanged"),
                            ("superseded", "Superseded"),
                            ("discarded", "Discarded"),
                        ],
                        db_index=True,
                        max_length=16,
                        verbose_name="state",
                    ),
                ),
                ("reason", models.TextField(blank=True, verbose_name="reason")),
                ("read_at", models.DateTimeField(verbose_name="read")),
                ("in_force_on", models.DateField(verbose_name="in force on")),
                ("published_at", models.DateTimeField(null=True, verbose_name="published")),
                ("decided_by", models.CharField(blank=True, max_length=150, verbose_name="decided by")),
                ("data_json", models.TextField(editable=False)),
                ("result_json", models.TextField(editable=False)),
                ("corrected_from_json", models.TextField(blank=True, editable=False)),
                (
                    "job",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="readings",
                        to="scheduling.job",
                        verbose_name="job",
                    ),
                ),
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reading",
                        to="scheduling.jobrun",
                    ),
                ),
            ],
            options={
                "verbose_name": "reading",
                "verbose_name_plural": "readings",
                "db_table": "job_readings",
                "ordering": ["-id"],
            },
        ),
        migrations.AddField(
            model_name="occurrence",
            name="unwritten",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scheduling.reading",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="latest",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scheduling.reading",
            ),
        ),
        migrations.AddField(
            model_name="occurrence",
            name="unread",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scheduling.snapshot",
            ),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(fields=["job", "state", "-id"], name="readings_by_job"),
        ),
        migrations.AddIndex(
            model_name="reading",
            index=models.Index(fields=["job", "state", "-in_force_on", "-id"], name="readings_in_force"),
        ),
        migrations.AddIndex(
            model_name="occurrence",
            index=models.Index(
                condition=models.Q(("state", "pending")), fields=["state"], name="pending_occurrences"
            ),
        ),
        migrations.AddConstraint(
            model_name="occurrence",
            constraint=models.UniqueConstraint(fields=("job", "day", "window"), name="one_occurrence"),
        ),
        migrations.AddIndex(
            model_name="jobrun",
            index=models.Index(fields=["job", "-started_at"], name="job_runs_by_job"),
        ),
        migrations.AddIndex(
            model_name="jobrun",
            index=models.Index(fields=["-started_at"], name="job_runs_by_time"),
        ),
        migrations.AddIndex(
            model_name="jobrun",
            index=models.Index(fields=["status"], name="job_runs_by_status"),
        ),
        migrations.AddConstraint(
            model_name="jobrun",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status__in", ["QUEUED", "RUNNING"])),
                fields=("job",),
                name="one_active_run_per_job",
            ),
        ),
        migrations.AddConstraint(
            model_name="jobrun",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "RUNNING"), models.Q(("visiting", ""), _negated=True)),
                fields=("visiting",),
                name="one_visit_per_host",
            ),
        ),
    ]
