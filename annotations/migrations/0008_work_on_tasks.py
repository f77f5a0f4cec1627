"""Labels and guides move from projects to layers, and work from lists to tasks."""

import django.db.models.deletion
import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0007_action_layers'),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name='label',
            name='one_label_per_name',
        ),
        migrations.RemoveConstraint(
            model_name='label',
            name='one_label_per_key',
        ),
        migrations.RemoveConstraint(
            model_name='guide',
            name='one_guide',
        ),
        migrations.RemoveConstraint(
            model_name='annotation',
            name='one_annotation',
        ),
        migrations.RemoveConstraint(
            model_name='sighting',
            name='one_sighting',
        ),
        migrations.RemoveConstraint(
            model_name='modelsighting',
            name='one_model_sighting',
        ),
        migrations.RemoveIndex(
            model_name='annotation',
            name='annotations_project_b7175d_idx',
        ),
        migrations.RemoveIndex(
            model_name='submission',
            name='annotations_project_83657d_idx',
        ),
        migrations.RemoveIndex(
            model_name='storedlist',
            name='annotations_project_03b0eb_idx',
        ),
        migrations.RemoveIndex(
            model_name='storedlist',
            name='annotations_project_e9f98d_idx',
        ),
        migrations.RenameField(
            model_name='label',
            old_name='project',
            new_name='layer',
        ),
        migrations.AlterField(
            model_name='label',
            name='layer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='annotations.layer'),
        ),
        migrations.RenameField(
            model_name='guide',
            old_name='project',
            new_name='layer',
        ),
        migrations.AlterField(
            model_name='guide',
            name='layer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='guides', to='annotations.layer'),
        ),
        migrations.RenameField(
            model_name='annotation',
            old_name='project',
            new_name='layer',
        ),
        migrations.AlterField(
            model_name='annotation',
            name='layer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='annotations.layer'),
        ),
        migrations.RenameField(
            model_name='submission',
            old_name='project',
            new_name='layer',
        ),
        migrations.AlterField(
            model_name='submission',
            name='layer',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='annotations.layer'),
        ),
        migrations.RenameField(
            model_name='annotation',
            old_name='stored_list',
            new_name='task',
        ),
        migrations.AlterField(
            model_name='annotation',
            name='task',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotations', to='annotations.task'),
        ),
        migrations.RenameField(
            model_name='submission',
            old_name='stored_list',
            new_name='task',
        ),
        migrations.AlterField(
            model_name='submission',
            name='task',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='annotations.task'),
        ),
        migrations.RenameField(
            model_name='sighting',
            old_name='stored_list',
            new_name='task',
        ),
        migrations.AlterField(
            model_name='sighting',
            name='task',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='sightings', to='annotations.task'),
        ),
        migrations.RenameField(
            model_name='prelabel',
            old_name='stored_list',
            new_name='task',
        ),
        migrations.AlterField(
            model_name='prelabel',
            name='task',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='prelabel', serialize=False, to='annotations.task'),
        ),
        migrations.RenameField(
            model_name='annotation',
            old_name='segments',
            new_name='spans',
        ),
        migrations.RenameField(
            model_name='prelabel',
            old_name='segments',
            new_name='spans',
        ),
        migrations.AlterField(
            model_name='prelabel',
            name='spans',
            field=models.BinaryField(),
        ),
        migrations.AddField(
            model_name='annotation',
            name='edited',
            field=models.BooleanField(default=False, help_text='It holds work that is not submitted.'),
        ),
        migrations.AddField(
            model_name='annotation',
            name='marks',
            field=models.BinaryField(default=bytes, help_text='A `patches.MARK` for each span.'),
        ),
        migrations.AddField(
            model_name='annotation',
            name='guide_version',
            field=models.PositiveIntegerField(help_text='The one its author saw.', null=True),
        ),
        migrations.AddField(
            model_name='annotation',
            name='newest_label',
            field=models.PositiveBigIntegerField(help_text='As for a submission.', null=True),
        ),
        migrations.AddField(
            model_name='annotation',
            name='saves',
            field=models.JSONField(default=list, help_text='The last `save_id` of each recent tab.'),
        ),
        migrations.AddField(
            model_name='annotation',
            name='basis',
            field=models.PositiveBigIntegerField(default=0, help_text='For gold: the id of the newest submission that its author was shown.'),
        ),
        migrations.AddField(
            model_name='prelabel',
            name='marks',
            field=models.BinaryField(default=bytes, help_text='As in `Annotation.marks`.'),
        ),
        migrations.AddField(
            model_name='submission',
            name='newest_label',
            field=models.PositiveBigIntegerField(help_text='The highest label id that its author knew of; null if unknown.', null=True),
        ),
        migrations.AddField(
            model_name='modelsighting',
            name='layer',
            field=models.CharField(default='actions', help_text='By name, in any project.', max_length=40),
        ),
        migrations.AlterField(
            model_name='label',
            name='rule',
            field=models.CharField(blank=True, help_text="The built-in model's name for a default label.", max_length=40),
        ),
        migrations.AlterField(
            model_name='submission',
            name='latest',
            field=models.BooleanField(default=True, help_text='The newest on its task: per author, of gold, or per machine.'),
        ),
        migrations.AlterField(
            model_name='submission',
            name='after_sighting',
            field=models.BooleanField(default=False, help_text="Made after its author saw others' labels for this task."),
        ),
        migrations.AlterField(
            model_name='submission',
            name='corrections',
            field=models.PositiveIntegerField(help_text='Spans that differ from the pre-label; null without one.', null=True),
        ),
        migrations.RemoveField(
            model_name='project',
            name='annotators_per_list',
        ),
        migrations.RemoveField(
            model_name='project',
            name='overlap_percent',
        ),
        migrations.RemoveField(
            model_name='project',
            name='blind_percent',
        ),
        migrations.RemoveField(
            model_name='project',
            name='gold_checks',
        ),
        migrations.RemoveField(
            model_name='project',
            name='claim_hours',
        ),
        migrations.RemoveField(
            model_name='project',
            name='queue_order',
        ),
        migrations.RemoveField(
            model_name='project',
            name='annotators_create_labels',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='overlap_draw',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='blind_draw',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='blind',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='queued',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='taken',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='submitted',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='has_gold',
        ),
        migrations.RemoveField(
            model_name='storedlist',
            name='uncertainty',
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(models.F('layer'), django.db.models.functions.text.Lower('name'), name='one_label_per_name'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('layer', 'key'), name='one_label_per_key'),
        ),
        migrations.AddConstraint(
            model_name='guide',
            constraint=models.UniqueConstraint(fields=('layer', 'version'), name='one_guide'),
        ),
        migrations.AddConstraint(
            model_name='annotation',
            constraint=models.UniqueConstraint(fields=('task', 'author', 'kind'), name='one_annotation'),
        ),
        migrations.AddIndex(
            model_name='annotation',
            index=models.Index(fields=['layer', 'state', 'lapses_at'], name='annotations_layer_i_e83d7d_idx'),
        ),
        migrations.AddIndex(
            model_name='submission',
            index=models.Index(fields=['layer', 'kind', 'latest'], name='annotations_layer_i_1fd69e_idx'),
        ),
        migrations.AddConstraint(
            model_name='sighting',
            constraint=models.UniqueConstraint(fields=('task', 'user'), name='one_sighting'),
        ),
        migrations.AddConstraint(
            model_name='modelsighting',
            constraint=models.UniqueConstraint(fields=('user', 'list_hash', 'layer'), name='one_model_sighting'),
        ),
    ]
