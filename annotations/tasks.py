"""The jobs that workers run for this app."""

from annotations.services.jobs import job_task
from annotations.services.library import derived, uploads
from annotations.services.questions import upkeep
from annotations.services.transfer import imports

job_task(uploads.IMPORT)(uploads.import_staged)
job_task(uploads.UNPACK)(uploads.unpack_staged)
job_task(uploads.FOLDER)(uploads.import_game_folder)
job_task(derived.TASK)(derived.run)
job_task(upkeep.TASK)(upkeep.run)
job_task(imports.TASK)(imports.import_staged)
