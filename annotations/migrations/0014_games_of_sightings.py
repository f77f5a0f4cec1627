"""Names the game of each earlier sighting of a stored list, so that it holds for twins too."""

from django.db import migrations
from django.db.models import CharField, Exists, OuterRef, Subquery, Value
from django.db.models.functions import Concat


def fill(apps, schema_editor):
    alias = schema_editor.connection.alias
    lists = apps.get_model("annotations", "StoredList").objects.using(alias)
    same = lists.filter(list_hash=OuterRef("list_hash")).exclude(replay__identity="")
    game = Concat("replay__identity", Value("/"), "player", output_field=CharField())
    sightings = apps.get_model("annotations", "ModelSighting").objects.using(alias)
    sightings.filter(Exists(same)).update(game=Subquery(same.values(game=game)[:1]))


class Migration(migrations.Migration):
    dependencies = [("annotations", "0013_twins_and_sought_labels")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
