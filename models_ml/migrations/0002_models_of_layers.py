from django.db import migrations, models
from django.db.models import Value
from django.db.models.functions import Replace


def carry_over(apps, schema_editor):
    """A verdict now speaks of the time of the training, since a version may go live later."""
    versions = apps.get_model("models_ml", "ModelVersion").objects
    for old, new in [
        (" Not live, because ", " It was not promoted, because "),
        (" is pinned.", " was pinned."),
    ]:
        versions.update(verdict=Replace("verdict", Value(old), Value(new)))
    jobs = apps.get_model("annotations", "Job").objects
    jobs.filter(task="models_ml.rank").update(payload={"kind": "segmenter"})
    jobs.filter(task="models_ml.rebuild_league_features").delete()


class Migration(migrations.Migration):
    dependencies = [("models_ml", "0001_initial")]

    operations = [
        migrations.AlterField("modelversion", "kind", models.CharField(max_length=24)),
        migrations.AlterField("livemodel", "kind", models.CharField(max_length=24)),
        migrations.AddField(
            "livemodel",
            "imported",
            models.CharField(
                blank=True,
                help_text="The imported predictions that serve as pre-labels.",
                max_length=40,
            ),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
    ]
