"""A search is right or says that it is incomplete, whatever was imported, promoted or upgraded."""

from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule
from rest_framework.test import APIClient

import labelr
from annotations.analysis.search.syntax import quoted
from annotations.models import Fact, Job, PlayerMeasures
from annotations.services import hooks, jobs, stages
from annotations.services.annotation import label_facts
from annotations.services.library import facts, ingest
from annotations.services.projects import labels
from annotations.services.projects.labels import LabelSet
from annotations.services.questions import upkeep
from models_ml.models import built_in_name, kind_of
from models_ml.services import versions
from tests import factories
from tests.jobs import run_queued
from tests.study.games import file_of
from tests.study.machine import PLAYERS, Study, build, layer, maybe, run


class Upkeep(Study):
    # Of the team's work, only what changes labels stays: submitting and adjudicating.
    configure = staticmethod(lambda *_: None)
    queue = assign = take_next = look = resubmit = try_file = watch = None
    think_again = write_note = read_the_reports = None

    def __init__(self):
        super().__init__()
        # Someone with no work of their own, from whom nothing is withheld.
        self.asker = APIClient()
        user = factories.member(self.project, "eve", "admin")
        self.asker.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self.known = {}
        upkeep.catch_up(self.project)

    @rule(seed=st.integers(2, 3))
    def import_a_game(self, seed):
        ingest.store_replay(project=self.project, name=f"{seed}", data=file_of(seed))

    @rule(layer=st.sampled_from(["actions", "style"]), back=maybe)
    def promote(self, layer, back):
        kind = kind_of(layer)
        if not back:
            for player in PLAYERS:
                self.submit("cy", (layer, 0, player), player)
            run_queued("training")
        if newest := self.project.model_versions.filter(kind=kind).order_by("number").last():
            name = built_in_name(kind) if back else newest.name
            versions.pin(project=self.project, kind=kind, name=name)

    @rule(layer=layer, undo=maybe)
    def merge(self, layer, undo):
        own = self.project.layers.get(name=layer)
        merged = own.labels.exclude(merged_into=None).first()
        if undo and merged:
            labels.merge_label(label=merged, into=None)
        elif len(active := self.labels[layer]) > 2:
            labels.merge_label(label=active[0], into=active[1])
        self.labels[layer] = list(LabelSet.of(own).active)

    @rule(release=st.sampled_from(["0.1.0", "0.2.0"]))
    def upgrade(self, release):
        """The first stored no facts. The second left others, and perhaps a wrong index."""
        if release == "0.1.0":
            facts.forget(list(self.project.lists.all()))
        PlayerMeasures.objects.update(measures=b"")
        Fact.objects.filter(name__text__startswith="model:").delete()
        self.project.replays.update(derived="" if release == "0.1.0" else "facts:1 game:2 league:1")

    @rule(steps=st.integers(0, 8))
    def kill_the_worker(self, steps):
        left = iter(range(steps))

        def progress(_):
            if next(left, None) is None:
                raise jobs.Cancelled

        with suppress(jobs.Cancelled):
            upkeep.catch_up(self.project, progress)

    @rule()
    def let_the_worker_finish(self):
        """Whoever asked last has seen to it that the job is queued."""
        for job in self.project.jobs.filter(task=stages.TASK, state=Job.State.QUEUED):
            assert jobs.run_until_done(job).state == Job.State.DONE
        assert not any(self.search(query)["waiting"] for query in self.queries())

    def queries(self):
        yield 'made:"Spawning Pool" or (workers@1:00>13 vs.made:Barracks)'
        for name in ("actions", "episodes", "plan", "style"):
            first, second = (quoted(label.name) for label in self.labels[name][:2])
            yield f"{name}:{first} or (-{name}:{second} vs.{name}:{second})"

    def search(self, query):
        return self.asker.get(f"/api/v1/projects/{self.project.id}/search/", {"q": query}).json()

    @invariant()
    def a_search_is_right_or_says_that_it_is_incomplete(self):
        self.check()

    def check(self):
        """Returns how many searches were incomplete."""
        found = {query: self.search(query) for query in self.queries()}
        complete = {query: one["results"] for query, one in found.items() if not one["waiting"]}
        for query, results in complete.items():
            assert {(row["replay"], row["player"]) for row in results} == self.right(query), query
        return len(found) - len(complete)

    def right(self, query):
        layers = [(one.revision, hooks.live_name(one)) for one in self.project.layers.all()]
        if (key := (query, self.project.replays.count(), *layers)) not in self.known:
            with transaction.atomic():  # Opening the project would rebuild its games.
                data = labelr.open_project(self.project.name, progress=False)
                for one in self.queries():
                    rows = data.search(one)[["replay", "player"]].itertuples(index=False)
                    self.known[one, *key[1:]] = set(rows)
                transaction.set_rollback(True)
        return self.known[key]


@pytest.fixture(autouse=True)
def _small_batches(db, monkeypatch):
    monkeypatch.setattr("labelr.boot.start", lambda: None)
    monkeypatch.setattr(label_facts, "_BATCH", 2)


def test_in_any_order():
    run(Upkeep, examples=2, steps=12)


def test_each_change_is_owned_up_to_until_the_worker_has_finished():
    build()
    machine = Upkeep()
    try:
        for change in (
            lambda: machine.import_a_game(2),
            lambda: machine.promote("actions", back=False),
            lambda: machine.merge("actions", undo=False),
            lambda: machine.upgrade("0.1.0"),
        ):
            change()
            assert machine.check() > 0
            machine.kill_the_worker(1)
            machine.check()
            machine.let_the_worker_finish()
            assert machine.check() == 0
    finally:
        machine.teardown()
