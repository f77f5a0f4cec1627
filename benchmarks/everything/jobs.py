"""What a worker does, where no command waits for the same job."""

from django.core.files.base import ContentFile

from annotations.models import Job
from annotations.services import jobs
from annotations.services.library import deletion, uploads
from benchmarks.everything.timing import timed


def run(job):
    job = jobs.run_until_done(job)
    assert job.state == "done", job.error


def time_all(scene):
    timed("job", "a batch of 20 stored replays", run, lambda: [scene.batch()], 3)
    for which, game in scene.games.items():

        def upload(game=game):
            file = ContentFile(game.copy(), "copy")
            return [uploads.accept(project=scene.project, user=scene.admin, file=file)]

        timed("job", f"import an upload, {which}", run, upload)

    def annotations():
        file = {"file": ("annotations.csv", scene.annotations.read_bytes())}
        return [Job.objects.get(id=scene.send("POST", "api:import", files=file).json()["id"])]

    timed("job", "import all annotations again", run, annotations, 1)
    copies = scene.project.replays.filter(file_name="copy")
    deletion.delete_replays(project=scene.project, replays=copies)
    return []
