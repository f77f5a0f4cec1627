"""A project with one of everything, where every name that a user can choose is markup."""

from types import SimpleNamespace

from django.core.files.base import ContentFile

from annotations.services import jobs
from annotations.services.accounts import accounts, tokens
from annotations.services.annotation import drafts
from annotations.services.library import uploads
from annotations.services.projects import guides, labels, projects
from annotations.services.questions import saved
from models_ml.services import batches, runs
from tests import factories
from tests.factories import actions_layer, opened
from tests.jobs import run_queued

PRIVATE = "zqxjkvwq"
"""In every text of the project, and so in no answer to an outsider."""
MARKUP = f"x\"' {PRIVATE}=1></script><{PRIVATE}>"


def private_game(seed):
    return factories.game_bytes(seed, names=(f"{MARKUP}1", f"{MARKUP}2"), map_name=MARKUP)


def submit(stored_list, user, label):
    draft = opened(stored_list, user)
    rows = [
        {"start": 0, "end": 3, "label": label.id},
        {"start": 3, "end": stored_list.length, "label": "MOVE" if user.id % 2 else "MINE"},
    ]
    patch = drafts.Patch(rows, comments=[{"action": 0, "text": MARKUP}])
    drafts.submit(annotation=draft, version=draft.version, patch=patch)
    return draft


def build():
    project = projects.create_project(name=f"Study {MARKUP}")
    admin = factories.member(project, f"{PRIVATE}-admin", "admin")
    annotator = factories.member(project, f"{PRIVATE}-annotator")
    colleague = factories.member(project, f"{PRIVATE}-colleague")
    elsewhere = projects.create_project(name="Elsewhere")
    outsider = factories.member(elsewhere, "outsider", "admin")

    label = labels.create_label(layer=actions_layer(project), name=MARKUP, description=MARKUP)
    guides.publish(layer=actions_layer(project), text=f"# {MARKUP}\n\n[link](javascript:{PRIVATE})")
    for data in (private_game(0), private_game(1), b"no replay"):
        uploads.accept(project=project, user=admin, file=ContentFile(data, f"{MARKUP}.SC2Replay"))
    run_queued("imports")
    first, second, third, _ = project.lists.order_by("id")
    draft = submit(first, annotator, label)
    submit(first, colleague, label)
    submit(third, colleague, label)
    skipped = opened(second, colleague)
    drafts.skip(annotation=skipped, reason=MARKUP)
    runs.start_evaluation(project=project, kind="segmenter", quick=True, user=admin)
    run_queued()
    job = jobs.enqueue(
        task=batches.TASK,
        queue="imports",
        title=MARKUP,
        project=project,
        payload={},
        created_by=annotator,
        delay=3600,
    )
    join_path = accounts.invite(project=project, role="annotator")
    _, _, uid, reset_token, _ = accounts.reset_path(colleague).split("/")
    ids = {
        "project_id": project.id,
        "replay_id": first.replay_id,
        "list_id": first.id,
        "handle": first.handle,
        "label_id": label.id,
        "user_id": colleague.id,
        "invitation_id": accounts.open_invitations().get().id,
        "annotation_id": draft.id,
        "job_id": job.id,
        "token_id": tokens.create(user=annotator, name=MARKUP)[0].id,
        "evaluation_id": project.evaluations.get().id,
        "kind": "segmenter",
        "number": project.model_versions.get().number,
        "search_id": saved.save(project=project, user=annotator, name=MARKUP, query=PRIVATE).id,
        "offset": 0,
        "layer_name": "actions",
    }
    links = {"join": {"token": join_path.split("/")[2]}}
    links["password-reset"] = {"uidb64": uid, "token": reset_token}
    return SimpleNamespace(
        project=project,
        elsewhere=elsewhere,
        admin=admin,
        annotator=annotator,
        outsider=outsider,
        ids=ids,
        links=links,
    )
