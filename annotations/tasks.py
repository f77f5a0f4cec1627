"""The jobs that workers run for this app."""

from annotations.models import Job
from annotations.services import stages
from annotations.services.jobs import job_task
from annotations.services.library import uploads
from annotations.services.questions import upkeep
from annotations.services.transfer import imports


@job_task(uploads.IMPORT)
def _import(job: Job) -> dict[str, object]:
    result = uploads.import_staged(job)
    # Models would slow the import down, so they label all its games after the last one.
    if job.project and not job.project.jobs.filter(task=job.task, state=Job.State.QUEUED).exists():
        stages.queue(job.project)
    return result


job_task(uploads.UNPACK)(uploads.unpack_staged)
job_task(uploads.FOLDER)(uploads.import_game_folder)
job_task(stages.TASK)(upkeep.run)
job_task(upkeep.EARLIER_TASK)(upkeep.run)
job_task(imports.TASK)(imports.import_staged)
