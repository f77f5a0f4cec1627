"""A team at work in any order, through pages and the API, beside a plain model of the rules.

A task is (layer, game, player). To add rules, subclass `Study` and hand the class to `run`.
"""

import io
import json
import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from pytest import approx
from rest_framework.test import APIClient

from annotations import formats
from annotations.agreement import report
from annotations.models import Submission
from annotations.services.accounts import members
from annotations.services.library import ingest
from annotations.services.projects import labels, layers, projects
from annotations.services.transfer import exports
from tests import factories
from tests.study.games import file_of

ADMINS, PEOPLE = ("ada", "bo"), ("ada", "bo", "cy", "di")
KINDS = {
    "episodes": "episodes",
    "plan": "tag",
    "actions": "segments",
    "style": "tag",
    "hands": "segments",
}
TAGS = [name for name, kind in KINDS.items() if kind == "tag"]
GAMES, PLAYERS = (0, 1), (1, 2)

person, admin = st.sampled_from(PEOPLE), st.sampled_from(ADMINS)
layer, game, player = (st.sampled_from(list(each)) for each in (KINDS, GAMES, PLAYERS))
task, opinion, maybe = st.tuples(layer, game, player), st.integers(0, 2), st.booleans()
some_games = st.none() | st.sets(game)


@dataclass
class Rules:
    """One layer's settings."""

    on: bool = True
    people: int = 2
    blind: bool = False
    games: set = field(default_factory=lambda: set(GAMES))


@dataclass
class Work:
    who: str
    blind: bool
    after_sighting: bool


def build():
    """The project `default`, and another with the same people and the twins of its games."""
    project, other = projects.named(), projects.named("twins", create=True)
    for name in PEOPLE:
        role = "admin" if name in ADMINS else "annotator"
        members.join(project=other, user=factories.member(project, name, role), role=role)
    for name in ("style", "hands"):
        added = layers.create_layer(project=project, name=name, kind=KINDS[name])
        for label in ("QUICK", "SLOW"):
            labels.create_label(layer=added, name=f"{label}{name.upper()}")
    for seed in GAMES:
        ingest.store_replay(project=project, name=f"{seed}", data=file_of(seed))
        ingest.store_replay(project=other, name=f"{seed}", data=file_of(seed, twin=True))


def run(machine, examples, steps):
    """Needs the fixture `db`. LABELR_TEST_EXAMPLES asks for a longer run, with a new seed."""
    build()
    longer = int(os.environ.get("LABELR_TEST_EXAMPLES", "0"))
    chosen = settings(
        max_examples=longer or examples,
        stateful_step_count=steps,
        derandomize=not longer,
        phases=[Phase.generate],  # Shrinking would take minutes.
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=chosen)


