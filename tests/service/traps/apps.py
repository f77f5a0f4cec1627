"""Sets the traps inside the transactions that store a replay and a model."""

import os
import re
import time
from pathlib import Path

import psutil
from django.apps import AppConfig
from django.db.models.signals import post_init, post_save


def spring(point):
    trap = Path(os.environ["TRAPS"], point)
    with trap.with_suffix(".visits").open("a") as visits:
        print(os.getpid(), file=visits)
    if not trap.exists():
        return
    action = trap.read_text()
    if action == "kill the worker":
        psutil.Process().parent().kill()
    if action.startswith("kill"):
        psutil.Process().kill()
    if action == "hang in compiled code":
        re.match("(a+)+b", "a" * 64)
    while trap.exists():
        time.sleep(0.05)


def in_import(instance, created, **_):
    if created:
        spring(instance.sha256)


def before_import(instance, **_):
    if instance.pk is None:
        spring(f"before-{instance.sha256}")


def in_training(**_):
    spring("training")


class Traps(AppConfig):
    name = "tests.service.traps"

    def ready(self):
        from annotations.services import jobs

        jobs.job_task("tests.wait")(lambda job: spring("job"))
        post_init.connect(before_import, "annotations.Replay")
        post_save.connect(in_import, "annotations.Replay")
        post_save.connect(in_training, "models_ml.ModelVersion")
