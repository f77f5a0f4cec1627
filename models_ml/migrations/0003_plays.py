from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("models_ml", "0002_models_of_layers")]

    operations = [
        migrations.AddField(
            model_name="leaguefeatures",
            name="play",
            field=models.BinaryField(
                default=b"", help_text="A row of `benchmarks.plays.Plays`, or empty."
            ),
        ),
    ]
