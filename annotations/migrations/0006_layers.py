"""The tables of layers and tasks."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0005_notes_and_lessons'),
    ]

    operations = [
        migrations.CreateModel(
            name='Layer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='layers', to='annotations.project')),
                ('name', models.CharField(max_length=24, validators=[django.core.validators.RegexValidator('\\A[a-z][a-z0-9_-]*\\Z', 'Use a letter, then letters, digits, - and _ only.')])),
                ('kind', models.CharField(choices=[('segments', 'Segments of each action list'), ('episodes', 'Episodes in game time'), ('tag', "One tag for each player's game")], max_length=10)),
                ('queued', models.BooleanField(default=True, verbose_name='the queue hands out this layer')),
                ('queue_new_games', models.BooleanField(default=True, verbose_name='games that are imported join its queue')),
                ('annotators_per_list', models.PositiveSmallIntegerField(default=2, help_text='How many people each overlapped list or game goes to.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(20)])),
                ('overlap_percent', models.PositiveSmallIntegerField(default=100, help_text='The share that is overlapped. The rest go to one person.', validators=[django.core.validators.MaxValueValidator(100)])),
                ('blind_percent', models.PositiveSmallIntegerField(default=0, help_text='The share that is given without pre-labels. Only blind work shows whether people agree by their own judgement.', validators=[django.core.validators.MaxValueValidator(100)])),
                ('gold_checks', models.PositiveSmallIntegerField(default=0, help_text="How many adjudicated lists or games are mixed, blind and unmarked, into each person's first ones to score them.", validators=[django.core.validators.MaxValueValidator(100)])),
                ('claim_hours', models.PositiveSmallIntegerField(default=48, help_text='Work left untouched for this long goes back to the queue. Its draft is kept.', validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(8760)])),
                ('queue_order', models.CharField(choices=[('imported', 'In the order of import'), ('unsure', 'Where the model is least sure')], default='imported', max_length=10)),
                ('annotators_create_labels', models.BooleanField(default=True, verbose_name='annotators may create labels')),
                ('used_keys', models.CharField(blank=True, help_text='Every key that a label has had. Fingers remember.', max_length=40)),
                ('revision', models.PositiveBigIntegerField(default=0, help_text='Rises with each change of its submissions or labels.')),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['id'],
                'constraints': [models.UniqueConstraint(fields=('project', 'name'), name='one_layer')],
            },
        ),
        migrations.CreateModel(
            name='Task',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('layer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='annotations.layer')),
                ('stored_list', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='annotations.storedlist')),
                ('replay', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tasks', to='annotations.replay')),
                ('length', models.PositiveIntegerField(help_text='Where its spans end: actions, loops, or 1.')),
                ('overlap_draw', models.PositiveSmallIntegerField()),
                ('blind_draw', models.PositiveSmallIntegerField()),
                ('blind', models.BooleanField(help_text='Settled at the first claim, for everyone.', null=True)),
                ('queued', models.BooleanField(help_text='Whether the queue offers this task.')),
                ('taken', models.PositiveSmallIntegerField(default=0, help_text='People who hold or did it.')),
                ('submitted', models.PositiveSmallIntegerField(default=0, help_text='People who submitted it.')),
                ('has_gold', models.BooleanField(default=False)),
                ('uncertainty', models.FloatField(default=0, help_text="The live model's; 0 if not scored.")),
            ],
            options={
                'ordering': ['id'],
                'indexes': [models.Index(fields=['layer', 'queued', 'taken', 'id'], name='annotations_layer_i_86aea4_idx'), models.Index(fields=['layer', 'queued', 'taken', '-uncertainty', 'id'], name='annotations_layer_i_24b187_idx')],
                'constraints': [models.UniqueConstraint(fields=('stored_list', 'layer'), name='one_task')],
            },
        ),
        migrations.CreateModel(
            name='LabelChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('layer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='label_changes', to='annotations.layer')),
                ('text', models.CharField(max_length=200)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['id'],
            },
        ),
    ]
