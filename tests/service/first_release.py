"""Puts the stored data of release 0.1.0 into the installation's database, unmigrated.

It adds what that data lacks: claims in each state, a token, a model's sighting, a second project.
Run as `python -m tests.service.first_release OLD.sqlite3`; it prints the token.
"""

import sys
from datetime import timedelta
from pathlib import Path

from labelr import boot

boot.set_up()

from django.core.management.color import no_style  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.db.migrations.executor import MigrationExecutor  # noqa: E402
from django.utils import timezone  # noqa: E402
from knox import crypto  # noqa: E402

from labelr.backup import tables  # noqa: E402

executor = MigrationExecutor(connection)
others = [node for node in executor.loader.graph.leaf_nodes() if node[0] not in boot.OWN_APPS]
apps = executor.migrate([*others, *((app, "0001_initial") for app in boot.OWN_APPS)]).apps
copied = [model for model in apps.get_models() if model._meta.app_label in boot.OWN_APPS]
copied.append(apps.get_model("auth", "User"))


def table(name):
    return apps.get_model("annotations", name).objects


with tables.side_database(Path(sys.argv[1])) as side, transaction.atomic():
    for model in copied:
        for row in model.objects.using(side):
            row.save_base(raw=True, using="default")
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), copied):
            cursor.execute(statement)

    table("Project").update(blind_percent=30, claim_hours=5)
    table("StoredList").filter(id=4).update(blind=True, taken=1, uncertainty=0.25)
    claim = {"project_id": 1, "author_id": 1}
    later = timezone.now() + timedelta(hours=1)
    # The stored claim has lapsed by now.
    table("Annotation").filter(lapses_at__isnull=False).update(lapses_at=later)
    table("Annotation").create(**claim, stored_list_id=4, started_from="blank", lapses_at=later)
    table("Annotation").create(**claim, stored_list_id=5, state="assigned")
    table("Annotation").create(**claim, stored_list_id=6, state="skipped", skip_reason="Odd")
    seen = table("StoredList").get(id=2).list_hash
    table("ModelSighting").create(user_id=1, list_hash=seen, source="crf:1")
    second = table("Project").create(name="second", annotators_per_list=3)
    second.labels.create(name="ONLY", colour="#000000", key="x")
    second.guides.create(version=1, text="Its own.")
    token = crypto.create_token_string()
    key = {"digest": crypto.hash_token(token), "token_key": token[:15]}
    table("Token").create(user_id=2, name="Old", **key)
print(token)
