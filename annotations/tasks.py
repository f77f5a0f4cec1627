"""The jobs that workers run for this app."""

from annotations.services.jobs import job_task
from annotations.services.library import uploads
from annotations.services.transfer import imports

job_task(uploads.IMPORT)(uploads.import_staged)
job_task(uploads.UNPACK)(uploads.unpack_staged)
job_task(imports.TASK)(imports.import_staged)