class Study(RuleBasedStateMachine):
    """Each example starts from what `build` stored, and is rolled back at its end."""

    def __init__(self):
        super().__init__()
        self._example = transaction.atomic()
        self._example.__enter__()
        self.project, self.other = projects.named(), projects.named("twins")
        self.users = {user.username: user for user in User.objects.all()}
        self.clients = {name: APIClient() for name in PEOPLE}
        for name, client in self.clients.items():
            client.force_login(self.users[name], "django.contrib.auth.backends.ModelBackend")
        self.lists, self.twins = (
            {(int(row.replay.file_name), row.player): row for row in project.lists.all()}
            for project in (self.project, self.other)
        )
        self.labels = {one.name: list(one.labels.all()) for one in self.project.layers.all()}
        self.rules = {name: Rules() for name in KINDS}
        self.work, self.gold, self.notes = defaultdict(list), set(), defaultdict(list)
        # Sets of (person, task).
        self.assigned, self.claimed, self.skipped, self.opened = set(), set(), set(), set()
        self.saw_model, self.saw_people = set(), set()
        self.touched = set()
        """The tasks that have ever been in someone's hands."""

    def teardown(self):
        transaction.set_rollback(True)
        self._example.__exit__(None, None, None)

    # The model

    def held(self, who):
        return {task for name, task in self.assigned | self.claimed if name == who}

    def authors(self, task):
        return {work.who for work in self.work[task]}

    def is_queued(self, task):
        return self.rules[task[0]].on and task[1] in self.rules[task[0]].games

    def wants(self, task, who):
        """Whether the queue may give this person this task."""
        taken = self.authors(task) | {name for name in PEOPLE if task in self.held(name)}
        room = len(taken) < self.rules[task[0]].people and task not in self.gold
        return (
            self.is_queued(task) and room and not {who} & taken and (who, task) not in self.skipped
        )

    def counted(self, task):
        """Each person's work that agreement counts, and how much it leaves out."""
        counted, left_out = {}, 0
        for work in self.work[task]:
            was_blind = work.who in counted and counted[work.who].blind
            if work.after_sighting or (was_blind and not work.blind):
                left_out += 1
            else:
                counted[work.who] = work
        return counted, left_out

    # Talking to Labelr

    def call(self, who, method, name, *args, data=None, query="", status=(200, 201, 204)):
        url = f"{reverse(name, args=args)}{query}"
        answer = getattr(self.clients[who], method)(url, data, "json")
        assert answer.status_code in status, answer.text
        return answer

    def copies_on(self, who, url):
        """The working copies that an editor's page shows, by task. Its pre-labels are now seen."""
        page = self.clients[who].get(url)
        assert page.status_code == 200
        data = json.loads(re.search('id="editor-data"[^>]*>(.*?)</script>', page.text, re.S)[1])
        keys = {row.id: key for key, row in (*self.lists.items(), *self.twins.items())}
        copies = {}
        for shown in data.get("copies", [data]):
            copy = shown["annotation"]
            copies[task := (copy["layer"], *keys[copy["list"]])] = copy
            self.note_copy(who, task, copy, bool(shown["segments"]["start"]))
        if copy["project"] == self.project.id:
            self.read_notes_in(who, task[1], page.text)
        return copies

    def note_copy(self, who, task, copy, has_labels):
        if copy["project"] == self.project.id:
            fresh = task not in self.touched and (who, task) not in self.opened
            assert not (fresh and self.rules[task[0]].blind and has_labels), "a look fixed its draw"
            self.opened.add((who, task))
        # That a player has no episode is a model's answer too.
        if copy["started_from"] != "blank" or (has_labels and not copy["submitted_before"]):
            self.saw_model.add((who, task))

    def read_notes_in(self, who, game, text):
        for author, layer, note in self.notes[game]:
            if author != who and note in text:
                self.saw_model |= {(who, (layer, game, player)) for player in PLAYERS}

    def spans(self, layer, length, opinion):
        own, cut = self.labels[layer], 1 + length * opinion // 4
        rows = {
            "tag": [(0, 1, opinion)],
            "segments": [(0, cut, 0), (cut, length, 1)],
            "episodes": [(cut, cut + 5, 0), (cut, length, 1)][: opinion + 1],
        }[KINDS[layer]]
        return [{"start": a, "end": b, "label": own[c % len(own)].id} for a, b, c in rows]

    def send(self, who, task, copy, opinion):
        sent = {
            "version": copy["version"],
            "segments": self.spans(task[0], copy["length"], opinion),
        }
        before = Submission.objects.count()
        made = self.call(who, "post", "api:annotation-submit", copy["id"], data=sent).json()
        self.assigned.discard((who, task))
        self.claimed.discard((who, task))
        self.touched.add(task)
        if Submission.objects.count() > before:  # Sent again unchanged, it is the same submission.
            row = Submission.objects.get(id=made["id"])
            work = Work(who, (who, task) not in self.saw_model, (who, task) in self.saw_people)
            assert Work(who, row.started_from == "blank", row.after_sighting) == work, "blindness"
            self.work[task].append(work)

    # What admins do

    @initialize(blind=st.sets(layer), people=st.integers(1, 3))
    def set_up(self, blind, people):
        for name in KINDS:
            self.configure(name, True, people, name in blind)

    @rule(
        layer=layer, on=st.sampled_from([True, True, False]), people=st.integers(1, 3), blind=maybe
    )
    def configure(self, layer, on, people, blind):
        sent = {"queued": on, "annotators_per_list": people, "blind_percent": 100 * blind}
        self.call("ada", "patch", "api:layer", self.project.id, layer, data=sent)
        self.rules[layer] = Rules(on, people, blind, self.rules[layer].games)

    @rule(layer=layer, games=some_games)
    def queue(self, layer, games):
        ids = None if games is None else [self.lists[game, 1].replay_id for game in games]
        self.call("bo", "post", "api:layer-queue", self.project.id, layer, data={"replay_ids": ids})
        self.rules[layer].games = set(GAMES) if games is None else games

    @rule(who=person, task=task, blank=maybe)
    def assign(self, who, task, blank):
        sent = {"list_ids": [self.lists[task[1:]].id], "user_ids": [self.users[who].id]}
        sent, query = sent | {"blank": blank}, f"?layer={task[0]}"
        self.call("ada", "post", "api:assignments", self.project.id, data=sent, query=query)
        self.assigned.add((who, task))
        self.claimed.discard((who, task))
        self.skipped.discard((who, task))
        self.touched.add(task)

    @rule(who=admin, data=st.data(), give_up=maybe, decision=st.none() | opinion)
    def adjudicate(self, who, data, give_up, decision):
        if not (worked := sorted(task for task, work in self.work.items() if work)):
            return
        task = data.draw(st.sampled_from(worked))
        asked = who, "post", "api:adjudication", self.lists[task[1:]].id
        answer = self.call(*asked, query=f"?layer={task[0]}", status=(200, 409))
        at_stake = task in self.held(who) and (who, task) not in self.saw_people
        assert (answer.status_code == 409) == at_stake, "an admin is asked first"
        if at_stake:
            if not give_up:
                return
            self.call(who, "post", "api:sightings", data=answer.json()["error"]["details"])
            answer = self.call(*asked, query=f"?layer={task[0]}")
        self.saw_people.add((who, task))
        if decision is not None:
            copy = answer.json()["annotation"]
            sent = {
                "version": copy["version"],
                "segments": self.spans(task[0], copy["length"], decision),
            }
            self.call(who, "post", "api:annotation-submit", copy["id"], data=sent)
            self.gold.add(task)

    # What everyone does

    @rule(who=person, button=st.integers(0, 3), then=st.sampled_from([0, 1, 2, "wait", "skip"]))
    def take_next(self, who, button, then):
        library = self.clients[who].get(reverse("library", args=[self.project.id])).text
        buttons = re.findall(r'<button[^>]* name="layer" value="(\w+)"', library)
        reach = {
            name: {name, *(tag for tag in TAGS if name == "episodes" and self.rules[tag].on)}
            for name in buttons
        }
        held = self.held(who)
        assert {task[0] for task in held} <= set().union(*reach.values()), "work reaches nobody"
        if not buttons:
            return
        pressed = buttons[button % len(buttons)]
        url = reverse("next-list", args=[self.project.id])
        target = self.clients[who].post(url, {"layer": pressed}, "multipart")["Location"]
        first = {task for task in held if task[0] in reach[pressed]}
        if "/lists/" not in target:
            waiting = [(pressed, *key) for key in self.lists if self.wants((pressed, *key), who)]
            assert not first and all((who, task) in self.saw_people for task in waiting), "idle"
            return
        copies = self.copies_on(who, target)
        new = {task for task in copies if task not in held and who not in self.authors(task)}
        if first:
            assert first & copies.keys() and not new, "assignments come first"
        assert all(map(self.is_queued, new)), "nobody gets work that was not queued or assigned"
        assert all(self.wants(task, who) for task in new), "the limit of people holds"
        assert all(self.is_queued((pressed, *task[1:])) for task in new), "another queue's game"
        self.claimed |= {(who, task) for task in new}
        self.touched |= new
        for task, copy in copies.items():
            if then == "skip" and task in self.held(who):
                self.call(who, "post", "api:annotation-skip", copy["id"], data={"reason": "No"})
                self.assigned.discard((who, task))
                self.claimed.discard((who, task))
                self.skipped.add((who, task))
            elif isinstance(then, int):
                self.send(who, task, copy, (then + task[2]) % 3)

    @rule(who=person, task=task, twin=maybe)
    def look(self, who, task, twin):
        if twin and task[0] in ("style", "hands"):
            return
        row = (self.twins if twin else self.lists)[task[1:]]
        copies = self.copies_on(who, f"{reverse('editor', args=[row.id])}?layer={task[0]}")
        for other in () if twin or not self.rules[task[0]].on else copies:
            theirs = other in self.held(who) or who in self.authors(other)
            assert other[0] == task[0] or theirs or self.is_queued(other), "a tag is demanded"

    @rule(who=person, task=task, opinion=opinion)
    def submit(self, who, task, opinion):
        row, query = self.lists[task[1:]], f"?layer={task[0]}"
        copy = self.call(who, "post", "api:annotation-open", row.id, query=query).json()
        self.note_copy(who, task, copy, bool(copy["segments"]))
        self.send(who, task, copy, opinion)
        self.skipped.discard((who, task))

    @rule(data=st.data(), opinion=opinion, glance=maybe, second=person)
    def resubmit(self, data, opinion, glance, second):
        """Someone goes back to their work, perhaps after a look at the model, and another joins."""
        if done := sorted({(work.who, task) for task, own in self.work.items() for work in own}):
            who, task = data.draw(st.sampled_from(done))
            if glance:
                self.try_file(who, task[1], twin=False, way="api:predict")
            self.submit(who, task, opinion)
            self.submit(second, task, 0)

    @rule(
        who=admin, layer=st.sampled_from(["actions", "episodes", "plan"]), game=game, player=player
    )
    def think_again(self, who, layer, game, player):
        """An admin differs from an annotator, then looks at the model and comes round."""
        self.submit("di", (layer, game, player), 1)
        self.submit(who, (layer, game, player), 2)
        self.try_file(who, game, twin=False, way="api:predict")
        self.submit(who, (layer, game, player), 1)
        self.check_report(layer)

    @rule(who=person, game=game, twin=maybe, way=st.sampled_from(["api:predict", "api:try"]))
    def try_file(self, who, game, twin, way):
        sent = {"replay": SimpleUploadedFile("a.SC2Replay", file_of(game, twin))}
        for one in self.clients[who].post(reverse(way), sent, "multipart").json()["players"]:
            keys = {"actions": "segments", "episodes": "episodes", "plan": "plan"}
            shown = one.get("sources") or [k for k, key in keys.items() if one.get(key) is not None]
            self.saw_model |= {(who, (layer, game, one["player"])) for layer in shown}

    @rule(who=person, game=game, twin=maybe)
    def watch(self, who, game, twin):
        replay_id = (self.twins if twin else self.lists)[game, 1].replay_id
        for one in self.call(who, "get", "api:report", replay_id).json()["players"]:
            for layer, source in one["sources"].items():
                task = layer, game, one["player"]
                if source not in ("submission", "gold"):
                    self.saw_model.add((who, task))
                elif who in ADMINS and (self.authors(task) - {who} or task in self.gold):
                    self.saw_people.add((who, task))

    @rule(who=person, reader=person, game=game, layer=layer)
    def write_note(self, who, reader, game, layer):
        text = f"Clearly {self.labels[layer][-1].name.lower()} here, says {who}"
        self.notes[game].append((who, layer, text))
        url = reverse("notes", args=[self.lists[game, 1].replay_id])
        written = self.clients[who].post(url, {"milliseconds": 0, "text": text}, "multipart")
        self.read_notes_in(who, game, written.text)
        self.read_notes_in(reader, game, self.clients[reader].get(url).text)

    @rule()
    def read_the_reports(self):
        for layer in sorted({task[0] for task, work in self.work.items() if work}):
            self.check_report(layer)

    def check_report(self, layer):
        asked = "ada", "get", "api:agreement", self.project.id
        stored = self.call(*asked, query=f"?layer={layer}").json()
        self.check_counts(layer, stored)
        self.check_exports(layer, stored)

    def check_counts(self, layer, stored):
        listed, blind, sums = defaultdict(set), defaultdict(set), Counter()
        for row in stored["lists"]:
            listed[row["list_id"]].update(row["annotators"])
            if row["basis"] == "blind":
                blind[row["list_id"]].update(row["annotators"])
        for key, row in self.lists.items():
            counted, left_out = self.counted((layer, *key))
            assert listed[row.id] == counted.keys(), "who is counted"
            expected = {who for who, work in counted.items() if work.blind}
            if len(expected) > 1 or len(counted) == 1:
                assert blind[row.id] == expected, "who is counted as blind"
            sums.update(counted=len(counted), left_out=left_out, all=len(self.work[layer, *key]))
        assert stored["left_out"] == sums["left_out"], "what is left out"
        assert sums["counted"] + stored["left_out"] + stored["replaced"] == sums["all"]

    def check_exports(self, layer, stored):
        tools = ["doccano", "label-studio"] if KINDS[layer] == "segments" else []
        for format in ("csv", "jsonl", *tools):
            file = b"".join(exports.export(project=self.project, format=format, layer=layer).chunks)
            found = report(formats.read(io.BytesIO(file), "file")).by_basis
            kappas = {basis: section.fleiss_kappa.value for basis, section in found.items()}
            expected = {basis: one["fleiss_kappa"] for basis, one in stored["by_basis"].items()}
            assert kappas == approx(expected), f"{format} gives another kappa"
