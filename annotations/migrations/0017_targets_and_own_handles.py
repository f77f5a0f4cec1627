import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0016_state_by_minute"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="lesson",
            name="race",
            field=models.CharField(blank=True, help_text="That the targets are for.", max_length=8),
        ),
        migrations.AddField(
            model_name="lesson",
            name="targets",
            field=models.JSONField(
                default=list,
                help_text="[aim, opponent's race, kind of game, number, since] for each.",
            ),
        ),
        migrations.AlterField(
            model_name="lesson",
            name="text",
            field=models.CharField(blank=True, max_length=2000),
        ),
        migrations.CreateModel(
            name="OwnHandle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "handle",
                    models.CharField(blank=True, help_text="Empty if they said no.", max_length=80),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotations.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "user"), name="one_own_handle")
                ],
            },
        ),
    ]
