"""Every form and every write of the API. Each repeat gets something new to act on."""

from django.urls import resolve

from annotations.analysis.openings import DEFAULTS
from annotations.models import Annotation, Job, Replay, Submission
from annotations.services import id_sets, jobs
from annotations.services.accounts import accounts, tokens
from annotations.services.annotation import queue
from annotations.services.library import deletion, ingest
from annotations.services.projects import guides, labels, layers, projects
from annotations.services.questions import saved
from benchmarks.everything.scene import fresh
from models_ml.services import runs
from tests.factories import PASSWORD, actions_layer


def body(**fields):
    return lambda: {"json": fields}


def form(**fields):
    return lambda: {"data": fields}


def time_accounts(scene):
    def joining():
        link = accounts.invite(project=scene.project, role="annotator")
        sent = {"username": fresh(), "password1": PASSWORD, "password2": PASSWORD}
        return resolve(link).kwargs | {"client": scene.browser(), "data": sent}

    def logging_in():
        sent = {"username": scene.member(PASSWORD).username, "password": PASSWORD}
        return {"client": scene.browser(), "data": sent}

    new_password = dict.fromkeys(("new_password1", "new_password2"), fresh())

    def changing():
        sent = new_password | {"old_password": PASSWORD}
        return {"client": scene.browser(scene.member(PASSWORD)), "data": sent}

    def resetting():
        client, link = scene.browser(), accounts.reset_path(scene.member())
        moved_to = client.get(link, allow_redirects=False).headers["Location"]
        return resolve(moved_to).kwargs | {"client": client, "data": new_password}

    # Hashing a password is slow on purpose.
    for route, options in {
        "join": joining,
        "login": logging_in,
        "password-change": changing,
        "password-reset": resetting,
    }.items():
        scene.time("POST", route, options, kind="password", repeats=3)
    scene.time("POST", "logout", lambda: {"client": scene.browser(scene.admin)})

    def token():
        return {"token_id": tokens.create(user=scene.admin, name=fresh())[0].id}

    scene.time("POST", "tokens", form(name="Timing", scope="full"))
    scene.time("POST", "api:tokens", body(name="Timing"))
    scene.time("DELETE", "api:token", token)
    tokens.tokens_of(scene.admin).filter(name="Timing").delete()


def time_projects(scene):
    def new_project():
        return projects.create_project(name=fresh())

    def deleting():
        doomed = new_project()
        mark = deletion.losses(doomed.replays.all(), doomed).mark
        return {"project_id": doomed.id, "data": {"name": doomed.name, "mark": mark}}

    def guide():
        return {"text": fresh(), "based_on": guides.current(actions_layer(scene.project)).version}

    scene.time("POST", "projects", lambda: {"data": {"name": fresh()}})
    scene.time("POST", "api:projects", lambda: {"json": {"name": fresh()}})
    scene.time("POST", "settings", form(name=scene.project.name))
    scene.time("PATCH", "api:project", body(claim_hours=48))
    scene.time("POST", "delete-project", deleting, "an empty one")
    scene.time("DELETE", "api:project", lambda: {"project_id": new_project().id}, "an empty one")
    scene.time("POST", "guide-edit", lambda: {"data": guide()})
    scene.time("POST", "api:guides", lambda: {"json": guide()})


def time_people(scene):
    def invitation():
        accounts.invite(project=scene.project, role="annotator")
        return {"invitation_id": accounts.open_invitations().latest("id").id}

    person, list_id = scene.member().id, scene.games["shortest"].ids["list_id"]
    scene.time("POST", "members", form(action="invite", role="annotator"))
    scene.time("POST", "api:invitations", body(role="annotator"))
    scene.time("DELETE", "api:invitation", invitation)
    scene.time("PUT", "api:member", lambda: {"user_id": person, "json": {"role": "annotator"}})
    scene.time("POST", "api:password-link", lambda: {"user_id": person})
    scene.time("DELETE", "api:member", lambda: {"user_id": scene.member().id})
    scene.time("POST", "assign", form(list=list_id, person=person))
    scene.time("POST", "api:assignments", body(list_ids=[list_id], user_ids=[person]))
    assigned = Annotation.objects.get(author=person).id
    scene.time("POST", "api:withdraw", body(ids=[assigned]))
    scene.time("POST", "progress", form(assignment=assigned))
    scene.time("POST", "api:sightings", body(tasks=[1]))
    scene.time("POST", "give-up", form(tasks=1))


