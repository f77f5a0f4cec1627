"""The jobs that workers run for this app."""

from annotations.services.jobs import job_task
from models_ml.services import batches, running, runs

job_task(runs.TRAIN)(running.run_training)
job_task(runs.EVALUATE)(running.run_evaluation)
job_task(runs.RANK)(running.run_ranking)
job_task(runs.REBUILD)(running.run_rebuild)
job_task(batches.TASK)(batches.run)
