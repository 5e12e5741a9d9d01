from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scheduling", "0005_amendments_and_drafts")]

    operations = [migrations.AddField("site", "quiet_seconds", models.FloatField(null=True))]
