import hashlib

import annotations.models.accounts
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def keep_pseudonyms(apps, schema_editor):
    """The keys that 0.1.0 derived from the secret key, which they do not give away."""

    def key(role, project):
        return hashlib.sha256(f"labelr.{role}.{project}{settings.SECRET_KEY}".encode()).hexdigest()

    alias = schema_editor.connection.alias
    Keys = apps.get_model("annotations", "PseudonymKeys")
    projects = apps.get_model("annotations", "Project").objects.using(alias)
    Keys.objects.using(alias).bulk_create(
        Keys(project_id=each, annotators=key("annotator", each), players=key("player", each))
        for each in projects.values_list("id", flat=True)
    )


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0001_initial'),
        ('auth', '0012_alter_user_first_name_max_length'),
    ]

    operations = [
        migrations.CreateModel(
            name='PseudonymKeys',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='pseudonym_keys', serialize=False, to='annotations.project')),
                ('annotators', models.CharField(default=annotations.models.accounts.new_key, max_length=64)),
                ('players', models.CharField(default=annotations.models.accounts.new_key, max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name='Vouch',
            fields=[
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='task_id',
            field=models.CharField(blank=True, help_text='The Celery task that claimed the last attempt.', max_length=255),
        ),
        migrations.RunPython(keep_pseudonyms, migrations.RunPython.noop),
    ]