def time_layers(scene):
    def spare():
        return {
            "layer_name": layers.create_layer(project=scene.project, name=fresh(), kind="tag").name
        }

    values = {name: getattr(actions_layer(scene.project), name) for name in layers.SETTINGS}
    scene.time("POST", "layers", form(action="save", queued="on", **values))
    scene.time("PATCH", "api:layer", body(claim_hours=48))
    scene.time("POST", "api:layers", body(name="timed", kind="tag"), repeats=1)
    deletion.delete_layer(layer=layers.named(scene.project, "timed"))
    scene.time("DELETE", "api:layer", spare, repeats=1)
    scene.time("POST", "api:layer-queue", body(replay_ids=None), repeats=1)


def time_labels(scene):
    move = labels.LabelSet.of(actions_layer(scene.project)).find("MOVE").id

    def spare():
        return labels.create_label(layer=actions_layer(scene.project), name=fresh()).id

    def merging():
        return {"data": {"action": "merge", "label": spare(), "into": move}}

    scene.time("POST", "api:labels", lambda: {"json": {"name": fresh("spare")}})
    actions_layer(scene.project).labels.filter(name__istartswith="spare-").delete()
    scene.time("PATCH", "api:label", lambda: {"label_id": move, "json": {"description": fresh()}})
    scene.time("POST", "labels", merging, "merge")


def time_annotating(scene):
    person = scene.member()
    theirs = {"client": scene.browser(person)}

    def starting_afresh():
        Annotation.objects.filter(author=person).delete()
        return theirs

    def claimed():
        claim = scene.send("POST", "api:next-list", **starting_afresh()).json()
        return theirs | {"annotation_id": claim["id"], "json": {"reason": "Timing"}}

    scene.time("POST", "api:next-list", starting_afresh)
    scene.time("POST", "next-list", starting_afresh)
    scene.time("POST", "api:annotation-skip", claimed)
    for which, game in scene.games.items():

        def current(ids=game.ids, **more):
            version = Annotation.objects.get(id=ids["annotation_id"]).version
            return ids | {"json": {"version": version, **more}}

        def edit(ids=game.ids, current=current):
            first = scene.send("GET", "api:annotation", **ids).json()["segments"][0]
            first["label"] = "MINE" if first["label"] == "MOVE" else "MOVE"
            return current(segments=[first], within=[[0, first["end"]]])

        def restoring(ids=game.ids, current=current):
            own = Submission.objects.filter(task__stored_list=ids["list_id"], author=scene.admin)
            return current(submission=own.earliest("id").id)

        scene.time("POST", "api:annotation-open", game.ids.copy, which)
        scene.time("PATCH", "api:annotation", edit, which)
        scene.time("POST", "api:annotation-submit", edit, which)
        scene.time("POST", "api:annotation-restore", restoring, which)
        scene.time("POST", "api:adjudication", game.ids.copy, which)


def time_replays(scene):
    def doomed():
        data = scene.games["longest"].copy()
        return ingest.store_replay(project=scene.project, name="copy", data=data).replay.id

    def deleting():
        replay = doomed()
        mark = deletion.losses(scene.project.replays.filter(id=replay)).mark
        return {"data": {"shown": replay, "mark": mark}}

    scene.time("POST", "delete-replays", deleting)
    scene.time("DELETE", "api:replay", lambda: {"replay_id": doomed()})
    scene.time("POST", "add-sample")
    scene.time("POST", "api:sample")
    scene.time("POST", "uploads", form(job=0))
    for which, game in scene.games.items():
        scene.time("POST", "api:replays", {"files": [game.upload()]}.copy, which)
    for route in ("transfer", "api:import"):
        sent = {"files": {"file": ("annotations.csv", scene.annotations.read_bytes())}}
        scene.time("POST", route, sent.copy, "all annotations", repeats=1)


def time_questions(scene):
    def spare():
        row = saved.save(project=scene.project, user=scene.admin, name=fresh(), query="zerg")
        return {"search_id": row.id}

    scene.time("POST", "saved-searches", lambda: {"data": {"name": fresh(), "q": "race:zerg"}})
    scene.time("POST", "api:searches", lambda: {"json": {"name": fresh(), "query": "race:zerg"}})
    scene.time("DELETE", "api:saved-search", spare)
    scene.project.searches.all().delete()
    scene.time("POST", "opening-definitions", form(reset=1))
    scene.time("PUT", "api:opening-definitions", body(definitions=list(map(vars, DEFAULTS))))
    shown = id_sets.written(scene.project.replays.values_list("id", flat=True))
    scene.time("POST", "queue-games", form(shown=shown), repeats=1)
    queue.queue_only(layer=actions_layer(scene.project), replay_ids=None)


def time_predictions(scene):
    for which, game in scene.games.items():
        file, ids = {"files": [game.upload()]}, game.ids
        rows = scene.send("GET", "api:list", **ids).json()["actions"]
        name = Replay.objects.get(id=ids["replay_id"]).lists.get(id=ids["list_id"]).name
        scene.time("POST", "api:predict", file.copy, f"a file, {which}")
        scene.time("POST", "api:predict", body(replay_id=ids["replay_id"]), f"stored, {which}")
        scene.time("POST", "api:predict", body(actions=rows), f"a list in JSON, {which}")
        scene.time("POST", "api:try", file.copy, which)
        scene.time("POST", "try", file.copy, which)
        scene.time("POST", "api:combine", (file | {"data": {"player": name}}).copy, which)
    ids = scene.games["longest"].ids
    everywhere = {"league": "Gold", "all_games": True}
    scene.time("POST", "correct-league", (ids | {"data": everywhere}).copy, "in all games")
    scene.time("POST", "notes", (ids | {"data": {"milliseconds": 1000, "text": "Scout"}}).copy)
    me = ids | {"data": {"handle": ids["handle"]}}
    scene.time("POST", "my-games", me.copy)
    scene.time("GET", "my-games", ids.copy, "of a member who is a player")
    for route in ("player", "player-of"):
        scene.time("POST", route, (ids | {"data": {"text": "Scout earlier"}}).copy)
    scene.time("PUT", "api:list-league", (ids | {"json": everywhere}).copy, "in all games")
    scene.time("DELETE", "api:list-league", (ids | {"params": {"all_games": True}}).copy)
    whole = body(project=scene.project.name, all_replays=True)
    scene.time("POST", "api:predict-batches", whole, "of all replays")


def time_models(scene):
    def pinned():
        runs.change_live(project=scene.project, kind="segmenter", action="pin", version="crf:1")
        return {}

    def waiting():
        return runs.start_training(project=scene.project, kind="segmenter")

    def cancelled():
        return {"job_id": jobs.cancel(job=waiting()).id}

    for route in ("models", "models-of"):
        scene.time("POST", route, form(action="train"), "train")
    scene.time("POST", "api:model-train")
    scene.time("POST", "api:model-evaluate", body(quick=True))
    scene.time("POST", "api:model-rollback", pinned)
    scene.time("DELETE", "api:model-pin", pinned)
    scene.time("POST", "api:model-prelabels", body(imported=""))
    scene.time("POST", "api:model-pin", body(version="crf:1"))
    scene.time("POST", "jobs", lambda: {"data": {"cancel": waiting().id}}, "cancel")
    scene.time("POST", "api:job-cancel", lambda: {"job_id": waiting().id})
    scene.time("POST", "api:job-retry", cancelled)


def time_all(scene):
    time_accounts(scene)
    time_projects(scene)
    time_people(scene)
    time_layers(scene)
    time_labels(scene)
    time_annotating(scene)
    time_replays(scene)
    time_questions(scene)
    time_predictions(scene)
    time_models(scene)
    Job.objects.filter(state=Job.State.QUEUED).delete()
    scene.called.add(("POST", "add-game-folder"))  # It needs the game installed.
    return scene.not_called({"POST", "PUT", "PATCH", "DELETE"})
